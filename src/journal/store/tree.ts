import { remembered } from '../../remembered.ts';
import { databaseOf } from '../../world/file-kinds.ts';
import { nameOf, parentOf } from '../../world/paths.ts';
import { asFile, hasCopy, identityOf, type Entry } from '../entries.ts';
import type { BytePath } from '../names.ts';
import { Table } from './ledger.ts';

const NO_PATHS: ReadonlySet<BytePath> = new Set();

const copiedBytes = (entry: Entry | undefined): number =>
  entry?.type === 'file' && entry.held === 'blob' ? entry.size : 0;

function isGap(entry: Entry): boolean {
  if (entry.type === 'file') return !hasCopy(entry);
  return entry.type === 'folder' && entry.partial === true;
}

/** No watcher reports a write through a memory map or another name, or work that we put off. */
function needsPolling(path: BytePath, entry: Entry): boolean {
  if (entry.type === 'folder') return entry.partial === true;
  const file = asFile(entry);
  if (!file) return false;
  return file.held === 'not-yet' || file.linked === true || databaseOf(nameOf(path)) !== undefined;
}

function include(set: Set<BytePath>, path: BytePath, belongs: boolean): void {
  if (belongs) set.add(path);
  else set.delete(path);
}

/** The project as it was at the last look, with indexes that spare a pass over all of it. */
export class Tree extends Table<Entry> {
  /** Files that have no copy, and folders that were not read to the end. */
  readonly gaps = new Set<BytePath>();
  readonly polled = new Set<BytePath>();
  copiedBytes = 0;
  private readonly children = new Map<BytePath, Set<BytePath>>();

  private readonly holders = new Map<string, number>();

  /** How many files have this content. */
  countOf = (identity: string): number => this.holders.get(identity) ?? 0;

  childrenOf(folder: BytePath): ReadonlySet<BytePath> {
    return this.children.get(folder) ?? NO_PATHS;
  }

  /** The path and all that lies below it, folders before what they hold. */
  below(path: BytePath): BytePath[] {
    const paths = this.has(path) ? [path] : [];
    for (const each of paths) {
      for (const child of this.childrenOf(each)) paths.push(child);
    }
    return paths;
  }

  override apply(path: BytePath, entry: Entry | undefined): void {
    this.copiedBytes += copiedBytes(entry) - copiedBytes(this.get(path));
    this.count(this.get(path), -1);
    this.count(entry, 1);
    super.apply(path, entry);
    include(this.gaps, path, entry !== undefined && isGap(entry));
    include(this.polled, path, entry !== undefined && needsPolling(path, entry));
    const folder = parentOf(path);
    const siblings = remembered(this.children, folder, () => new Set<BytePath>());
    include(siblings, path, entry !== undefined);
    if (siblings.size === 0) this.children.delete(folder);
  }

  private count(entry: Entry | undefined, change: number): void {
    if (entry?.type !== 'file') return;
    const identity = identityOf(entry);
    const count = this.countOf(identity) + change;
    if (count === 0) this.holders.delete(identity);
    else this.holders.set(identity, count);
  }
}
