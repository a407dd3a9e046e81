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
import { ancestry, nameOf, parentOf } from '../../world/paths.ts';
import { asFile, hasCopy } from '../entries.ts';
import { onDisk, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import type { Item, StoredFile } from '../records.ts';
import { hasContent, sourceOf, statOf } from './copies.ts';

const BATCH_BYTES = 64 * 2 ** 20;
/** Leaves room in a name for the ending. */
const MAX_STEM = 240;

/** Puts files, links and folders back. */
export class FileRestorer {
  /** Committed versions, fetched a batch at a time. */
  private fetched = new Map<string, Buffer>();
  private readonly committed: StoredFile[];
  private readonly detours = new Map<BytePath, BytePath>();

  constructor(
    private readonly project: Project,
    private readonly env: Environment,
    items: Item[],
  ) {
    this.committed = items.flatMap(({ was }) =>
      was.type === 'file' && was.held === 'history' ? [was] : [],
    );
  }

  /** Where an item goes: to its own path, or beside whatever stands in the way. */
  destinationOf({ path, was }: Item): BytePath {
    // Recorded paths are real, so a link on the way has appeared since, and is never followed.
    const folders = ancestry(was.type === 'folder' ? path : parentOf(path));
    const blocking = folders.findLast((folder) => statOf(folder)?.isDirectory() === false);
    if (blocking) return this.beside(blocking) + path.slice(blocking.length);
    return was.type === 'folder' || this.mayReplace(path) ? path : this.beside(path);
  }

  /** Throws, with the cause, if the item cannot be put at `path`. */
  async restore({ was }: Item, path: BytePath): Promise<void> {
    if (was.type === 'absent') return rmSync(onDisk(path), { force: true });
    mkdirSync(onDisk(was.type === 'folder' ? path : parentOf(path)), { recursive: true });
    if (was.type !== 'file' && was.type !== 'link') return;
    const temporary = onDisk(temporaryName(path));
    try {
      if (was.type === 'link') symlinkSync(onDisk(was.target), temporary);
      else await this.write(was, temporary);
      // A rename replaces a link that stands at the path, where a write would follow it.
      renameSync(temporary, onDisk(path));
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  private async write(file: StoredFile, path: string | Buffer): Promise<void> {
    const source = sourceOf(file, this.project);
    if (source !== undefined) {
      if (!(await hasContent(source, file))) throw new Error('its copy is damaged');
      copyFileSync(source, path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    } else if (file.held === 'history') {
      writeFileSync(path, await this.committedText(file), { flag: 'wx', mode: file.mode });
    } else throw new Error('no copy of it could be kept');
    chmodSync(path, file.mode);
  }

  private async committedText(file: StoredFile): Promise<Buffer> {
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
    const text = this.fetched.get(file.id!);
    if (!text) throw new Error('its copy is damaged');
    return text;
  }

  /** Undoing must itself lose nothing, so only what has a copy is replaced. */
  private mayReplace(path: BytePath): boolean {
    const stats = statOf(path);
    if (!stats || stats.isSymbolicLink()) return true;
    const entry = this.project.state.tree.get(path);
    const file = asFile(entry);
    return stats.isFile() && (file ? hasCopy(file) : entry?.type === 'regenerable');
  }

  private beside(path: BytePath): BytePath {
    const stem = `${parentOf(path)}/${nameOf(path).slice(0, MAX_STEM)}.restored`;
    for (let count = 1; !this.detours.has(path); count++) {
      const name = count === 1 ? stem : `${stem}-${count}`;
      if (!statOf(name)) this.detours.set(path, name);
    }
    return this.detours.get(path)!;
  }
}
