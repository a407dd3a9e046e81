import { ancestry, nameOf, parentOf } from './paths.ts';
import type { Stat, World } from './world.ts';

/** A file's text, or a symlink. A path that ends in a slash is an empty folder. */
export type MemoryFiles = Record<string, string | { link: string }>;

/**
 * A world with no disk and no git behind it, so every file that is not regenerable counts as
 * unsaved.
 */
export function memoryWorld(files: MemoryFiles): World {
  const stats = new Map<string, Stat>();
  for (const [path, value] of Object.entries(files)) {
    for (const folder of ancestry(parentOf(path)))
      stats.set(folder, { type: 'directory', size: 0, bornAt: 0 });
    if (!path.endsWith('/'))
      stats.set(
        path,
        typeof value === 'string'
          ? { type: 'file', size: Buffer.byteLength(value), bornAt: 0 }
          : { type: 'link', size: 0, bornAt: 0 },
      );
  }
  return {
    stat: (path) => stats.get(path),
    list: (folder) =>
      [...stats]
        .filter(([path]) => path !== '/' && parentOf(path) === folder)
        .map(([path, { type }]) => ({ name: nameOf(path), type })),
    readLink: (path) => (files[path] as { link: string }).link,
    read: (path) => files[path] as string,
    git: () => undefined,
  };
}
