import type { Loss } from '../../world/loss.ts';
import type { Git } from './context.ts';
import { checkOut, entries, setIndex, versionIn, type Update } from './entries.ts';
import { commitOf, treeOf } from './history.ts';
import type { Selection } from './pathspec.ts';

export interface Reach {
  /** The index is reset too. */
  index: boolean;
  /** The commit that the files come from; with none, they come from the index. */
  source?: string;
  /** Files that the source lacks are left alone, as `git checkout HEAD -- .` leaves them. */
  overlay?: boolean;
}

/**
 * Puts git's versions in place of the selected files, and gives the work that is lost with them.
 */
export function restoreFiles(
  git: Git,
  selects: Selection,
  { index, source, overlay }: Reach,
): Loss[] {
  const commit = source === undefined || source === 'HEAD' ? source : commitOf(git, source);
  // A commit that we cannot find may be fetched first, and may hold any of the tracked files.
  const tree = source === undefined ? undefined : treeOf(git, commit ?? 'HEAD');
  const updates = entries(git, selects, { trees: tree && [tree], hidden: true })
    .map((entry): Update => [entry, tree ? versionIn(tree, entry) : entry.index])
    .filter(([entry, version]) => version ?? (entry.index && !(overlay && commit)));
  git.call.analysis.disturbed ||= source !== undefined && commit === undefined;
  return [...checkOut(git, updates), ...(index ? setIndex(git, updates) : [])];
}
