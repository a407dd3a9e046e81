import { statfsSync, statSync } from 'node:fs';
import { remembered } from '../../remembered.ts';
import { databaseOf, isEditorsFile, isPrecious } from '../../world/file-kinds.ts';
import { below, nameOf } from '../../world/paths.ts';
import { asFile, type FileEntry } from '../entries.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { onDisk, type BytePath } from '../names.ts';
import { vaultNameOf } from '../store/vault.ts';
import type { Look } from './look.ts';
import type { Unread } from './scan.ts';

type Content = Pick<FileEntry, 'held' | 'id'> & { size?: number };

/** Below this, reading the files is quicker than asking git which of them it has. */
const WORTH_ASKING_GIT = { files: 16, bytes: 2 ** 20 };
/** A row of `git ls-files --stage --debug -z`. A file whose row does not match is simply read. */
const INDEX_ROW =
  /(?:^|\n)100\d+ (\w+) 0\t([^\0]+)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)/g;
const UNREADABLE = /^(?:ENOENT|ENOTDIR|EACCES|EPERM|ELOOP|EISDIR|EAGAIN)$/;

const comesFirst = ({ path, size }: Unread): boolean =>
  size <= JOURNAL_LIMITS.smallFileBytes ||
  isPrecious(nameOf(path)) ||
  databaseOf(nameOf(path)) !== undefined;

/**
 * File times are coarse, so a change just after we read a fresh file could leave them as they are.
 */
function isSettled({ changedAt }: Unread, seenAt: number): boolean {
  const countsWholeSeconds = changedAt % 1000 === 0;
  return seenAt - changedAt > (countsWholeSeconds ? 2000 : 20);
}

function record(look: Look, file: Unread, { held, id, size = file.size }: Content): void {
  const { path, mode, inode, changedAt, linked, zone } = file;
  const old = asFile(look.state.tree.get(path));
  const entry: FileEntry = { type: 'file', mode, size, inode, id, held };
  if (isSettled(file, look.startedAt)) entry.changedAt = changedAt;
  if (linked && zone !== 'git') entry.linked = true;
  const name = nameOf(path);
  if (zone === 'scratch' ? !isPrecious(name) : isEditorsFile(name)) entry.scratch = true;
  if (old?.owner && id !== undefined && old.id === id) entry.owner = old.owner;
  if (JSON.stringify(entry) !== JSON.stringify(old)) look.put(path, entry);
}

function hasRoomFor(look: Look, file: Unread): boolean {
  const { fileBytes, currentBytes, reservedBytes, smallFileBytes, freeBytes } = JOURNAL_LIMITS;
  const old = asFile(look.state.tree.get(file.path));
  const others = look.state.tree.copiedBytes - (old?.held === 'blob' ? old.size : 0);
  const allowed = comesFirst(file) ? currentBytes : currentBytes - reservedBytes;
  if (file.size > fileBytes || others + file.size > allowed) return false;
  if (file.size <= smallFileBytes) return true;
  const { bavail, bsize } = statfsSync(look.project.folder);
  return bavail * bsize - file.size > freeBytes;
}

/** Makes one copy, if there is time and room. A failure leaves the other files to be tried. */
async function keepOne(look: Look, file: Unread, copy: () => Promise<Content>): Promise<void> {
  if (look.pace.needsPause) await look.pace.pause();
  let content: Content = { held: 'not-yet' };
  try {
    if (!hasRoomFor(look, file)) content = { held: 'too-large' };
    else if (!look.pace.isLate) content = await copy();
  } catch (error) {
    const { code = '', path = '' } = error as NodeJS.ErrnoException;
    const isTheFilesFault = UNREADABLE.test(code) && !path.startsWith(look.project.folder);
    if (!isTheFilesFault) look.failure = error as Error;
  }
  record(look, file, content);
}

