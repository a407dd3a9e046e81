import { closeSync, openSync, readFileSync, rmSync, statSync } from 'node:fs';
import type { Environment, Folders } from '../folders.ts';
import { lazily } from '../lazily.ts';
import { makePrivateFolder, PRIVATE_FILE, quietly } from '../store/private-files.ts';

const childProcess = lazily<typeof import('node:child_process')>('node:child_process');
const STARTING_TIME = 2000;

/**
 * Holds `pid port knock answer`. The launcher says the knock, and trusts the process only if it
 * gives the answer.
 */
export const addressPath = (folders: Folders): string => `${folders.state}/resident`;

export const readAddress = (folders: Folders): string | undefined =>
  quietly(() => readFileSync(addressPath(folders), 'utf8'));

/** The process ends by itself as soon as its address is gone. */
export const stopResident = (folders: Folders): void =>
  rmSync(addressPath(folders), { force: true });

export function residentPid(folders: Folders): number | undefined {
  const pid = Number(readAddress(folders)?.split(' ')[0]);
  return pid > 0 && quietly(() => process.kill(pid, 0)) ? pid : undefined;
}

export const startingPath = (folders: Folders): string => `${addressPath(folders)}.starting`;

/**
 * Starts the process, unless another hook has just done so. It gets no pipes, no project folder and
 * none of the caller's secrets.
 */
export function startResident(folders: Folders, env: Environment, executable: string): void {
  quietly(() => {
    const marker = startingPath(folders);
    makePrivateFolder(folders.state);
    if (
      Date.now() - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) >
      STARTING_TIME
    )
      rmSync(marker, { force: true });
    closeSync(openSync(marker, 'wx', PRIVATE_FILE));
    childProcess()
      .spawn(process.execPath, ['--max-semi-space-size=4', executable, 'resident'], {
        detached: true,
        stdio: 'ignore',
        cwd: '/',
        env: { HOME: folders.home, XDG_STATE_HOME: env.XDG_STATE_HOME },
      })
      .on('error', () => {})
      .unref();
  });
}
