import type { SpawnSyncReturns } from 'node:child_process';
import { createRequire } from 'node:module';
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

const KEPT_VARIABLES = ['HOME', 'XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_NOSYSTEM', 'DEVELOPER_DIR'];

export function spawnGit(query: Omit<GitQuery, 'input'> & { input?: string | Buffer }, env: Record<string, string | undefined>): SpawnSyncReturns<Buffer> {
  // Loading child_process takes milliseconds, and most calls never need git.
  const { spawnSync } = createRequire(import.meta.url)('node:child_process') as typeof import('node:child_process');
  const config = [...INERT, ...query.config];
  const folders = `${env.PATH ?? ''}:/usr/bin:/usr/local/bin:/opt/homebrew/bin`.split(':');
  return spawnSync('git', ['--no-pager', '--no-optional-locks', `--git-dir=${query.gitDirectory}`, `--work-tree=${query.workTree}`, ...query.args], {
    cwd: query.workTree,
    input: query.input,
    timeout: Math.ceil(query.timeout),
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 28,
    env: {
      ...Object.fromEntries(KEPT_VARIABLES.map((name) => [name, env[name]])),
      // A relative entry would find a `git` that the repository itself holds.
      PATH: folders.filter((folder) => folder.startsWith('/')).join(':'),
      LC_ALL: 'C',
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_CONFIG_COUNT: String(config.length),
      ...Object.fromEntries(config.flatMap(([key, value], index) => [[`GIT_CONFIG_KEY_${index}`, key], [`GIT_CONFIG_VALUE_${index}`, value]])),
    },
  });
}
