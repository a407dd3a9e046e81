import { existsSync, lstatSync, readlinkSync, statSync, type Stats } from 'node:fs';
import type { Environment } from '../../folders.ts';
import { crypto, quietly } from '../../store/private-files.ts';
import { ancestry, below, nameOf, parentOf } from '../../world/paths.ts';
import { asFile } from '../entries.ts';
import { onDisk, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import type { Item, StoredFile } from '../records.ts';
import { blobHash, digestOf, formatOf } from '../store/blobs.ts';
import { Repositories } from '../survey/repositories.ts';

export const statOf = (path: BytePath): Stats | undefined => quietly(() => lstatSync(onDisk(path)));

/** Whether no link lies on the way to a path. What lies behind one is not what we recorded. */
export const isDirect = (path: BytePath): boolean =>
  ancestry(parentOf(path)).every((folder) => statOf(folder)?.isDirectory());

/**
 * The file in the store that holds a version as it is. One that lies inside git's objects has none.
 */
export function sourceOf(file: StoredFile, project: Project): string | undefined {
  if (file.checkpoint) return file.checkpoint;
  if (file.held === 'object') return project.vault.pathOf(file.id!);
  return file.held === 'blob' ? project.blobs.pathOf(file.id!) : undefined;
}

/** Whether a file has exactly this version's bytes. Git checks its own objects. */
export async function hasContent(path: string | Buffer, file: StoredFile): Promise<boolean> {
  const { id, size, held, checkpoint } = file;
  if (quietly(() => statSync(path).size) !== size) return false;
  if (held === 'object' || (id === undefined && !checkpoint)) return true;
  const hash = checkpoint ? crypto().createHash('sha256') : blobHash(size, formatOf(id!));
  const digest = await digestOf(path, hash).catch(() => undefined);
  return digest === (checkpoint ? nameOf(checkpoint) : id);
}

/** A quick test of the copy, which does not read it. */
export function seemsWhole({ was }: Item, project: Project): boolean {
  if (was.type !== 'file') return !('checkpoint' in was) || existsSync(was.checkpoint!);
  const source = sourceOf(was, project);
  if (source === undefined) return was.held === 'history';
  return statSync(source, { throwIfNoEntry: false })?.size === was.size;
}

async function isFileBack(path: BytePath, file: StoredFile, project: Project): Promise<boolean> {
  const stats = statOf(path);
  if (!stats?.isFile()) return false;
  const entry = asFile(project.state.tree.get(path));
  const isKnown = entry?.changedAt === stats.ctimeMs && entry.id?.length === file.id?.length;
  return isKnown ? entry.id === file.id : hasContent(onDisk(path), file);
}

/** Whether the thing is as it was, so that there is nothing to restore. */
export async function isBack(
  { path, was }: Item,
  project: Project,
  env: Environment,
): Promise<boolean> {
  const ask = async (root: BytePath, args: string[], input?: string[]): Promise<string[]> => {
    const git = new Repositories(project, env).gitAt(root);
    return (await git?.lines(args, input).catch(() => [])) ?? [];
  };
  switch (was.type) {
    case 'file':
      return isFileBack(path, was, project);
    case 'link':
      return quietly(() => readlinkSync(onDisk(path), 'latin1')) === was.target;
    case 'folder':
      return statOf(path)?.isDirectory() === true;
    case 'absent':
      return statOf(path) === undefined;
    case 'history':
      return false;
    case 'staged': {
      const check = ['cat-file', '--batch-check=%(objectname)'];
      return (await ask(was.root, check, [`:0:${below(path, was.root)}`])).includes(was.id);
    }
    case 'stash':
      return (await ask(path, ['rev-list', '--walk-reflogs', 'refs/stash', '--'])).includes(was.id);
    case 'commits': {
      const refs = await ask(path, ['for-each-ref', `--contains=${was.id}`, '--format=%(refname)']);
      return refs.some((ref) => ref !== 'refs/stash');
    }
  }
}