/** Links git's objects into the vault, and gives the files that are left. */
export async function keepObjects(look: Look, files: Unread[]): Promise<Unread[]> {
  const { vault } = look.project;
  const others: Unread[] = [];
  for (const file of files) {
    const id = file.zone === 'git' ? vaultNameOf(file.path) : undefined;
    if (look.pace.needsPause) await look.pace.pause();
    if (id === undefined) others.push(file);
    else if (vault.has(id, file.size) || vault.link(file.path, id)) {
      record(look, file, { held: 'object', id });
    } else {
      await keepOne(look, file, async () => {
        await vault.copy(file.path, id);
        return { held: 'object', id };
      });
    }
  }
  return others;
}

/** The blob of each file that is just as git last saw it, by the times that its index recorded. */
async function indexedAmong(
  look: Look,
  workTree: BytePath,
  files: Unread[],
): Promise<Map<Unread, string>> {
  const git = look.repositories.gitAt(workTree)!;
  const indexWritten = statSync(onDisk(`${git.place.gitDirectory}/index`)).mtimeMs;
  const listing = await git.bytes(['ls-files', '--stage', '--debug', '-z']);
  const byPath = new Map(files.map((file) => [below(file.path, workTree), file]));
  const indexed = new Map<Unread, string>();
  const isAt = (time: number, seconds?: string, nanoseconds?: string): boolean =>
    Math.abs(time - (Number(seconds) * 1000 + Number(nanoseconds) / 1e6)) < 0.001;
  for (const [, id, path, ...numbers] of listing.toString('latin1').matchAll(INDEX_ROW)) {
    const file = byPath.get(path!);
    const [changed, changedPart, modified, modifiedPart, size] = numbers;
    // A file that is as new as the index may have changed again within the same tick.
    if (!file || file.size !== Number(size) || file.changedAt >= indexWritten) continue;
    if (
      isAt(file.changedAt, changed, changedPart) &&
      isAt(file.modifiedAt, modified, modifiedPart)
    ) {
      // A slice of the listing would keep all of it in memory.
      indexed.set(file, Buffer.from(id!, 'latin1').toString('latin1'));
    }
  }
  return indexed;
}

/** Records the files whose exact bytes the vault already has, and gives those that are left. */
async function passOverCommitted(
  look: Look,
  workTree: BytePath,
  files: Unread[],
): Promise<Unread[]> {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length < WORTH_ASKING_GIT.files && bytes < WORTH_ASKING_GIT.bytes) return files;
  const indexed = await indexedAmong(look, workTree, files);
  const sizes = await look.project.vault.sizesOf([...new Set(indexed.values())], look.env);
  const left: Unread[] = [];
  for (const file of files) {
    if (look.pace.needsPause) await look.pace.pause();
    const id = indexed.get(file);
    // The sizes differ where git converts line ends or runs a filter.
    if (id !== undefined && sizes.get(id) === file.size)
      record(look, file, { held: 'history', id });
    else left.push(file);
  }
  return left;
}

/** Gives each file a copy, precious and small ones first. */
export async function keepFiles(look: Look, files: Unread[]): Promise<void> {
  const { repositories, project, pace } = look;
  const groups = new Map<BytePath | undefined, Unread[]>();
  for (const file of files) {
    const workTree = file.zone === 'git' ? undefined : repositories.workTreeOf(file.path);
    remembered(groups, workTree, () => []).push(file);
  }
  let left: Unread[] = [];
  for (const [workTree, group] of groups) {
    const rest = workTree && (await passOverCommitted(look, workTree, group).catch(() => group));
    left = left.concat(rest || group);
  }
  const rank = new Map(left.map((file) => [file, isPrecious(nameOf(file.path)) ? -1 : file.size]));
  for (const file of left.toSorted((a, b) => rank.get(a)! - rank.get(b)!)) {
    const format = repositories.now(repositories.workTreeOf(file.path) ?? '')?.format ?? 'sha1';
    if (file.zone !== 'git') look.watcher?.watchFile(file.path);
    await keepOne(look, file, async () => {
      const blob = await project.blobs.add(file.path, file.size, format, pace);
      return { held: 'blob', ...blob };
    });
  }
}
