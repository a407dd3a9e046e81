import { normalize } from 'node:path/posix';
import { HOLE } from '../holes.ts';
import type { Disk } from '../world/disk.ts';
import { ancestry, childOf } from '../world/paths.ts';

type Held = { path: string; origin?: string } | undefined;

/**
 * A process holds its folder itself, not the way to it. A link that is changed later does not move
 * the process.
 */
export class WorkingFolder {
  static readonly UNKNOWN = new WorkingFolder(HOLE.unknown);
  private found: Held;

  constructor(
    /** As the shell spells it in `$PWD`. */
    readonly spelled: string,
    /**
     * The disk as it was on entering. It is searched only on demand, since most commands name no
     * file.
     */
    private unsearched?: Disk,
  ) {}

  /** The folder that was entered, if we can find it. */
  get held(): Held {
    const place = this.spelled.startsWith('/') ? this.unsearched?.resolve(this.spelled) : undefined;
    this.unsearched = undefined;
    if (place?.node?.type === 'directory')
      this.found = { path: place.path, origin: place.node.origin };
    return this.found;
  }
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
  if (up === undefined || ancestry(held!.path).some((path) => disk.movedFolders.has(path)))
    return childOf(here, relative);
  return childOf(normalize(childOf(held!.path, up)), relative.slice(up.length));
}
