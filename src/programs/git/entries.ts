import { isKnown } from '../../holes.ts';
import type { Node } from '../../world/disk.ts';
import { storedObject, storedVersion, type Tree } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, below, isInside, parentOf } from '../../world/paths.ts';
import type { Change } from '../../world/repository.ts';
import { Stream } from '../../world/stream.ts';
import { NoAnswer, type Git } from './context.ts';
import { treeOf } from './history.ts';
import { pathspec, type Selection } from './pathspec.ts';

const MAX_NAMED = 50;

/** What the index holds for a file that is only meant to be added. */
export const INTENDED: Node = { type: 'file', content: Stream.EMPTY };

/** One path in git's three places, as things stand at this point in the command. Each holds a version, or lacks the path. */
export interface Entry {
  path: string;
  head?: Node;
  index?: Node;
  file?: Node;
  /** The version in the real HEAD, to which every tree is relative. */
  base?: Node;
  /** It is in conflict or only meant to be added, and git will not stash it. */
  unsettled?: boolean;
}

/** A version, or the lack of one, that a path is to get. */
export type Update = [entry: Entry, version: Node | undefined];

export const versionIn = (tree: Tree, { path, base }: Entry): Node | undefined => (tree.has(path) ? (tree.get(path) ?? undefined) : base);

export function same(a: Node | undefined, b: Node | undefined): boolean {
  if (a === b || !a || !b || a.doubtful || b.doubtful) return a === b;
  return a.origin === b.origin && a.content === b.content && a.target === b.target && (a.origin ?? a.content ?? a.target) !== undefined;
}

/** A tracked path before the command. A version that the real file holds has that file as its origin. */
function realEntry(git: Git, path: string, change: Change | undefined): Pick<Entry, 'base' | 'index' | 'unsettled'> {
  const { facts, unsaved } = git.call.analysis.around;
  const file: Node = { type: facts.stat(path)?.type ?? 'file', origin: path };
  if (!change) return { base: file, index: file };
  // Conflict markers are git's own work, and the merge can be made again.
  unsaved.noteEdited(path, change.conflicted === true);
  if (change.added && !change.staged) return { index: INTENDED, unsettled: true };
  const base = change.added ? undefined : storedVersion(change.inHead!, path);
  const index = change.inIndex === undefined ? undefined : change.unstaged ? storedVersion(change.inIndex, path) : file;
  if (change.stagedOnly) unsaved.note(index!.origin!, [{ kind: 'staged', path, git: { root: git.root!, ...change.stagedOnly } }]);
  return { base, index, unsettled: change.conflicted };
}

/** Paths that the command has written or removed. A folder stands for the tracked files below it. */
function touchedPaths({ call, root }: Git): Set<string> {
  const { disk } = call.state;
  const touched = new Set(disk.touched(root!).filter((path) => !path.includes('/.git/')));
  for (const folder of new Set([...touched].flatMap((path) => ancestry(parentOf(path)))))
    if (isInside(folder, root!) && disk.at(folder)?.origin !== folder) touched.add(folder);
  return touched;
}

/**
 * The selected paths that may differ between HEAD, the index, the files and the given trees.
 * `clean` adds all other tracked paths, and `hidden` the edits that git was told to overlook.
 */
