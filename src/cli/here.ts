import { foldersOf, type Folders } from '../folders.ts';
import { projectOf } from '../inspect.ts';
import { Budget } from '../limits.ts';
import { quietly } from '../store/private-files.ts';
import { Disk } from '../world/disk.ts';
import { Facts } from '../world/facts.ts';
import { realWorld } from '../world/real-world.ts';

/** A call may have deleted the folder that the user's shell is in. */
const workingFolder = (): string => quietly(() => process.cwd()) ?? process.env.PWD ?? '/';

/** The user's folders and the project that the command was started in. */
export function here(): { folders: Folders; project: string; disk: Disk; cwd: string } {
  const disk = new Disk(new Facts(realWorld(), new Budget(Infinity)));
  const cwd = workingFolder();
  return { folders: foldersOf(process.env), project: projectOf(disk, { cwd }), disk, cwd };
}
