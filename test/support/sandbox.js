import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
export const SANDBOX_HOME = '/home/dev';

/**
 * Runs a script, named from the checkout's root, where it can write only to throwaway memory, and
 * reach nothing but its own loopback.
 * If the sandbox cannot start, this fails: there is no way round it.
 */
export function runSealed(script, args, { bwrap = [], input = '' } = {}) {
  const node = realpathSync(process.execPath);
  const options = [
    '--unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --die-with-parent --new-session --chdir /',
    `--ro-bind / / --dev /dev --proc /proc --tmpfs /run --tmpfs /tmp --tmpfs /home --dir ${SANDBOX_HOME}`,
    `--clearenv --setenv HOME ${SANDBOX_HOME} --setenv PATH /run/node/bin:/usr/bin:/bin --setenv LOOKFIRST_SEALED 1`,
  ].flatMap((line) => line.split(' '));
  // The checkout and Node may lie in /home or /tmp, which are emptied inside, so they get places of
  // their own.
  const mounts = [
    '--ro-bind',
    ROOT,
    '/run/lookfirst',
    '--ro-bind',
    dirname(dirname(node)),
    '/run/node',
  ];
  const command = [
    `/run/node/bin/${basename(node)}`,
    '--max-semi-space-size=1',
    `/run/lookfirst/${script}`,
    ...args,
  ];
  const result = spawnSync('bwrap', [...options, ...mounts, ...bwrap, ...command], {
    input,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  if (result.error)
    throw new Error(`the sandbox could not start; it needs bubblewrap: ${result.error.message}`);
  return result.status ?? 1;
}

/**
 * For scripts that run generated commands: the variable alone is not proof, so the walls are
 * checked too.
 */
export function assertSealed() {
  const mounts = spawnSync('cat', ['/proc/self/mounts'], { encoding: 'utf8' }).stdout ?? '';
  const lastMount = (path) =>
    mounts
      .split('\n')
      .map((line) => line.split(' '))
      .findLast(([, at]) => at === path) ?? [];
  const sealed =
    process.env.LOOKFIRST_SEALED === '1' &&
    lastMount('/')[3]?.startsWith('ro') &&
    lastMount('/home')[2] === 'tmpfs' &&
    lastMount('/tmp')[2] === 'tmpfs';
  if (!sealed)
    throw new Error('this script runs destructive commands, and only inside the sandbox');
}
