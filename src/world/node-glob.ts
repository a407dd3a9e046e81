import type FastGlob from 'fast-glob';
import { lazily } from '../lazily.ts';
import type { Disk, Node } from './disk.ts';

const fastGlob = lazily<typeof FastGlob>('fast-glob');
const never = (): boolean => false;

const describe = ({ type }: Node, name = ''): object => ({
  name,
  isFile: () => type === 'file',
  isDirectory: () => type === 'directory',
  isSymbolicLink: () => type === 'link',
  isBlockDevice: never,
  isCharacterDevice: never,
  isFIFO: never,
  isSocket: never,
});

/**
 * Globs in the dialect of JavaScript tools (workspaces, rimraf, the glob package), matched against
 * the disk as it would be.
 */
export function nodeGlob(
  disk: Disk,
  cwd: string,
  patterns: string[],
  ignore: string[] = [],
): string[] {
  const find = (path: string, follow: boolean): Node => {
    const { node } = disk.resolve(path, follow);
    if (!node) throw Object.assign(new Error(`${path} is missing`), { code: 'ENOENT' });
    return node;
  };
  const fs = {
    readdirSync: (path: string) =>
      disk.entries(find(path, true)).map(([name, node]) => describe(node, name)),
    lstatSync: (path: string) => describe(find(path, false)),
    statSync: (path: string) => describe(find(path, true)),
  };
  return fastGlob().sync(patterns, {
    cwd,
    ignore,
    onlyFiles: false,
    followSymbolicLinks: false,
    fs: fs as never,
  });
}
