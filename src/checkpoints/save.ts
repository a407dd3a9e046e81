import { lstatSync, readlinkSync } from 'node:fs';
import type { Environment } from '../folders.ts';
import { formatSize } from '../policy/message.ts';
import type { Loss } from '../world/loss.ts';
import { gitLines, runGit } from './run-git.ts';
import { CHECKPOINT_LIMITS, type CheckpointStore, type Saved } from './store.ts';

export const bytesOf = (losses: Loss[]): number =>
  losses.reduce((sum, loss) => sum + (loss.size ?? 0), 0);

export function saveFile(store: CheckpointStore, path: string): Saved[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return [{ type: 'link', path, target: readlinkSync(path) }];
  // Node cannot spell a name that is not UTF-8, so such a file only seems to be gone.
  if (!stats && path.includes('\uFFFD')) throw new Error(`the name of ${path} is not UTF-8`);
  return stats?.isFile()
    ? [{ type: 'file', path, mode: stats.mode & 0o7777, blob: store.addFile(path) }]
    : [];
}

/** The objects that only this commit reaches, once all the refs in `losses` are gone. */
function packOf(root: string, object: string, losses: Loss[], env: Environment): Buffer {
  const doomed = new Set(['refs/stash', ...losses.map((loss) => loss.git?.ref)]);
  const refs = gitLines(root, env, [
    'for-each-ref',
    `--no-contains=${object}`,
    '--format=%(refname) %(objectname)',
  ]).map((line) => line.split(' '));
  const staying = refs.filter(([name]) => !doomed.has(name)).map(([, id]) => `^${id}\n`);
  return runGit(
    root,
    env,
    ['pack-objects', '--revs', '--stdout', '--quiet'],
    `${object}\n${staying.join('')}`,
  );
}

/** Copies the work into the store. Throws, with the cause, if any of it cannot be kept. */
export function saveLosses(store: CheckpointStore, losses: Loss[], env: Environment): Saved[] {
  if (losses.length > CHECKPOINT_LIMITS.files || losses.some((loss) => loss.partial))
    throw new Error(`it is more than ${CHECKPOINT_LIMITS.files} files`);
  if (bytesOf(losses) > CHECKPOINT_LIMITS.bytes)
    throw new Error(`it is larger than ${formatSize(CHECKPOINT_LIMITS.bytes)}`);
  return losses.flatMap(({ kind, path, git }): Saved[] => {
    if (!git) return saveFile(store, path);
    const { root, object, ref, mode = '', label = '' } = git;
    if (kind === 'staged')
      return [
        {
          type: 'staged',
          path,
          root,
          mode,
          object,
          blob: store.addBytes(runGit(root, env, ['cat-file', 'blob', object])),
        },
      ];
    return [
      {
        type: kind === 'stash' ? 'stash' : 'commits',
        path: root,
        object,
        ref,
        label,
        blob: store.addBytes(packOf(root, object, losses, env)),
      },
    ];
  });
}
