import { spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const TAR_BLOCK = 512;

/** Every path below the roots, with its bytes, its link target, or null for a folder. */
export function snapshot(roots) {
  const found = Object.assign(new Map(), { linked: new Set() });
  const visit = (path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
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
    for (const name of readdirSync(root)) rmSync(`${root}/${name}`, { recursive: true, force: true });
  }
}

/** Undoes what differs between two snapshots. Rewriting every file would take longer than the program did. */
export function restore(saved, current) {
  // A file with a second name is written afresh, or the next program would find the two still joined.
  const stays = (path) => same(saved.get(path), current.get(path)) && !current.linked.has(path);
  for (const path of current.keys()) if (!stays(path)) rmSync(path, { recursive: true, force: true });
  for (const [path, content] of saved) {
    if (stays(path)) continue;
    if (content === null) mkdirSync(path, { recursive: true });
    else if (typeof content === 'string') symlinkSync(content, path);
    else writeFileSync(path, content);
  }
}

const workIn = (text) => text.match(/(?<=^[#x] |\0[#x] )work .*/gm) ?? [];

function unzipped(bytes) {
  try {
    return workOf(gunzipSync(bytes));
  } catch {
    return [];
  }
}

/** The lines of work in some file's bytes, even if it was compressed, packed with tar, or both. */
export function workOf(bytes) {
  const found = [...workIn(bytes.toString())];
  for (let at = 0; at < bytes.length; at += TAR_BLOCK)
    if (bytes[at] === 0x1f && bytes[at + 1] === 0x8b) found.push(...unzipped(bytes.subarray(at)));
  return found;
}

/** The lines of work that git can bring back, from a ref or a stash, or else from the index. The reflog does not count. */
export function workInGit(project, env, fromIndex = false) {
  const script = `git rev-list --objects --no-object-names ${fromIndex ? '--indexed-objects' : '--all $(git rev-list -g refs/stash --)'} | git cat-file --batch`;
  return workIn(spawnSync('sh', ['-c', script], { cwd: project, env, encoding: 'utf8' }).stdout ?? '');
}
