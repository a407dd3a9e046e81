import type { Environment } from './folders.ts';

/** What the agent wants to do: run a command, or use a file tool. */
export type Action =
  | {
      command: string;
      /** It is typed into a running program, which may not be a shell. */ typed?: boolean;
    }
  | { write: string; content?: string }
  | { edit: string; replacements?: { old: string; new: string; all?: boolean }[] }
  | { patch: string }
  | { read: string }
  | { delete: string };

export interface Circumstances {
  /** The absolute folder that the action starts in. */
  cwd: string;
  /** The project's folder. By default, the git root of `startedIn`, or else that folder itself. */
  project?: string;
  /** The folder that the agent was started in. By default, `cwd`. */
  startedIn?: string;
  /** More folders that count as the project. */
  folders?: string[];
  /** The variables that the command would start with. By default, the guard's. */
  env?: Environment;
  /**
   * When the agent's conversation began, in milliseconds since 1970. Files born since then are its
   * own scratch files.
   */
  since?: number;
  /** The name of the machine that the action runs on, if not this one. */
  machine?: string;
}

export type Request = Action & Circumstances;

const ACTIONS = ['command', 'write', 'edit', 'patch', 'read', 'delete'] as const;

/** The action as one piece of text, for messages and the log. */
export function describeAction(action: Action): string {
  const key = ACTIONS.find((name) => name in action);
  const text = String(key && (action as Record<string, unknown>)[key]);
  return key === 'command' || key === 'patch' ? text : `${key} ${text}`;
}

/** Requests also come from JSON, where types are not checked. */
export function assertRequest(request: unknown): asserts request is Request {
  const fields = (typeof request === 'object' && request !== null ? request : {}) as Record<
    string,
    unknown
  >;
  const given = ACTIONS.filter((name) => name in fields);
  if (given.length !== 1 || typeof fields[given[0]!] !== 'string')
    throw new Error(`a request needs exactly one of ${ACTIONS.join(', ')}, as a string`);
  if (typeof fields.cwd !== 'string' || !fields.cwd.startsWith('/'))
    throw new Error('a request needs cwd, as an absolute path');
}
