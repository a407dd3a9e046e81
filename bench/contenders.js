import { readFileSync } from 'node:fs';
import { quote } from './timing.js';
import { BIN, lookfirst } from '../test/support/fronts.js';
import { ROOT } from '../test/support/sandbox.js';

export const PEER = 'cc-safety-net';

/**
 * The hook commands, as a host would be given them. Installing changes only the world's throwaway
 * home.
 */
export function hookCommands(world) {
  const node = quote(process.execPath);
  if (lookfirst(world, ['install', 'claude']).status !== 0)
    throw new Error('the hook could not be installed');
  return {
    'installed hook': JSON.parse(readFileSync(`${world.home}/.claude/settings.json`, 'utf8')).hooks
      .PreToolUse[0].hooks[0].command,
    'one-shot hook': `${node} ${quote(BIN)} hook`,
    [`${PEER} hook`]: `${node} ${quote(`${ROOT}/node_modules/.bin/${PEER}`)} hook --claude-code`,
    'empty Node': `${node} ${quote(`${ROOT}/bench/empty.cjs`)}`,
    'empty shell': ':',
  };
}

/** Each library, as a function that says whether it stops a command. */
export const LIBRARIES = {
  async library() {
    const guard = await (await import('../dist/index.js')).createGuard();
    return (request) => guard.check(request).verdict !== 'allow';
  },
  async [`${PEER} library`]() {
    const { checkCommand } = await import('cc-safety-net/api');
    return (request) => checkCommand(request).kind !== 'allow';
  },
};
