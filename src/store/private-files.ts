import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { lazily } from '../lazily.ts';
import { parentOf } from '../world/paths.ts';

export const crypto = lazily<typeof import('node:crypto')>('node:crypto');

export const sha256 = (data: string | Buffer): string =>
  crypto().createHash('sha256').update(data).digest('hex');

export const PRIVATE_FILE = 0o600;
export const DAY = 86_400_000;

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** A name beside `path`. It is short, since the path's own may be as long as a name can be. */
export const temporaryName = (path: string): string =>
  `${parentOf(path)}/.lookfirst-${process.pid}-${Math.random().toString(36).slice(2)}.partial`;

/**
 * Has `make` build a file beside `path`, then puts it in place in one step, so no one ever sees
 * half of it.
 */
export function replaceFile(path: string, make: (temporary: string) => void): void {
  const temporary = temporaryName(path);
  try {
    make(temporary);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

export function writePrivate(path: string, data: string | Buffer, mode = PRIVATE_FILE): void {
  makePrivateFolder(parentOf(path));
  replaceFile(path, (temporary) => writeFileSync(temporary, data, { mode }));
}

/** The names in a folder that may not exist yet. */
export const namesIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];

export function removeOlderThan(folder: string, milliseconds: number): void {
  for (const name of namesIn(folder)) {
    const changedAt = statSync(`${folder}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changedAt > milliseconds) rmSync(`${folder}/${name}`, { force: true });
  }
}

/** For records whose failure must never change a verdict. */
export function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
