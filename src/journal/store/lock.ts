import { lstatSync, lutimesSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { quietly } from '../../store/private-files.ts';

const RETRY_MILLISECONDS = 5;
const HEARTBEAT_MILLISECONDS = 1000;
const ABANDONED_MILLISECONDS = 8000;

let ownNamespace: string | undefined;

/** A process id means nothing in another sandbox. */
const namespace = (): string =>
  (ownNamespace ??= quietly(() => readlinkSync('/proc/self/ns/pid')) ?? '');

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function isAbandoned(path: string): boolean {
  const [pid, holderNamespace] = readlinkSync(path).split(' ');
  if (holderNamespace === namespace() && !isRunning(Number(pid))) return true;
  return Date.now() - lstatSync(path).mtimeMs > ABANDONED_MILLISECONDS;
}

/** The lock is a symlink, which is made with its content in one step, even on a full disk. */
function tryToTake(path: string, holder: string): boolean {
  try {
    symlinkSync(holder, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    quietly(() => isAbandoned(path) && unlinkSync(path));
    return false;
  }
}

/** Runs `action` while no other process holds the lock. One that dies with it is not waited for. */
export async function withLock<Result>(
  path: string,
  patience: number,
  action: () => Promise<Result>,
): Promise<Result> {
  const holder = `${process.pid} ${namespace()}`;
  const deadline = Date.now() + patience;
  while (!tryToTake(path, holder)) {
    if (Date.now() > deadline) throw new Error('another lookfirst process is still saving');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
  const beat = (): void => quietly(() => lutimesSync(path, new Date(), new Date()));
  const heartbeat = setInterval(beat, HEARTBEAT_MILLISECONDS);
  try {
    return await action();
  } finally {
    clearInterval(heartbeat);
    quietly(() => readlinkSync(path) === holder && unlinkSync(path));
  }
}
