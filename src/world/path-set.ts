import { resolve } from 'node:path/posix';
import type Picomatch from 'picomatch';
import { lazily } from '../lazily.ts';
import { ancestry, below, isInside } from './paths.ts';

const picomatch = lazily<typeof Picomatch>('picomatch');
const MAY_BE_GLOB = /[*?[{(]/;

/** A path, or with `glob` the paths below it that match. */
export interface PathEntry {
  base: string;
  glob?: string;
}

/** A path from a settings file, which may start with `~` or be relative to the project. */
export const absolutePath = (spelled: string, project: string, home: string): string =>
  resolve(
    project,
    spelled.replace(/^~(?=\/|$)/, () => home),
  );

/** Reads a path from the configuration. A name such as `[id]` counts as it stands too. */
export function entriesOf(spelled: string, project: string, home: string): PathEntry[] {
  const absolute = (path: string): string => absolutePath(path, project, home);
  const plain = { base: absolute(spelled) };
  if (!MAY_BE_GLOB.test(spelled)) return [plain];
  const { base, glob } = picomatch().scan(spelled.replace(/\/+$/, ''));
  return glob ? [plain, { base: absolute(base), glob }] : [plain];
}

/** Some paths and patterns, each of which stands for all that lies below it too. */
export class PathSet {
  readonly plain: string[];
  readonly patterns: { base: string; matches(path: string): boolean }[];

  constructor(readonly entries: PathEntry[]) {
    this.plain = entries.filter(({ glob }) => !glob).map(({ base }) => base);
    this.patterns = entries.flatMap(({ base, glob }) => {
      if (!glob) return [];
      const test = picomatch()(glob, { dot: true, windows: false });
      return {
        base,
        matches: (path) => path !== base && isInside(path, base) && test(below(path, base)),
      };
    });
  }

  has = (path: string): boolean =>
    this.plain.includes(path) || this.patterns.some(({ matches }) => matches(path));

  /** The members that are this path or hold it. */
  holdersOf(path: string): string[] {
    return this.entries.length === 0 ? [] : ancestry(path).filter(this.has);
  }
}
