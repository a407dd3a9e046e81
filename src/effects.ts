import type { Span } from './syntax/tree.ts';
import type { Loss } from './world/loss.ts';
import type { Stream } from './world/stream.ts';

export type EffectKind =
  | 'delete'
  | 'overwrite'
  | 'edit'
  | 'create'
  | 'move'
  | 'permissions'
  | 'write-device'
  | 'halt-machine'
  | 'discard-git-work'
  | 'rewrite-history'
  | 'rewrite-remote'
  | 'destroy-resource'
  | 'read-secret'
  | 'send-secret'
  | 'run-unknown'
  | 'control-guard';

/** A script, recipe or inline program on the way from the command to an effect. */
export interface Step {
  name: string;
  /** The real path of the file that holds the text. */
  file?: string;
  /** The same call writes or changes that file. */
  fresh?: boolean;
  line: number;
  text: string;
}

/** One thing that a call would do. */
export interface Effect {
  kind: EffectKind;
  /** The resolved path, where there is one. */
  path?: string;
  /** What happens, in words, where a path does not say it all. */
  detail?: string;
  /** The part of the command that causes it. */
  span: Span;
  via: Step[];
  /** The host or container it happens on, if not this machine. */
  machine?: string;
  /** It takes a folder with all that it holds. */
  recursive?: boolean;
  /** The path was found by a glob, `find` or a listing, not named. */
  swept?: boolean;
  /**
   * `guessed`: the target was partly unknown, and this path fits it. `unknown`: it could be any
   * path.
   */
  certainty?: 'guessed' | 'unknown';
  /** Nothing is at the path. */
  missing?: boolean;
  folder?: boolean;
  /**
   * The new text is `spelled` out in the call, or `revised` from the file itself. Otherwise it is
   * unrelated.
   */
  rewrite?: 'spelled' | 'revised';
  /** Why code could not be read, or how a remote is rewritten. */
  cause?: 'syntax' | 'unknown' | 'download' | 'force' | 'lease' | 'delete';
  /**
   * The resource is a local test database, a pod, an index or a view, or the conversation made it.
   */
  throwaway?: boolean;
  /** The remote branch that is rewritten. */
  branch?: { name: string; isDefault: boolean };
}

/** An effect with the facts that are too costly to fetch unless a rule needs them. */
export interface TrackedEffect extends Effect {
  losses?: () => Loss[];
  /** False when names alone show that no precious file is among the losses. */
  mayBePrecious?: boolean;
  /** The file's text afterwards. */
  content?: Stream;
  /** The program that causes it. */
  program?: Running;
  /** What else decides which resource it destroys: the folder, the variables, the statement. */
  resolved?: string[];
}

/** A program that is running, and the one that started it. */
export interface Running {
  argv: string[];
  caller?: Running;
}

export type NewEffect = Omit<TrackedEffect, 'span' | 'via' | 'machine'>;

/** A program and its arguments, after all expansion and unwrapping. */
export interface Invocation {
  argv: string[];
  span: Span;
  via: Step[];
}
