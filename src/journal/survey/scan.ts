import { lstatSync, readdirSync, readlinkSync, type Dirent, type Stats } from 'node:fs';
import { remembered } from '../../remembered.ts';
import { quietly } from '../../store/private-files.ts';
import { isPrecious, TOOL_MARKERS } from '../../world/file-kinds.ts';
import { childOf, nameOf, parentOf } from '../../world/paths.ts';
import {
  asFile,
  hasCopy,
  type Entry,
  type FileEntry,
  type FolderEntry,
  type Zone,
} from '../entries.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { nearestIn, onDisk, outermost, toText, type BytePath } from '../names.ts';
import type { Look } from './look.ts';
import { isToolsName, mayBeRegenerable, zoneByName, zonesByGit, type Candidate } from './zones.ts';

/** A file that is new or may have changed, and has yet to be read. */
export interface Unread {
  path: BytePath;
  mode: number;
  size: number;
  inode: number;
  changedAt: number;
  modifiedAt: number;
  linked: boolean;
  zone: Zone | undefined;
}

const ABSENT = /^(?:ENOENT|ENOTDIR)$/;
const GITS_PASSING_FILE = /\.lock$|^tmp_|^\.tmp-/;
const PERMISSIONS = 0o7777;

/** These change what the folder that holds them is. */
const isMarker = (name: string): boolean => name === '.git' || TOOL_MARKERS.includes(name);

/**
 * Walks part of the disk and brings the tree's folders and links up to date. Files it only lists.
 */
export class Scan {
  readonly unread: Unread[] = [];
  /** Folders that were seen to hold a `.git`. */
  readonly workTrees = new Set<BytePath>();
  private queue: BytePath[] = [];
  private candidates: Candidate[] = [];
  private readonly decided = new Map<BytePath, Zone | undefined>();

  constructor(private readonly look: Look) {}

  /** Visits each path and all below it, nearer folders first. */
  async visit(paths: Iterable<BytePath>): Promise<void> {
    const { pace, state } = this.look;
    const startOf = (path: BytePath): BytePath =>
      isMarker(nameOf(path)) && !state.roots.has(path) ? parentOf(path) : path;
    this.queue = outermost([...paths].map(startOf));
    while (this.queue.length > 0) {
      for (const path of this.queue) {
        if (pace.needsPause) await pace.pause();
        this.visitOne(path);
      }
      this.queue = await this.decide(this.candidates.splice(0));
    }
  }

  /** Asks git again about what was found regenerable, since its rules or its index have changed. */
  async reconsider(workTree: BytePath): Promise<void> {
    const { tree } = this.look.state;
    const doubted: Candidate[] = [];
    for (const path of tree.below(workTree)) {
      const entry = tree.get(path)!;
      const parentZone = this.zoneOf(parentOf(path));
      if (!isRegenerable(entry) || parentZone === 'output' || parentZone === 'tool') continue;
      const isFolder = entry.type === 'folder';
      const isTools = isFolder ? entry.zone === 'tool' : isToolsName(nameOf(path), false);
      doubted.push({ path, isFolder, isTools, parentZone });
    }
    const paths = await this.decide(doubted);
    await this.visit(paths.filter((path) => !isSkipped(this.decided.get(path))));
  }

  private visitOne(path: BytePath): void {
    const { state, excluded } = this.look;
    const isRoot = state.roots.has(path);
    if (
      excluded.has(toText(path)) ||
      (!isRoot && state.tree.get(parentOf(path))?.type !== 'folder')
    )
      return;
    let stats: Stats | undefined;
    try {
      stats = lstatSync(onDisk(path), { throwIfNoEntry: false });
    } catch (error) {
      // What cannot be seen is not known to be gone.
      if (!ABSENT.test((error as NodeJS.ErrnoException).code ?? '')) return;
    }
    const old = state.tree.get(path);
    const zone = this.zoneOf(parentOf(path));
    if (old?.type === 'folder' && !stats?.isDirectory()) this.look.remove(path);
    // What was once taken for work stays work, wherever it lies.
    const isKnown = isRoot || old?.type === 'file' || old?.type === 'link';
    if (stats?.isDirectory()) {
      if (zone !== 'tool' || isRoot || old?.type === 'folder') this.visitFolder(path, stats, zone);
      else this.look.remove(path);
    } else if (stats?.isFile() && (isKnown || this.isWanted(path, zone))) {
      this.visitFile(path, stats, zone);
    } else if (stats?.isSymbolicLink() && (isKnown || !isSkipped(zone))) {
      this.visitLink(path);
    } else this.look.remove(path);
  }

  private isWanted(path: BytePath, zone: Zone | undefined): boolean {
    if (zone === 'git') return !GITS_PASSING_FILE.test(nameOf(path));
    return zone === 'output' ? isPrecious(nameOf(path)) : zone !== 'tool';
  }

  private visitLink(path: BytePath): void {
    const target = quietly(() => readlinkSync(onDisk(path), 'latin1'));
    const old = this.look.state.tree.get(path);
    if (target === undefined || (old?.type === 'link' && old.target === target)) return;
    this.look.put(path, { type: 'link', target });
  }

  private visitFile(path: BytePath, stats: Stats, parentZone: Zone | undefined): void {
    const old = this.look.state.tree.get(path);
    const file = asFile(old);
    if (file && isUnchanged(file, stats)) {
      if (file.held === 'blob' && parentZone !== 'git') this.look.watcher?.watchFile(path);
      return;
    }
    const isScratch = file?.scratch ?? this.look.state.roots.get(path)?.reason === 'output';
    let zone = isScratch ? 'scratch' : parentZone;
    if (this.decided.has(path)) {
      zone = this.decided.get(path);
      if (isSkipped(zone)) return this.look.put(path, { type: 'regenerable' });
    } else if (old?.type === 'regenerable') return;
    else if (!file && this.defers(path, false, isToolsName(nameOf(path), false))) return;
    this.unread.push({
      path,
      mode: stats.mode & PERMISSIONS,
      size: stats.size,
      inode: stats.ino,
      changedAt: stats.ctimeMs,
      modifiedAt: stats.mtimeMs,
      linked: stats.nlink > 1,
      zone,
    });
  }

