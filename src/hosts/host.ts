import type { Environment, Folders } from '../folders.ts';
import type { Circumstances } from '../request.ts';

export type Payload = Record<string, unknown>;

/** What the hook process prints, and how it exits. */
export interface Reply {
  code: number;
  stdout: string;
  stderr: string;
}

/** When a hook runs: as a conversation starts, before a tool call, or after one. */
export type Phase = 'start' | 'before' | 'after';

/** Where a payload says that its call takes place. */
export type Whereabouts = Omit<Circumstances, 'cwd'> & { cwd: string | undefined };

/** What a payload holds, under our names. A start event has no tool. */
export interface ToolCall {
  tool: unknown;
  input: unknown;
  where: Whereabouts;
  /** The call's own folder, which may be relative to the session's. */
  workdir?: string;
  session?: string;
  transcript?: string;
  id?: string;
  /** What an after-call event shows. By default, only that the call ran. */
  outcome?: 'succeeded' | 'ran' | 'unknown';
}

/** Either may be empty. */
export interface Tidings {
  toUser: string;
  toModel: string;
}

/** The events that a hook is registered for, by the host's names for them. */
export type Events = Record<Phase, string[]>;

export interface JsonRegistration {
  /** The object that holds a list of hooks for each event. */
  at: string[];
  atInProject?: string[];
  events: Events;
  entry(command: string, phase: Phase): object;
  beside?: Payload;
}

/** The command that blocks a call on any failure, and the one that never blocks. */
export interface Commands {
  blocking: string;
  watching: string;
}

/** One agent: its payloads, its replies, and where its settings live. It makes no judgement. */
export interface Host {
  name: string;
  title: string;
  recognises(payload: Payload): boolean;
  read(payload: Payload, env: Environment, cwd: string): ToolCall;
  /** It can put a question to the user. Otherwise ask becomes deny. */
  asks: boolean;
  /** `context` is for the model, where the reason is shown only to the user. */
  stop(verdict: 'ask' | 'deny', reason: string, context?: string): Reply;
  /** The reply that decides nothing, and passes words on as far as the host can. */
  tell(tidings: Tidings, payload: Payload): Reply;
  /** A payload for a shell command, as `doctor` sends it. */
  sample(command: string, cwd: string): Payload;

  /** Its executables, by which it is found on a machine. */
  programs: string[];
  /** The option by which it is started with more folders. */
  folderOption?: { name: string; takesMany?: boolean };
  /** The file that takes the hook, for one user and for a project. */
  userFile(folders: Folders, env: Environment): string;
  projectFile: string;
  /** Other files in which it looks for hooks or for a switch that turns them off. */
  otherFiles?(folders: Folders, project: string, env: Environment): string[];
  /** Where the entries go in a JSON file, or the whole text of a plugin. */
  registration: JsonRegistration | { plugin(commands: Commands): string };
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

export const nestedDecision = (verdict: string, reason: string, context?: string): object => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: verdict,
    permissionDecisionReason: reason,
    additionalContext: context,
  },
});

/**
 * The one reply that stops every host that has been tried, for when we cannot tell which one is
 * calling.
 */
export const stopAnyHost = (reason: string): Reply => ({
  ...json({ decision: 'block', reason, ...nestedDecision('deny', reason) }),
  code: 2,
  stderr: `${reason}\n`,
});

export function phaseOf(payload: Payload): Phase {
  const event = firstText(payload.hook_event_name);
  if (event === undefined) {
    // Copilot's own payloads name no event.
    if ('toolResult' in payload || 'error' in payload) return 'after';
    return 'sessionId' in payload && !('toolName' in payload) ? 'start' : 'before';
  }
  if (/^sessionStart$/i.test(event)) return 'start';
  return /^(?:postToolUse(?:Failure)?|afterTool)$/i.test(event) ? 'after' : 'before';
}

/** How Claude Code and the hosts modelled on it are told something. */
export function tellLikeClaude({ toUser, toModel }: Tidings, payload: Payload): Reply {
  if (!toUser) return SILENCE;
  const context = { hookEventName: payload.hook_event_name, additionalContext: toModel };
  return json({ systemMessage: toUser, hookSpecificOutput: toModel ? context : undefined });
}

/** The entry that those hosts take. Any tool may write, so every one is matched. */
export const matcherGroup =
  (always: object, beforeCall: object = {}) =>
  (command: string, phase: Phase): object => {
    const hook = { type: 'command', command, ...always, ...(phase === 'before' && beforeCall) };
    return phase === 'start' ? { hooks: [hook] } : { matcher: '.*', hooks: [hook] };
  };

/** The first of the values that is text and not empty. */
export const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === 'string' && value !== '');
