import { HOLE } from '../../holes.ts';
import type { Node } from '../../world/disk.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, below } from '../../world/paths.ts';
import { Stream } from '../../world/stream.ts';
import { NoAnswer, type Git } from './context.ts';
import type { Selection } from './pathspec.ts';

/** The text of a file that git has just checked out. */
const COMMITTED_TEXT = new Stream(HOLE.unknown);
const MAX_NAMED = 50;
const checkedOut = (): Node => ({ type: 'file', content: COMMITTED_TEXT });

/** A path that differs from the last commit, as things stand at this point in the command. */
export interface WorkFile {
  path: string;
  node?: Node;
  /** In the last commit. */
  committed: boolean;
  /** In the index. */
  indexed: boolean;
  staged: boolean;
  unstaged: boolean;
  /** Work that only the index holds. */
  stagedOnly: Loss[];
}

function unchangedSince(node: Node | undefined, then: { origin?: string; content?: Stream } | undefined): boolean {
  return (
    !node?.doubtful && node?.origin === then?.origin && node?.content === then?.content && (node === undefined) === (then === undefined)
  );
}

/** Files that git tracks or that this command wrote, where they differ from the last commit. */
export function workFiles(git: Git, selects: Selection, withHidden = false): WorkFile[] {
  const { repository, changes, call } = git;
  const { disk } = call.state;
  const { unsaved } = call.analysis.around;
  const listed = repository!.trackedChanges(selects.scope);
  if (!listed) throw new NoAnswer();
  const onDisk = new Map([...listed, ...(withHidden ? repository!.hiddenEdits(selects.scope) : [])].map((change) => [change.path, change]));
  const touched = new Set(disk.touched(repository!.root).filter((path) => !path.includes('/.git/')));
  // A folder may have taken a tracked file's place, and git removes it to put the file back.
  for (const folder of new Set([...touched].flatMap((path) => ancestry(path).filter((above) => above !== path))))
    if ((disk.facts.stat(folder)?.type ?? 'directory') !== 'directory') touched.add(folder);
  // Of a file that git has listed or put back, it is known already that it is tracked.
  const doubtful = [...touched].filter((path) => !onDisk.has(path) && disk.at(path)?.content !== COMMITTED_TEXT);
  const named = doubtful.length > MAX_NAMED ? [] : ['--', ...doubtful.map((path) => `:(literal)${below(path, repository!.root)}`)];
  const tracked = doubtful.length > 0 ? repository!.paths(['ls-files', '-z', ...named]) : [];
  // Removing a folder touches every tracked file in it.
  const gone = new Set(tracked.filter((path) => isBelowAny(path, touched)));
  const inIndex = new Set(tracked);

  return [...new Set([...onDisk.keys(), ...touched, ...gone, ...changes.index.keys()])].filter(selects).flatMap((path): WorkFile[] => {
    const node = disk.at(path);
    const change = onDisk.get(path);
    const settled = changes.committed.has(path);
    if ((node?.content === COMMITTED_TEXT && !node.doubtful) || (settled && unchangedSince(node, changes.committed.get(path)))) return [];
    // Conflict markers are git's own work, and the merge can be made again.
    if (change) unsaved.noteEdited(path, change.conflicted === true);
    const entry = changes.index.get(path);
    const original = settled || entry !== undefined ? undefined : change;
    const committed = settled ? changes.committed.get(path) !== undefined : change ? !change.added : inIndex.has(path);
    const staged = entry === undefined ? original?.staged === true : entry !== false;
    const asListed = node ? node.origin === path && !node.content : !touched.has(path) && !gone.has(path);
    const unstaged = entry ? !unchangedSince(node, entry.node) : !(original && asListed) || original.unstaged === true;
    const stagedOnly = original?.stagedOnly
      ? [{ kind: 'staged' as const, path, git: { root: repository!.root, ...original.stagedOnly } }]
      : [];
    const indexed =
      entry === undefined ? committed || original !== undefined : entry !== false || (committed && !changes.uncached.has(path));
    return [{ path, node, committed, indexed, staged, unstaged, stagedOnly }];
  });
}

function isBelowAny(path: string, folders: Set<string>): boolean {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) if (folders.has(path.slice(0, end))) return true;
  return false;
}

/** Files that git does not track, among those that the disk had or the command wrote. */
export function untrackedFiles(git: Git, selects: Selection, withIgnored: boolean): string[] {
  const { repository, call, changes } = git;
  const written = workFiles(git, selects)
    .filter((file) => !file.indexed && file.node)
    .map((file) => file.path);
  const ignored = new Set(
    withIgnored || written.length === 0 ? [] : (repository!.ask(['check-ignore', '-z', '--stdin'], written.join('\0')) ?? '').split('\0'),
  );
  const listed = repository!
    .paths(['ls-files', '-z', '--others', ...(withIgnored ? ['--directory'] : ['--exclude-standard'])])
    .filter((path) => withIgnored || !path.endsWith('/'));
  const still = listed
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => selects(path) && !changes.index.get(path) && !changes.committed.has(path) && call.state.disk.at(path));
  return [...new Set([...still, ...written.filter((path) => !ignored.has(path))])];
}

/** Puts git's version in place of each file, and gives the work that is lost with them. */
export function checkOut(git: Git, files: Pick<WorkFile, 'path' | 'node' | 'committed'>[]): Loss[] {
  const losses = files.map(({ path, node, committed }) => git.call.files.replace({ path, node }, committed ? checkedOut() : null));
  return losses.flatMap((find) => find());
}

/** Work from a popped stash or an undone commit that lies only in the selected files. */
export function undoneWork(git: Git, selects: Selection): Loss[] {
  return git.changes.popped.filter(({ paths }) => paths.some(selects)).map(({ loss }) => loss);
}

/** Records what the index now holds for some files: their present text, or (false) the last commit's. */
export function setIndex(git: Git, paths: string[], staged: boolean): void {
  const { disk } = git.call.state;
  git.update({ index: new Map([...git.changes.index, ...paths.map((path) => [path, staged && { node: disk.at(path) }] as const)]) });
}

/** The origins of the unsaved work in some nodes. */
export function workIn(git: Git, nodes: (Node | undefined)[]): Set<string> {
  const { state, analysis } = git.call;
  return new Set(
    nodes.flatMap((node) => {
      if (!node || node.doubtful) return [];
      return node.type === 'directory' ? analysis.around.unsaved.lostWith(node, state.disk).map((loss) => loss.path) : (node.origin ?? []);
    }),
  );
}
