import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  type Stats,
} from 'node:fs';
import type { Environment } from '../folders.ts';
import { quietly, replaceFile } from '../store/private-files.ts';
import { ancestry, below, parentOf } from '../world/paths.ts';
import { gitLines, runGit } from './run-git.ts';
import { saveFile } from './save.ts';
import { hashFile, type Checkpoint, type CheckpointStore, type Saved } from './store.ts';

const statOf = (path: string): Stats | undefined => quietly(() => lstatSync(path));

/** The mode and id that the index holds for a file. */
function indexed({ root, path }: Saved & { type: 'staged' }, env: Environment): string[] {
  return (
    gitLines(root, env, ['ls-files', '--stage', '--', `:(literal)${below(path, root)}`])[0]
      ?.split(' ')
      .slice(0, 2) ?? []
  );
}

/** Whether what was saved is really gone or changed. A call that was asked about may never have run. */
export function isGone(entry: Saved, env: Environment): boolean {
  return !quietly(() => {
    switch (entry.type) {
      case 'link':
        return readlinkSync(entry.path) === entry.target;
      case 'file': {
        const stats = lstatSync(entry.path);
        return (
          stats.isFile() &&
          stats.size === entry.blob.size &&
          hashFile(entry.path) === entry.blob.hash
        );
      }
      case 'staged':
        return indexed(entry, env)[1] === entry.object;
      case 'stash':
        return gitLines(entry.path, env, [
          'rev-list',
          '--walk-reflogs',
          'refs/stash',
          '--',
        ]).includes(entry.object);
      case 'commits':
        return gitLines(entry.path, env, [
          'for-each-ref',
          `--contains=${entry.object}`,
          '--format=%(refname)',
        ]).some((ref) => ref !== 'refs/stash');
    }
  });
}

/** Why a path cannot be written back. Saved paths are real, so any link on the way has appeared since. */
function obstacleTo({ path, type }: Saved): string | undefined {
  const isFile = type === 'file' || type === 'link';
  const blocking = ancestry(isFile || type === 'staged' ? parentOf(path) : path).findLast(
    (folder) => statOf(folder)?.isDirectory() === false,
  );
  if (blocking)
    return `${blocking} is now a ${statOf(blocking)!.isSymbolicLink() ? 'symlink' : 'file'}`;
  return isFile && statOf(path)?.isDirectory() ? 'a folder is in its place' : undefined;
}

/** Gives a note when the work comes back under another name. */
function restoreEntry(entry: Saved, store: CheckpointStore, env: Environment): string | undefined {
  if (entry.type === 'file' || entry.type === 'link') {
    mkdirSync(parentOf(entry.path), { recursive: true });
    // A rename replaces a link that stands at the path, where a write would follow it.
    replaceFile(entry.path, (temporary) => {
      if (entry.type === 'link') return symlinkSync(entry.target, temporary);
      copyFileSync(
        store.pathOf(entry.blob),
        temporary,
        constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE,
      );
      return chmodSync(temporary, entry.mode);
    });
    return undefined;
  }
  const bytes = readFileSync(store.pathOf(entry.blob));
  if (entry.type === 'staged') {
    runGit(entry.root, env, ['hash-object', '-w', '--no-filters', '--stdin'], bytes);
    runGit(entry.root, env, [
      'update-index',
      '--add',
      '--replace',
      '--cacheinfo',
      entry.mode,
      entry.object,
      below(entry.path, entry.root),
    ]);
    return undefined;
  }
  const git = (...args: string[]): string[] => gitLines(entry.path, env, args);
  runGit(entry.path, env, ['unpack-objects', '-q'], bytes);
  if (entry.type === 'stash')
    return void git(
      'update-ref',
      '--create-reflog',
      '-m',
      entry.label || 'restored',
      'refs/stash',
      entry.object,
    );
  // A branch that has moved on is left where it is.
  const free = entry.ref !== undefined && git('for-each-ref', entry.ref).length === 0;
  const ref = free ? entry.ref! : `refs/heads/recovered-${entry.object.slice(0, 8)}`;
  git('update-ref', ref, entry.object);
  return free ? undefined : `on the new branch ${ref.slice('refs/heads/'.length)}`;
}

function saveCurrent(entry: Saved, store: CheckpointStore, env: Environment): Saved[] {
  if (entry.type === 'file' || entry.type === 'link') return saveFile(store, entry.path);
  const [mode, object] = (entry.type === 'staged' && quietly(() => indexed(entry, env))) || [];
  return entry.type === 'staged' && mode && object
    ? [
        {
          ...entry,
          mode,
          object,
          blob: store.addBytes(runGit(entry.root, env, ['cat-file', 'blob', object])),
        },
      ]
    : [];
}

export interface Restoration {
  results: { entry: Saved; note?: string; failure?: string }[];
  /** The checkpoint of what the restored work replaced. */
  replaced?: Checkpoint;
}

export function restore(
  checkpoint: Checkpoint,
  entries: Saved[],
  store: CheckpointStore,
  env: Environment,
): Restoration {
  const current = entries
    .filter((entry) => !obstacleTo(entry))
    .flatMap((entry) => saveCurrent(entry, store, env));
  const replaced =
    current.length > 0
      ? store.add({
          project: checkpoint.project,
          action: `lookfirst undo ${checkpoint.id}`,
          entries: current,
          spent: true,
        })
      : undefined;
  // Files go first, as they may hold a whole repository. Stashes go oldest first, so that they stack up as they were.
  const ordered = [
    ...entries.filter((entry) => !('object' in entry)),
    ...entries.filter((entry) => 'object' in entry).toReversed(),
  ];
  const results = ordered.map((entry) => {
    try {
      const failure = obstacleTo(entry);
      return failure ? { entry, failure } : { entry, note: restoreEntry(entry, store, env) };
    } catch (error) {
      return { entry, failure: (error as Error).message };
    }
  });
  return { results, replaced };
}
