import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import type { Environment } from '../../folders.ts';
import { temporaryName } from '../../store/private-files.ts';
import { ancestry, isInside, nameOf, parentOf } from '../../world/paths.ts';
import { asFile, hasCopy, type LinkEntry } from '../entries.ts';
import { onDisk, toText, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import type { Item, StoredFile } from '../records.ts';
import { hasContent, sourceOf, statOf } from './copies.ts';

const BATCH_BYTES = 64 * 2 ** 20;
/** Leaves room in a name for the ending. */
const MAX_STEM = 240;

const OWNER_MAY_CHANGE = 0o300;

function freeNameBeside(path: BytePath): BytePath {
  const stem = `${parentOf(path)}/${nameOf(path).slice(0, MAX_STEM)}.set-aside`;
  let name = stem;
  for (let count = 2; statOf(name); count++) name = `${stem}-${count}`;
  return name;
}

/** A program may have locked a folder after emptying it. */
function whileWritable(folder: BytePath, change: () => void): void {
  const mode = statOf(folder)!.mode & 0o7777;
  if ((mode & OWNER_MAY_CHANGE) === OWNER_MAY_CHANGE) return change();
  chmodSync(onDisk(folder), mode | OWNER_MAY_CHANGE);
  try {
    return change();
  } finally {
    chmodSync(onDisk(folder), mode);
  }
}

/** Puts files, links and folders back. */
export class FileRestorer {
  /** Committed versions, fetched a batch at a time. */
  private fetched = new Map<string, Buffer>();
  private readonly committed: StoredFile[];

  constructor(
    private readonly project: Project,
    private readonly env: Environment,
    items: Item[],
  ) {
    this.committed = items.flatMap(({ was }) =>
      was.type === 'file' && was.held === 'history' ? [was] : [],
    );
  }

  /**
   * Moves aside whatever is in an item's way and could not simply be replaced. Gives a note if it
   * did.
   */
  private makeWay({ path, was }: Item): string | undefined {
    // Recorded paths are real, so a link on the way has appeared since, and is never followed.
    const folders = ancestry(was.type === 'folder' ? path : parentOf(path));
    const blocking = folders.findLast((folder) => statOf(folder)?.isDirectory() === false);
    if (blocking !== undefined && !isInside(parentOf(blocking), this.project.root)) {
      throw new Error(`${toText(blocking)} is no longer a folder`);
    }
    const obstacle =
      blocking ?? (was.type === 'folder' || this.mayReplace(path) ? undefined : path);
    if (obstacle === undefined) return undefined;
    const aside = freeNameBeside(obstacle);
    whileWritable(parentOf(obstacle), () => renameSync(onDisk(obstacle), onDisk(aside)));
    return `after moving what was in its way to ${toText(aside)}`;
  }

  /**
   * Throws, with the cause, if the item cannot be put back. Gives a note if something had to make
   * way.
   */
  async restore(item: Item): Promise<string | undefined> {
    const { path, was } = item;
    if (was.type === 'file') await this.assertWhole(was);
    const note = this.makeWay(item);
    const folder = was.type === 'folder' ? path : parentOf(path);
    const nearest = ancestry(folder).find(statOf)!;
    whileWritable(nearest, () => {
      mkdirSync(onDisk(folder), { recursive: true });
      if (was.type === 'absent') rmSync(onDisk(path), { force: true });
      if (was.type === 'file' || was.type === 'link') this.put(was, path);
    });
    return note;
  }

  private put(was: StoredFile | LinkEntry, path: BytePath): void {
    const temporary = onDisk(temporaryName(path));
    try {
      if (was.type === 'link') symlinkSync(onDisk(was.target), temporary);
      else this.write(was, temporary);
      // A rename replaces a link that stands at the path, where a write would follow it.
      renameSync(temporary, onDisk(path));
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  private write(file: StoredFile, path: string | Buffer): void {
    const source = sourceOf(file, this.project);
    if (source) copyFileSync(source, path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    else writeFileSync(path, this.fetched.get(file.id!)!, { flag: 'wx', mode: file.mode });
    chmodSync(path, file.mode);
  }

  private async assertWhole(file: StoredFile): Promise<void> {
    const source = sourceOf(file, this.project);
    if (!source && file.held !== 'history') throw new Error('no copy of it could be kept');
    const isWhole = source ? await hasContent(source, file) : await this.fetch(file);
    if (!isWhole) throw new Error('its copy is damaged');
  }

  private async fetch(file: StoredFile): Promise<boolean> {
    if (!this.fetched.has(file.id!)) {
      const ids: string[] = [];
      let bytes = 0;
      for (const next of this.committed.slice(this.committed.indexOf(file))) {
        if (bytes > BATCH_BYTES) break;
        ids.push(next.id!);
        bytes += next.size;
      }
      this.fetched = await this.project.vault.read(ids, this.env);
    }
    return this.fetched.has(file.id!);
  }

  /** Undoing must itself lose nothing, so only what has a copy is replaced. */
  private mayReplace(path: BytePath): boolean {
    const stats = statOf(path);
    if (!stats || stats.isSymbolicLink()) return true;
    const entry = this.project.state.tree.get(path);
    const file = asFile(entry);
    return stats.isFile() && (file ? hasCopy(file) : entry?.type === 'regenerable');
  }
}
