import type { Node } from './disk.ts';
import type { Loss } from './loss.ts';

export interface Stash {
  /** A commit id, or a made-up one for a stash that this command pushes. */
  id: string;
  label: string;
  /** What this command put into it. */
  files?: ReadonlyMap<string, Node | null>;
  /** Staged versions that went into it as well. */
  staged?: Loss[];
}

/** What earlier git commands in the same call would have done to one repository. */
export interface GitChanges {
  /** The checked-out ref, or a commit id when detached. */
  head?: string;
  /** Refs that were set or (null) deleted. */
  refs: ReadonlyMap<string, string | null>;
  /** The parent of each commit made by this command. */
  parents: ReadonlyMap<string, string | undefined>;
  /** For each commit or stash made by this command, the origins of the work it keeps. */
  kept: ReadonlyMap<string, ReadonlySet<string>>;
  /** Paths that were staged, or (false) unstaged, with the file as it was then. */
  index: ReadonlyMap<string, { node?: Node } | false>;
  /** Paths that this command committed, with the file as it was then. */
  committed: ReadonlyMap<string, Node | undefined>;
  /** Paths that `git rm --cached` made untracked. */
  uncached: ReadonlySet<string>;
  /** Settings made with `git config`. */
  config: ReadonlyMap<string, string>;
  stashes?: readonly Stash[];
  /** Stashes that were popped and commits that were undone, so that their work now lies only in these files. */
  popped: readonly { loss: Loss; paths: string[] }[];
}

export const NO_GIT_CHANGES: GitChanges = {
  refs: new Map(),
  parents: new Map(),
  kept: new Map(),
  index: new Map(),
  committed: new Map(),
  uncached: new Set(),
  config: new Map(),
  popped: [],
};
