import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import type { Environment } from '../folders.ts';
import { lazily } from '../lazily.ts';
import { LimitError, LIMITS } from '../limits.ts';
import { nameOf } from './paths.ts';
import { spawnGit, spawnTool } from './spawn.ts';
import type { EntryType, World } from './world.ts';

const ABSENT = new Set([
  'ENOENT',
  'ENOTDIR',
  'EACCES',
  'EPERM',
  'ENAMETOOLONG',
  'ELOOP',
  'ERR_INVALID_ARG_VALUE',
]);

/**
 * What the user cannot reach, the command cannot either. Any other failure is an error and stops
 * the call.
 */
function unlessAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (ABSENT.has((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

function readStart(path: string, bytes: number): string {
  const buffer = Buffer.alloc(bytes);
  const file = openSync(path, 'r');
  try {
    return buffer.toString('utf8', 0, readSync(file, buffer));
  } finally {
    closeSync(file);
  }
}

const crypto = lazily<typeof import('node:crypto')>('node:crypto');
const MAX_HASHED_BYTES = 2 ** 28;

function digestOf(path: string): string | undefined {
  if (lstatSync(path).size > MAX_HASHED_BYTES) return undefined;
  return crypto().createHash('sha256').update(readFileSync(path)).digest('hex');
}

function typeOf(entry: Stats | Dirent): EntryType {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  if (entry.isSymbolicLink()) return 'link';
  return entry.isBlockDevice() ? 'device' : 'other';
}

/** This machine's disk and git, seen with the given environment. */
export function realWorld(env: Environment = process.env): World {
  return {
    stat(path) {
      const stats = unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
      if (!stats) return undefined;
      const type = typeOf(stats);
      const name =
        process.platform === 'darwin' && type !== 'link'
          ? unlessAbsent(() => nameOf(realpathSync.native(path)))
          : undefined;
      // A file cannot have changed before it was born; if it seems to have, it was copied or
      // unpacked with its dates.
      return { type, size: stats.size, bornAt: Math.min(stats.birthtimeMs, stats.mtimeMs), name };
    },
    list: (path) =>
      (unlessAbsent(() => readdirSync(path, { withFileTypes: true })) ?? []).map((entry) => ({
        name: entry.name,
        type: typeOf(entry),
      })),
    readLink: (path) => unlessAbsent(() => readlinkSync(path)) ?? '',
    read: (path, bytes) =>
      unlessAbsent(() =>
        bytes === undefined ? readFileSync(path, 'utf8') : readStart(path, bytes),
      ),
    listArchive(path, format) {
      const result = spawnTool(
        format === 'tar' ? 'tar' : 'unzip',
        [format === 'tar' ? '-tf' : '-Z1', path],
        { timeout: LIMITS.gitTime.max },
        env,
      );
      return result.status === 0 ? result.stdout.toString().split('\n').filter(Boolean) : undefined;
    },
    sha256: (path) => unlessAbsent(() => digestOf(path)),
    git(query) {
      const result = spawnGit(query, env);
      if ((result.error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT')
        throw new LimitError('gitTime');
      return result.status === 0 ? result.stdout.toString() : undefined;
    },
  };
}
