import { isKnown } from '../../holes.ts';
import type { Node } from '../../world/disk.ts';
import { storedObject, storedVersion, type Tree } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, below, childOf, isInside, parentOf } from '../../world/paths.ts';
import type { Change } from '../../world/repository.ts';
import { Stream } from '../../world/stream.ts';
import { NoAnswer, type Git } from './context.ts';
import { treeOf } from './history.ts';
import { pathspec, type Selection } from './pathspec.ts';

const MAX_NAMED = 50;
/**
 * Past this many files that hold no change of their own, the rest are taken to stay as they are.
 */
export const MAX_UNCHANGED = 2000;

/** What the index holds for a file that is only meant to be added. */
export const INTENDED: Node = { type: 'file', content: Stream.EMPTY };

/**
 * One path in git's three places, as things stand at this point in the command. Each holds a
 * version, or lacks the path.
 */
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

export const versionIn = (tree: Tree, { path, base }: Entry): Node | undefined =>
  tree.has(path) ? (tree.get(path) ?? undefined) : base;

export function same(a: Node | undefined, b: Node | undefined): boolean {
  if (a === b || !a || !b || a.doubtful || b.doubtful) return a === b;
  return (
    a.origin === b.origin &&
    a.content === b.content &&
    a.target === b.target &&
    (a.origin ?? a.content ?? a.target) !== undefined
  );
}

/**
 * A tracked path before the command. A version that the real file holds has that file as its
 * origin.
 */
function realEntry(
  git: Git,
  path: string,
  change: Change | undefined,
): Pick<Entry, 'base' | 'index' | 'unsettled'> {
  const { facts, unsaved } = git.call.analysis.around;
  const file: Node = { type: facts.stat(path)?.type ?? 'file', origin: path };
  if (!change) return { base: file, index: file };
  // Conflict markers are git's own work, and the merge can be made again.
  unsaved.noteEdited(path, change.conflicted === true);
  if (change.added && !change.staged) return { index: INTENDED, unsettled: true };
  const base = change.added ? undefined : storedVersion(change.inHead!, path);
  const index =
    change.inIndex === undefined
      ? undefined
      : change.unstaged
        ? storedVersion(change.inIndex, path)
        : file;
  if (change.stagedOnly)
    unsaved.note(index!.origin!, [
      {
        kind: 'staged',
        path,
        minor: git.call.analysis.around.unsaved.ownership.knowledge.isAgentsStaged(git.root!, path),
        git: { root: git.root!, ...change.stagedOnly },
      },
    ]);
  return { base, index, unsettled: change.conflicted };
}

export const foldersAbove = (paths: Iterable<string>): Set<string> =>
  new Set([...new Set([...paths].map(parentOf))].flatMap(ancestry));

/**
 * Paths that the command has written or removed. A folder stands for the tracked files below it.
 */
function touchedPaths({ call, root }: Git): Set<string> {
  const { disk } = call.state;
  const touched = new Set(disk.touched(root!).filter((path) => !path.includes('/.git/')));
  for (const folder of foldersAbove(touched))
    if (isInside(folder, root!) && disk.at(folder)?.origin !== folder) touched.add(folder);
  return touched;
}

/**
 * The selected paths in the real index. Naming a few that matter spares git from listing the rest.
 */
function trackedIn({ repository }: Git, selects: Selection, named?: string[]): string[] {
  if (named?.length === 0) return [];
  const scopes =
    named && named.length <= MAX_NAMED
      ? [...new Set(named.map((path) => below(path, repository!.root)))]
      : [selects.scope ?? ''];
  const within = selects.scope ? childOf(repository!.root, selects.scope) : '';
  return repository!.files([], scopes).filter((path) => path.startsWith(within) && selects(path));
}

/**
 * The selected paths that may differ between HEAD, the index, the files and the given trees.
 * `clean` adds all other tracked paths, and `hidden` the edits that git was told to overlook.
 */
export function entries(
  git: Git,
  selects: Selection,
  more: { trees?: Tree[]; clean?: boolean; hidden?: boolean } = {},
): Entry[] {
  const { changes, call } = git;
  const repository = git.repository!;
  const listed = repository.trackedChanges(selects.scope);
  if (!listed) throw new NoAnswer('which git could not read');
  const differing = new Map(
    [...listed, ...(more.hidden ? repository.hiddenEdits(selects.scope) : [])].map((each) => [
      each.path,
      each,
    ]),
  );
  const head = treeOf(git, 'HEAD');
  const changed = new Set([...touchedPaths(git), ...changes.index.keys()]);
  const trees = [...(more.trees ?? []), head];
  const unlisted = [...changed, ...trees.flatMap((tree) => [...tree.keys()])].filter(
    (path) => !differing.has(path),
  );
  const tracked = new Set(trackedIn(git, selects, more.clean ? undefined : unlisted));
  const inChangedFolder = (path: string): boolean =>
    changed.has(path) ||
    (path !== repository.root &&
      isInside(path, repository.root) &&
      inChangedFolder(parentOf(path)));
  // A path that another commit adds may be an untracked file here.
  const inTheWay = unlisted.filter(
    (path) => !tracked.has(path) && selects(path) && call.state.disk.at(path),
  );
  const needed = [
    ...differing.keys(),
    ...changed,
    ...inTheWay,
    ...(changed.size > 0 ? [...tracked].filter(inChangedFolder) : []),
  ].filter(selects);
  const unchanged = [...unlisted, ...(more.clean ? tracked : [])]
    .filter((path) => !changed.has(path) && selects(path))
    .slice(0, MAX_UNCHANGED);
  call.analysis.disturbed ||= unchanged.length === MAX_UNCHANGED;

  return [...new Set([...needed, ...unchanged])].map((path) => {
    const change = differing.get(path);
    if (more.hidden && !change && tracked.has(path) && !call.files.isFolder(path))
      call.analysis.around.unsaved.note(path, []);
    const entry: Entry = {
      path,
      file: call.state.disk.at(path),
      ...(change || tracked.has(path) ? realEntry(git, path, change) : {}),
    };
    entry.head = versionIn(head, entry);
    const index = changes.index.get(path);
    return index === undefined
      ? entry
      : Object.assign(entry, { index: index ?? undefined, unsettled: index === INTENDED });
  });
}

