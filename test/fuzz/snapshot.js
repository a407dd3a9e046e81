import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { inflateRawSync } from 'node:zlib';

const GZIP_START = Buffer.from([0x1f, 0x8b, 0x08]);

/** Every path below the roots, with its bytes, its link target, or null for a folder. */
export function snapshot(roots) {
  const found = Object.assign(new Map(), { linked: new Set() });
  const visit = (path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // A program may copy a system folder that not even its owner can read or empty.
    const needed = stats?.isDirectory() ? 0o700 : 0o400;
    if (stats && (stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
    if (stats?.isDirectory()) {
      found.set(path, null);
      for (const name of readdirSync(path)) visit(`${path}/${name}`);
    } else if (stats) {
      found.set(path, stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path));
      if (stats.nlink > 1) found.linked.add(path);
    }
  };
  roots.forEach(visit);
  return found;
}

export const same = (a, b) => a === b || (Buffer.isBuffer(a) && Buffer.isBuffer(b) && a.equals(b));

export function emptyFolders(roots) {
  for (const root of roots) {
    mkdirSync(root, { recursive: true });
    for (const name of readdirSync(root))
      rmSync(`${root}/${name}`, { recursive: true, force: true });
  }
}

/**
 * Undoes what differs between two snapshots. Rewriting every file would take longer than the
 * program did.
 */
export function restore(saved, current) {
  // A file with a second name is written afresh, or the next program would find the two still
  // joined.
  const stays = (path) => same(saved.get(path), current.get(path)) && !current.linked.has(path);
  for (const path of current.keys())
    if (!stays(path)) rmSync(path, { recursive: true, force: true });
  for (const [path, content] of saved) {
    if (stays(path)) continue;
    if (content === null) mkdirSync(path, { recursive: true });
    else if (typeof content === 'string') symlinkSync(content, path);
    else writeFileSync(path, content);
  }
}

const workIn = (text) => text.match(/(?<=^[#x] |\0[#x] )work .*/gm) ?? [];

/**
 * Other bytes may follow the compressed ones, which gunzip would reject. Its header ends with the
 * file's name.
 */
function unzipped(bytes) {
  try {
    return workOf(inflateRawSync(bytes.subarray(bytes.indexOf(0, 10) + 1)));
  } catch {
    return [];
  }
}

/** The lines of work in some bytes, even in compressed files among them. */
export function workOf(bytes) {
  const found = [...workIn(bytes.toString())];
  for (let at = bytes.indexOf(GZIP_START); at >= 0; at = bytes.indexOf(GZIP_START, at + 1))
    found.push(...unzipped(bytes.subarray(at)));
  return found;
}

/**
 * The lines of work that git can bring back, from a ref or a stash, or else from the index. The
 * reflog does not count.
 */
export function workInGit(project, env, fromIndex = false) {
  const script = `git rev-list --objects --no-object-names ${fromIndex ? '--indexed-objects' : '--all $(git rev-list -g refs/stash --)'} | git cat-file --batch`;
  return workOf(spawnSync('sh', ['-c', script], { cwd: project, env }).stdout ?? Buffer.alloc(0));
}
