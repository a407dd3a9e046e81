import type { SpawnSyncOptions, SpawnSyncReturns } from 'node:child_process';
import type { Environment } from '../folders.ts';
import { lazily } from '../lazily.ts';
import type { GitQuery } from './world.ts';

/** Each of these would let a repository's config start a program, or reach the network. */
const INERT: GitQuery['config'] = [
  ['core.fsmonitor', ''],
  ['core.hooksPath', '/dev/null'],
  ['core.alternateRefsCommand', ''],
  ['log.showSignature', 'false'],
  ['protocol.allow', 'never'],
  ['status.submoduleSummary', 'false'],
  ['gc.auto', '0'],
];

const KEPT_VARIABLES = [
  'HOME',
  'XDG_CONFIG_HOME',
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_NOSYSTEM',
  'DEVELOPER_DIR',
];

export const childProcess = lazily<typeof import('node:child_process')>('node:child_process');

/** One of the system's own tools gets none of the caller's settings. */
function toolEnvironment(env: Environment): Environment {
  // A relative entry would find a program that the repository itself holds.
  const folders = `${env.PATH ?? ''}:/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin`
    .split(':')
    .filter((folder) => folder.startsWith('/'));
  return { PATH: folders.join(':'), LC_ALL: 'C.UTF-8' };
}

export function spawnTool(
  name: string,
  args: string[],
  options: SpawnSyncOptions,
  env: Environment,
): SpawnSyncReturns<Buffer> {
  return childProcess().spawnSync(name, args, {
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 27,
    env: toolEnvironment(env),
    ...options,
    encoding: 'buffer',
  });
}

/** The arguments and variables with which git starts no other program. */
export function gitLaunch(
  query: Omit<GitQuery, 'input' | 'timeout'>,
  env: Environment,
): { args: string[]; env: Environment } {
  // Listing the settings starts nothing, and must show the repository's own.
  const config = query.args[0] === 'config' ? [] : [...INERT, ...query.config];
  const settings = config.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const place = [`--git-dir=${query.gitDirectory}`, `--work-tree=${query.workTree}`];
  return {
    args: ['--no-pager', '--no-optional-locks', ...place, ...query.args],
    env: {
      ...toolEnvironment(env),
      ...Object.fromEntries(KEPT_VARIABLES.map((name) => [name, env[name]])),
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_CONFIG_COUNT: String(config.length),
      ...Object.fromEntries(settings),
    },
  };
}

export function spawnGit(query: GitQuery, env: Environment): SpawnSyncReturns<Buffer> {
  const launch = gitLaunch(query, env);
  const input = query.input === undefined ? undefined : Buffer.from(query.input);
  const options = { cwd: query.workTree, input, timeout: Math.ceil(query.timeout) };
  return spawnTool('git', launch.args, { ...options, env: launch.env }, env);
}
