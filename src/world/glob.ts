import { within } from '../limits.ts';
import type { Disk, Node } from './disk.ts';
import { childOf } from './paths.ts';
import { Pattern, unescapePattern } from './pattern.ts';

export interface GlobOptions {
  dotglob?: boolean;
  globstar?: boolean;
  nocaseglob?: boolean;
}

/** The paths that a shell pattern matches, spelled as the shell would spell them. */
export function glob(disk: Disk, cwd: string, pattern: string, options: GlobOptions): string[] {
  const nodeAt = (path: string, follow: boolean): Node | undefined => {
    const place = disk.resolve(path.startsWith('/') ? path : childOf(cwd, path), follow);
    return place.unreachable ? undefined : place.node;
  };
  const visible = (name: string): boolean => name[0] !== '.' || options.dotglob === true;
  const descend = (prefix: string, folder: Node, withFiles: boolean): string[] =>
    disk.entries(folder).flatMap(([name, node]) => {
      if (!visible(name)) return [];
      if (node.type !== 'directory') return withFiles ? [prefix + name] : [];
      return [withFiles ? prefix + name : `${prefix}${name}/`].concat(
        descend(`${prefix}${name}/`, node, withFiles),
      );
    });

  const segments = pattern.split(/\\?\//);
  let prefixes = [''];
  segments.forEach((segment, index) => {
    const last = index === segments.length - 1;
    const slash = last ? '' : '/';
    const matcher = new Pattern(segment, disk.facts.budget, options.nocaseglob);
    prefixes = prefixes.flatMap((prefix) => {
      if (matcher.isLiteral) {
        const path = prefix + unescapePattern(segment);
        return !last || nodeAt(path, false) ? [path + slash] : [];
      }
      const folder = nodeAt(prefix, true);
      if (folder?.type !== 'directory') return [];
      if (segment === '**' && options.globstar)
        return [prefix].concat(descend(prefix, folder, last));
      const names = disk
        .entries(folder)
        .filter(
          ([name, node]) =>
            (last || node.type !== 'file') &&
            (visible(name) || matcher.admitsDot) &&
            matcher.matches(name),
        );
      return names.map(([name]) => prefix + name + slash);
    });
    within('fields', prefixes.length);
  });
  return prefixes.filter(Boolean).toSorted();
}
