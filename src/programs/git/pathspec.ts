import { resolve } from 'node:path/posix';
import { fillHoles, isKnown } from '../../holes.ts';
import { ancestry, below, isInside } from '../../world/paths.ts';
import { escapePattern, Pattern } from '../../world/pattern.ts';
import type { Git } from './context.ts';

export interface Selection {
  (path: string): boolean;
  /** A path within the repository outside which nothing is selected. */
  scope?: string;
}

export const EVERYTHING: Selection = () => true;

function selection(
  git: Git,
  spec: string,
): { excludes: boolean; selects: Selection; within?: string } {
  const [, long = '', short = '', path = spec] =
    /^:(?:\(([^)]*)\)|([/!^]*):?)(.*)$/s.exec(spec) ?? [];
  const magic = long.split(',');
  const excludes = magic.includes('exclude') || /[!^]/.test(short);
  // An unknown pathspec may be anything, and an unknown exclusion nothing.
  if (!isKnown(path.slice(0, 1)) || (excludes && !isKnown(path)))
    return { excludes, selects: () => !excludes };
  const base = magic.includes('top') || short.includes('/') ? git.root! : git.cwd;
  const absolute =
    path.startsWith('/') && isKnown(path)
      ? git.call.files.locate(path, false).path
      : resolve(base, path);
  if (
    magic.includes('literal') ||
    (!/[*?[]/.test(path) && isKnown(path) && !magic.includes('icase'))
  )
    return { excludes, selects: (each) => isInside(each, absolute), within: absolute };
  // In a pathspec, `*` also matches slashes.
  const source = fillHoles(
    resolve(escapePattern(base), path.replace(/\(/g, '\\(').replace(/\*\*\//g, '*')),
    () => '*',
  );
  const patterns = [source, `${source}/*`].map(
    (each) => new Pattern(each, git.call.analysis.budget, magic.includes('icase')),
  );
  return {
    excludes,
    selects: (each) => each === absolute || patterns.some((pattern) => pattern.matches(each)),
  };
}

/** The paths that git's pathspecs select. With only exclusions, that is all but those. */
export function pathspec(git: Git, specs: string[]): Selection {
  const parts = specs.map((spec) => selection(git, spec));
  const [included, excluded] = [
    parts.filter((part) => !part.excludes),
    parts.filter((part) => part.excludes),
  ];
  const selects: Selection = (path) =>
    (included.length === 0 || included.some((part) => part.selects(path))) &&
    !excluded.some((part) => part.selects(path));
  const common = included.every((part) => part.within)
    ? ancestry(included[0]?.within ?? '/').find((folder) =>
        included.every((part) => isInside(part.within!, folder)),
      )
    : undefined;
  return Object.assign(selects, {
    scope: common && isInside(common, git.root!) ? below(common, git.root!) : '',
  });
}