/**
 * Whether each pathspec names something in the index. One that does not makes git refuse them all.
 */
export function allIndexed(git: Git, specs: string[]): boolean {
  const { index } = git.changes;
  const real = specs.length > 0 ? trackedIn(git, pathspec(git, specs)) : [];
  const indexed = [
    ...real.filter((path) => !index.has(path)),
    ...[...index.keys()].filter((path) => index.get(path)),
  ];
  return specs.filter(isKnown).every((spec) => indexed.some(pathspec(git, [spec])));
}

/**
 * Whether a refusal that rests on this entry can be relied on. A file that the command writes may
 * fail to appear.
 */
export const isCertain = ({ path, index, file }: Entry): boolean =>
  !index?.doubtful &&
  (!file || (file.origin === path && !file.doubtful && file.type !== 'directory'));

/** Whether a conflict, or a file where a folder must go, may keep git from writing some entries. */
export const isObstructed = (git: Git, written: Entry[]): boolean =>
  git.changes.conflicts.length > 0 ||
  written.some(({ path }) => git.call.files.blockedByFile(path));

/** The version that git would take from the disk. A folder in a file's place is none. */
export const fileOf = ({ file }: Entry): Node | undefined =>
  file?.type === 'directory' ? undefined : file;

/** Puts versions in the index, and gives the work that only the old ones held. */
export function setIndex(git: Git, updates: Update[]): Loss[] {
  const changed = updates.filter(
    ([entry, version]) => entry.unsettled || !same(entry.index, version),
  );
  const settled = new Set(updates.map(([{ path }]) => path));
  git.update({
    index: new Map([
      ...git.changes.index,
      ...changed.map(([{ path }, version]) => [path, version ?? null] as const),
    ]),
    conflicts: git.changes.conflicts.filter((path) => !settled.has(path)),
  });
  const stagedOnly = changed.flatMap(([{ index }]) =>
    storedObject(index?.origin) ? [index!] : [],
  );
  return git.lossesOf(stagedOnly).filter((loss) => loss.kind === 'staged');
}

/**
 * Git removes a folder with its last file, unless it runs there. That is `sure` only if the file
 * was still on the disk.
 */
function removeEmptied({ call, cwd, root }: Git, folders: Set<string>, sure: Set<string>): void {
  const { disk } = call.state;
  for (const path of [...folders].toSorted().toReversed()) {
    const folder = isInside(cwd, path) || isInside(root!, path) ? undefined : disk.at(path);
    if (folder?.type !== 'directory') continue;
    const left = disk.entries(folder);
    if (left.every(([, node]) => node.doubtful))
      disk.put(
        path,
        left.length > 0 || folder.alternatives || !sure.has(path)
          ? { ...folder, doubtful: true }
          : null,
      );
  }
}

/** Puts versions on the disk, and gives the work that is lost with whatever was in their way. */
export function checkOut(git: Git, updates: Update[]): Loss[] {
  const { disk } = git.call.state;
  git.call.analysis.checkedOut.add(git.root!);
  const replaced: Node[] = [];
  const changed = updates.filter(
    ([entry, version]) => !same(version ? entry.file : fileOf(entry), version),
  );
  const [removed, written] = [
    changed.filter(([, version]) => !version),
    changed.filter(([, version]) => version),
  ];
  const pathsOf = (some: Update[]): string[] => some.map(([{ path }]) => path);
  for (const [{ path, file }] of removed) {
    replaced.push(file!);
    disk.put(path, null);
  }
  for (const path of foldersAbove(pathsOf(written))) {
    const node = disk.at(path);
    if (node) replaced.push(...(node.type === 'directory' ? (node.alternatives ?? []) : [node]));
  }
  for (const [{ path }, version] of written) {
    const old = disk.at(path);
    if (old) replaced.push(old);
    // Git cannot make an empty link, so one that was only meant to be added goes.
    disk.place(
      path,
      version === INTENDED && old?.type === 'link' ? { ...version, doubtful: true } : version!,
    );
  }
  removeEmptied(
    git,
    foldersAbove(pathsOf(updates.filter(([, version]) => !version))),
    foldersAbove(pathsOf(removed)),
  );
  return git.lossesOf(replaced);
}