export function entries(git: Git, selects: Selection, more: { trees?: Tree[]; clean?: boolean; hidden?: boolean } = {}): Entry[] {
  const { changes, call } = git;
  const repository = git.repository!;
  const listed = repository.trackedChanges(selects.scope);
  if (!listed) throw new NoAnswer('which git could not read');
  const differing = new Map([...listed, ...(more.hidden ? repository.hiddenEdits(selects.scope) : [])].map((each) => [each.path, each]));
  const head = treeOf(git, 'HEAD');
  const paths = new Set([...touchedPaths(git), ...[changes.index, head, ...(more.trees ?? [])].flatMap((tree) => [...tree.keys()])]);
  const unlisted = [...paths].filter((path) => !differing.has(path)).map((path) => below(path, repository.root));
  const asked = more.clean || unlisted.length > MAX_NAMED ? [selects.scope || '.'] : unlisted;
  const tracked = new Set(asked.length > 0 ? repository.paths(['ls-files', '-z', '--', ...asked.map((path) => `:(literal)${path}`)]) : []);
  const wanted = [...tracked].filter((path) => more.clean || ancestry(path).some((each) => paths.has(each)));

  return [...new Set([...differing.keys(), ...paths, ...wanted])].filter(selects).map((path) => {
    const change = differing.get(path);
    if (more.hidden && !change && tracked.has(path) && !call.files.isFolder(path)) call.analysis.around.unsaved.note(path, []);
    const entry: Entry = { path, file: call.state.disk.at(path), ...(change || tracked.has(path) ? realEntry(git, path, change) : {}) };
    entry.head = versionIn(head, entry);
    const index = changes.index.get(path);
    return index === undefined ? entry : Object.assign(entry, { index: index ?? undefined, unsettled: index === INTENDED });
  });
}

/** Whether each pathspec names something in the index. One that does not makes git refuse them all. */
export function allIndexed(git: Git, specs: string[], among: Entry[]): boolean {
  return specs.filter(isKnown).every((spec) => {
    const selects = pathspec(git, [spec]);
    return among.some(({ path, index }) => index && selects(path));
  });
}

/** The version that git would take from the disk. A folder in a file's place is none. */
export const fileOf = ({ file }: Entry): Node | undefined => (file?.type === 'directory' ? undefined : file);

/** Puts versions in the index, and gives the work that only the old ones held. */
export function setIndex(git: Git, updates: Update[]): Loss[] {
  const changed = updates.filter(([entry, version]) => entry.unsettled || !same(entry.index, version));
  const settled = new Set(updates.map(([{ path }]) => path));
  git.update({
    index: new Map([...git.changes.index, ...changed.map(([{ path }, version]) => [path, version ?? null] as const)]),
    conflicts: git.changes.conflicts.filter((path) => !settled.has(path)),
  });
  const stagedOnly = changed.flatMap(([{ index }]) => (storedObject(index?.origin) ? [index!] : []));
  return git.lossesOf(stagedOnly).filter((loss) => loss.kind === 'staged');
}

/** Puts versions on the disk, and gives the work that is lost with whatever was in their way. */
export function checkOut(git: Git, updates: Update[]): Loss[] {
  const { disk } = git.call.state;
  const replaced: Node[] = [];
  const emptied = new Set<string>();
  const changed = updates.filter(([entry, version]) => !same(version ? entry.file : fileOf(entry), version));
  for (const [{ path, file }] of changed.filter(([, version]) => !version)) {
    replaced.push(file!);
    disk.put(path, null);
    for (const folder of ancestry(parentOf(path))) emptied.add(folder);
  }
  for (const [{ path }, version] of changed.filter((update) => update[1])) {
    const blocking = ancestry(path).map((each) => disk.at(each));
    replaced.push(...blocking.filter((node, at): node is Node => node !== undefined && (at === 0 || node.type !== 'directory')));
    replaced.push(...blocking.slice(1).flatMap((folder) => folder?.alternatives ?? []));
    disk.place(path, version!);
  }
  // Git removes a folder with its last file, unless it runs there.
  for (const path of [...emptied]
    .filter((folder) => !isInside(git.cwd, folder) && !isInside(git.root!, folder))
    .toSorted()
    .toReversed()) {
    const folder = disk.at(path)!;
    const left = disk.entries(folder);
    if (folder.type === 'directory' && left.every(([, node]) => node.doubtful))
      disk.put(path, left.length > 0 || folder.alternatives ? { ...folder, doubtful: true } : null);
  }
  return git.lossesOf(replaced);
}
