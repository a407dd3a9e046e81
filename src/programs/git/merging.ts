import type { Outcome } from '../../shell/call.ts';
import type { Node } from '../../world/disk.ts';
import type { Tree } from '../../world/git-changes.ts';
import { saver, type Git } from './context.ts';
import {
  checkOut,
  entries,
  isCertain,
  isObstructed,
  same,
  setIndex,
  versionIn,
  type Entry,
  type Update,
} from './entries.ts';
import { addCommit, commitOf, headOf, mergeBase, setRef, treeOf } from './history.ts';
import { EVERYTHING } from './pathspec.ts';
import { carryOver } from './switching.ts';

/**
 * A path that the other side of a merge changes, with the version it began as and the one it has
 * there.
 */
export interface Incoming {
  entry: Entry;
  from?: Node;
  to?: Node;
  /** A stash's untracked file, which stays untracked. */
  untracked?: boolean;
}

export function incoming(
  git: Git,
  before: Tree,
  after: Tree,
  untracked: Tree = new Map(),
): Incoming[] {
  // Both trees may be far from HEAD, and yet close to each other.
  const differs = (path: string): boolean =>
    before.has(path) !== after.has(path) ||
    !same(before.get(path) ?? undefined, after.get(path) ?? undefined);
  const between: Tree = new Map([...before, ...after].filter(([path]) => differs(path)));
  return entries(git, EVERYTHING, { trees: [between, untracked] }).flatMap((entry): Incoming[] => {
    const [from, to, other] = [
      versionIn(before, entry),
      versionIn(after, entry),
      untracked.get(entry.path),
    ];
    if (other && !to) return [{ entry, to: other, untracked: true }];
    return same(from, to) ? [] : [{ entry, from, to }];
  });
}

/**
 * Merges changes into the files, and then calls `finish`. Git refuses if a change that is not
 * staged is in the way.
 */
export function mergeIn(
  git: Git,
  changes: Incoming[],
  finish: (updates: Update[], conflicts: string[]) => Outcome,
): Outcome {
  const blocking = changes.filter(
    ({ entry, untracked }) => entry.file && (untracked || !same(entry.file, entry.index)),
  );
  if (blocking.some(({ entry }) => isCertain(entry))) return undefined;
  const mayRefuse =
    blocking.length > 0 ||
    isObstructed(
      git,
      changes.map(({ entry }) => entry),
    ) ||
    entries(git, EVERYTHING).some((entry) => entry.unsettled);
  const merge = (): Outcome => {
    const onBothSides = changes.filter(
      ({ entry, from, to, untracked }) =>
        !untracked && !same(entry.index, from) && !same(entry.index, to),
    );
    // A merged file holds the work of both sides.
    const updates = changes.map(({ entry, from, to }): Update => {
      const { file } = entry;
      return [
        entry,
        file && !same(file, from) && !same(file, to)
          ? { ...(to ?? file), alternatives: [file] }
          : to,
      ];
    });
    checkOut(git, updates);
    return finish(
      updates,
      onBothSides.map(({ entry }) => entry.path),
    );
  };
  return mayRefuse ? git.call.mayFail(merge) : merge();
}

/** After a merge, the other branch's work lives on in this one. */
export const merge = saver(
  'm|message= s|strategy= X= F= abort quit continue squash no-commit ff no-ff ff-only no-edit n|no-stat no-verify log=? signoff',
  (git, options) => {
    git.call.runsUnseen();
    const [revision, ...more] = options.operands;
    if (revision === undefined || more.length > 0 || !git.follows()) return undefined;
    const [ours, theirs] = [commitOf(git, 'HEAD'), commitOf(git, revision)];
    const base = ours && theirs && mergeBase(git, ours, theirs);
    if (!base || base === theirs) return undefined;
    const head = headOf(git) ?? 'HEAD';
    if (base === ours && !options.has('no-ff', 'squash'))
      return carryOver(git, theirs!, () => setRef(git, head, theirs));
    const staged = entries(git, EVERYTHING).filter((entry) => !same(entry.head, entry.index));
    if (options.has('ff-only') || (base !== ours && staged.some(({ index }) => !index?.doubtful)))
      return undefined;

    return mergeIn(
      git,
      incoming(git, treeOf(git, base), treeOf(git, theirs)),
      (updates, conflicts) => {
        const conclude = (): true => {
          setIndex(git, updates);
          if (options.has('squash', 'no-commit')) git.update({ merging: theirs });
          else setRef(git, head, addCommit(git, { parent: ours, merged: theirs }, updates));
          return true;
        };
        if (conflicts.length === 0 && staged.length === 0) return conclude();
        git.update({ conflicts: [...git.changes.conflicts, ...conflicts] });
        return git.call.mayFail(conclude);
      },
    );
  },
);
