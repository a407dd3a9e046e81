import type { Node } from './disk.ts';
import type { Loss } from './loss.ts';

/**
 * The files in which a commit differs from the real HEAD, or the index from the real index. Null is
 * a file that it lacks.
 */
export type Tree = ReadonlyMap<string, Node | null>;

/**
 * A version of a file that only git's store holds. Its origin is a path that cannot exist, so it is
 * followed like any other work.
 */
export const storedVersion = (object: string, path: string): Node => ({
  type: 'file',
  origin: `/dev/null/${object}${path}`,
});

export const storedObject = (origin = ''): string | undefined =>
  /^\/dev\/null\/(\w+)\//.exec(origin)?.[1];

export interface Commit {
  parent?: string;
  merged?: string;
  /** It takes its parent's place, and keeps that parent's work. */
  amends?: boolean;
  tree: Tree;
}

export interface Stash {
  /** A commit id, or a made-up one for a stash that this command pushes. */
  id: string;
  label: string;
  /** The commit that it was made on, its index, and perhaps its untracked files. */
  parents: (string | undefined)[];
}

/**
 * A stash that was popped or commits that were undone, so that their work now lies only in the
 * files with these origins.
 */
interface Popped {
  loss: Loss;
  origins: string[];
  /** It changes too many files to follow, so any file may hold its work. */
  partial: boolean;
}

/** What earlier git commands in the same call would have done to one repository. */
export interface GitChanges {
  /** The checked-out ref, or a commit id when detached. */
  head?: string;
  /** What `git checkout -` goes back to. */
  previous?: string;
  /** The commit that a merge has brought into the index, for the next commit to record. */
  merging?: string;
  /** Refs that were set or (null) deleted. */
  refs: ReadonlyMap<string, string | null>;
  /** Commits and stashes made by this command. */
  commits: ReadonlyMap<string, Commit>;
  /** For each of those that is still reachable, the work it holds, by origin. */
  kept: ReadonlyMap<string, ReadonlyMap<string, Node>>;
  index: Tree;
  /** Paths that a merge may have left in conflict. */
  conflicts: readonly string[];
  /** Settings made with `git config`. */
  config: ReadonlyMap<string, string>;
  stashes?: readonly Stash[];
  popped: readonly Popped[];
  /** Paths through the command disagree about the refs or the stashes. */
  diverged?: boolean;
}

export const NO_GIT_CHANGES: GitChanges = {
  refs: new Map(),
  commits: new Map(),
  kept: new Map(),
  index: new Map(),
  conflicts: [],
  config: new Map(),
  popped: [],
};

/** Changes that cover both `a` and `b`: work is safe only where it is safe in both. */
export function mergeGitChanges(
  a: GitChanges = NO_GIT_CHANGES,
  b: GitChanges = NO_GIT_CHANGES,
): GitChanges {
  if (a === b) return a;
  const agree = a.head === b.head && a.refs === b.refs && a.stashes === b.stashes;
  const indexed = ([path, node]: [string, Node | null]): [string, Node | null] => [
    path,
    a.index.get(path) === b.index.get(path) ? node : { type: 'file', ...node, doubtful: true },
  ];
  return {
    ...(agree ? a : NO_GIT_CHANGES),
    diverged: a.diverged || b.diverged || !agree,
    kept: new Map([...a.kept].filter(([id]) => b.kept.has(id))),
    index: new Map([...a.index, ...b.index].map(indexed)),
    conflicts: [...new Set([...a.conflicts, ...b.conflicts])],
    config: new Map([...a.config, ...b.config]),
    popped: [...new Set([...a.popped, ...b.popped])],
  };
}
