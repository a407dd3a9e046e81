import type { Environment, Folders } from '../folders.ts';
import type { Host, ToolCall } from '../hosts/host.ts';
import type { Inspection } from '../inspect.ts';
import type { Journal } from '../journal/journal.ts';
import type { Projects } from '../journal/projects.ts';
import type { Request } from '../request.ts';

/** The process that the host started. */
export interface Caller {
  env: Environment;
  cwd: string;
  /** A process that the host has started, if it is known. */
  pid?: number;
  /** It was registered for an event that must never be blocked. */
  neverBlocks?: boolean;
  /** Set by the resident process, which must not keep other callers waiting for a check. */
  milliseconds?: number;
  /** Set by the resident process, which keeps them open. */
  projects?: Projects;
}

/** What the steps that answer one payload share. */
export interface HookEvent {
  host: Host;
  caller: Caller;
  folders: Folders;
  journal: Journal;
}

export interface Judged {
  request: Request;
  inspection: Inspection;
}

/** What a call's before and after events have in common. */
export const keyOf = ({ id, tool, input }: ToolCall): string => id ?? JSON.stringify([tool, input]);
