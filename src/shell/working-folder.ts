import { normalize } from 'node:path/posix';
import { HOLE } from '../holes.ts';
import type { Disk } from '../world/disk.ts';
import { ancestry, childOf } from '../world/paths.ts';

/** A process holds its folder itself, not the way to it. A link that is changed later does not move the process. */
export interface WorkingFolder {
  /** As the shell spells it in `$PWD`. */
  spelled: string;
  /** The folder that was entered, if we could find it. */
  held?: { path: string; origin?: string };
}

export const UNKNOWN_FOLDER: WorkingFolder = { spelled: HOLE.unknown };

export function enterFolder(disk: Disk, spelled: string): WorkingFolder {
  const { path, node } = spelled.startsWith('/') ? disk.resolve(spelled) : { path: spelled, node: undefined };
  return { spelled, held: node?.type === 'directory' ? { path, origin: node.origin } : undefined };
}

/** Where the folder is by now. That is unknown once it has been moved, removed or replaced. */
export function whereNow({ spelled, held }: WorkingFolder, disk: Disk): string {
  if (!held) return spelled;
  const node = disk.at(held.path);
  return node?.type === 'directory' && node.origin === held.origin ? held.path : HOLE.unknown;
}

/** The absolute form of a relative path. */
export function pathFrom(folder: WorkingFolder, relative: string, disk: Disk): string {
  const here = whereNow(folder, disk);
  const { held } = folder;
  // The way up from a removed folder still works.
  const up = held && here !== held.path ? /^(?:\.\.(?:\/+|$))+/.exec(relative)?.[0] : undefined;
  if (up === undefined || ancestry(held!.path).some((path) => disk.movedFolders.has(path))) return childOf(here, relative);
  return childOf(normalize(childOf(held!.path, up)), relative.slice(up.length));
}