  private visitFolder(path: BytePath, stats: Stats, parentZone: Zone | undefined): void {
    const { state, watcher, pace } = this.look;
    const old = state.tree.get(path);
    const known = old?.type === 'folder' ? old : undefined;
    watcher?.watchFolder(path, stats.dev);
    const isFull = state.tree.size + this.unread.length > JOURNAL_LIMITS.entries;
    const putOff = pace.isLate || (isFull && state.tree.childrenOf(path).size === 0);
    const listing = putOff ? undefined : quietly(() => list(path));
    if (!listing && !known && parentZone === 'output') return;
    const zone = this.zoneFor(path, known, parentZone, listing?.map(({ name }) => name) ?? []);
    if (zone === 'deferred') return;

    const partial = (!listing || listing.length > JOURNAL_LIMITS.entries) && !isSkipped(zone);
    const entry: FolderEntry = { type: 'folder', mode: stats.mode & PERMISSIONS, zone };
    if (partial) entry.partial = true;
    const same =
      known?.mode === entry.mode && known.zone === zone && known.partial === entry.partial;
    if (!same) this.look.put(path, entry);
    if (!listing || partial) return;

    // Known paths that the listing lacks are visited too, and found gone.
    const children = new Set(state.tree.childrenOf(path));
    for (const child of zone === 'tool' ? [] : listing) {
      const matters = zone !== 'output' || child.isDirectory() || isPrecious(child.name);
      if (matters || child.name === '.git') children.add(childOf(path, child.name));
    }
    for (const child of children) this.queue.push(child);
  }

  private zoneFor(
    path: BytePath,
    known: FolderEntry | undefined,
    parentZone: Zone | undefined,
    names: string[],
  ): Zone | undefined | 'deferred' {
    const name = nameOf(path);
    if (parentZone === 'git' || name === '.git' || this.look.gitFolders.has(path)) return 'git';
    if (names.includes('.git')) {
      this.workTrees.add(path);
      return undefined;
    }
    if (this.look.state.roots.has(path)) return undefined;
    if (this.decided.has(path)) return this.decided.get(path);
    const isTools = isToolsName(name, true) || names.some((each) => TOOL_MARKERS.includes(each));
    if (parentZone === 'output' || parentZone === 'scratch') return isTools ? 'tool' : parentZone;
    if (parentZone === 'tool') return parentZone;
    // A tool may mark its folder after making it, or take the mark away.
    const wasTools = known?.zone === 'tool';
    if (known && (known.zone === 'mixed' || wasTools === isTools)) {
      const isInherited = known.zone === 'output' && !isOutputName(path);
      if (!isInherited) return known.zone;
    }
    return this.defers(path, true, isTools) ? 'deferred' : undefined;
  }

  private defers(path: BytePath, isFolder: boolean, isTools: boolean): boolean {
    const parentZone = this.zoneOf(parentOf(path));
    const candidate = { path, isFolder, isTools, parentZone };
    const isOpen = (parentZone ?? 'mixed') === 'mixed' && !this.look.state.roots.has(path);
    const defers = isOpen && mayBeRegenerable(candidate);
    if (defers) this.candidates.push(candidate);
    return defers;
  }

  /** Settles the candidates, with one round of questions for each repository. Gives their paths. */
  private async decide(candidates: Candidate[]): Promise<BytePath[]> {
    const { state, repositories } = this.look;
    const isWorkTree = (path: BytePath): boolean =>
      this.workTrees.has(path) || state.repositories.has(path);
    const groups = new Map<BytePath | undefined, Candidate[]>();
    for (const candidate of candidates) {
      const workTree = nearestIn({ has: isWorkTree }, parentOf(candidate.path));
      remembered(groups, workTree, () => []).push(candidate);
    }
    for (const [workTree, group] of groups) {
      const git = workTree === undefined ? undefined : repositories.gitAt(workTree);
      const zones = git && (await zonesByGit(git, group).catch(() => undefined));
      for (const [at, candidate] of group.entries()) {
        const atTop = state.roots.has(parentOf(candidate.path));
        this.decided.set(candidate.path, zones ? zones[at] : zoneByName(candidate, atTop));
      }
    }
    return candidates.map(({ path }) => path);
  }

  private zoneOf(folder: BytePath): Zone | undefined {
    const entry = this.look.state.tree.get(folder);
    return entry?.type === 'folder' ? entry.zone : undefined;
  }
}

const isSkipped = (zone: Zone | undefined): boolean => zone === 'tool' || zone === 'output';

const isRegenerable = (entry: Entry): boolean =>
  entry.type === 'regenerable' || (entry.type === 'folder' && isSkipped(entry.zone));

/** A folder without such a name is output only for as long as its parent is. */
const isOutputName = (path: BytePath): boolean =>
  mayBeRegenerable({ path, isFolder: true, isTools: false, parentZone: undefined });

const list = (folder: BytePath): Dirent[] =>
  readdirSync(onDisk(folder), { encoding: 'latin1', withFileTypes: true });

function isUnchanged(file: FileEntry, stats: Stats): boolean {
  if (!hasCopy(file) || file.size !== stats.size) return false;
  // Our own link to an object changes its time, and nothing else ever does.
  if (file.held === 'object') return true;
  return file.changedAt === stats.ctimeMs && file.inode === stats.ino;
}
