import { foldersOf, type Folders } from '../folders.ts';
import { projectOf } from '../inspect.ts';
import { Budget } from '../limits.ts';
import { Disk } from '../world/disk.ts';
import { Facts } from '../world/facts.ts';
import { realWorld } from '../world/real-world.ts';

/** The user's folders and the project that the command was started in. */
export function here(): { folders: Folders; project: string; disk: Disk } {
  const disk = new Disk(new Facts(realWorld(), new Budget(Infinity)));
  return {
    folders: foldersOf(process.env),
    project: projectOf(disk, { cwd: process.cwd() }),
    disk,
  };
}
