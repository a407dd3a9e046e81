import type { Environment, Folders } from '../folders.ts';
import type { Request } from '../request.ts';

export type Payload = Record<string, unknown>;

/** What the hook process prints, and how it exits. */
export interface Reply {
  code: number;
  stdout: string;
  stderr: string;
}

/** One tool call, in our terms. */
export interface ToolCall {
  /** Empty for a tool that the guard has no business with. */
  requests: Request[];
  session?: string;
  transcript?: string;
  id?: string;
}

/** One agent: its payloads, its replies, and where its settings live. It makes no judgement. */
export interface Host {
  name: string;
  title: string;
  recognises(payload: Payload): boolean;
  read(payload: Payload, env: Environment, cwd: string): ToolCall;
  /** It can put a question to the user. Otherwise ask becomes deny. */
  asks: boolean;
  stop(verdict: 'ask' | 'deny', reason: string): Reply;
  /** The reply that leaves the decision to the host, with a warning for the user if there is one. */
  neutral?(warning: string | undefined): Reply;
  /** A payload for a shell command, as `doctor` sends it. */
  sample(command: string, cwd: string): Payload;

  /** Its executables, by which it is found on a machine. */
  programs: string[];
  /** The file that takes the hook, for one user and for a project. */
  userFile(folders: Folders, env: Environment): string;
  projectFile: string;
  /** Other files in which it looks for hooks or for a switch that turns them off. */
  otherFiles?(folders: Folders, project: string, env: Environment): string[];
  /** Where the entry goes in a JSON file, or the whole text of a plugin. */
  registration:
    | { at: string[]; atInProject?: string[]; entry(command: string): object; beside?: Payload }
    | { plugin(command: string): string };
  /** What the user must still do after installing. */
  afterInstall?: string;
}

export const TIMEOUT_SECONDS = 30;
export const SILENCE: Reply = { code: 0, stdout: '', stderr: '' };

export const json = (value: object): Reply => ({
  code: 0,
  stdout: `${JSON.stringify(value)}\n`,
  stderr: '',
});

export const nestedDecision = (verdict: string, reason: string): object => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: verdict,
    permissionDecisionReason: reason,
  },
});

/** The one reply that stops every host that has been tried, for when we cannot tell which one is calling. */
export const stopAnyHost = (reason: string): Reply => ({
  ...json({ decision: 'block', reason, ...nestedDecision('deny', reason) }),
  code: 2,
  stderr: `${reason}\n`,
});

export const withSystemMessage = (warning: string | undefined): Reply =>
  warning ? json({ systemMessage: warning }) : SILENCE;

/** The entry that Claude Code and the hosts modelled on it take. */
export const matcherGroup =
  (matcher: string, more: object) =>
  (command: string): object => ({ matcher, hooks: [{ type: 'command', command, ...more }] });

/** The first of the values that is text and not empty. */
export const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === 'string' && value !== '');
