import { spawnSync } from 'node:child_process';
import { createGuard } from '../../dist/index.js';
import { ownWorld } from './own-world.js';
import { ROOT } from './sandbox.js';
import { buildWorld } from './world.js';

export const BIN = `${ROOT}/dist/lookfirst.cjs`;

/** A world with a guard on it. Commands are only judged, never run. */
export async function guarded(spec, options = {}) {
  const world = buildWorld(spec);
  const guard = await createGuard({ env: world.env, world: ownWorld(world.env), ...options });
  const check = (action, more = {}) =>
    guard.check({
      ...(typeof action === 'string' ? { command: action } : action),
      cwd: world.project,
      ...more,
    });
  return {
    ...world,
    guard,
    check,
    ruleOf: (action, more) => check(action, more).findings[0]?.rule ?? 'allow',
  };
}

export function lookfirst(world, args, { input, env, cwd = world.project, bin = BIN } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], {
    cwd,
    env: { ...world.env, ...env },
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return { status, stdout, stderr };
}

export const claudePayload = (world, tool_input, more = {}) => ({
  hook_event_name: 'PreToolUse',
  cwd: world.project,
  tool_name: 'Bash',
  tool_input: typeof tool_input === 'string' ? { command: tool_input } : tool_input,
  ...more,
});

export function readClaudeReply({ status, stdout }) {
  const reply = stdout.trim() ? JSON.parse(stdout) : {};
  return {
    verdict:
      reply.hookSpecificOutput?.permissionDecision ?? (status === 0 ? 'allow' : `exit ${status}`),
    reason: reply.hookSpecificOutput?.permissionDecisionReason,
    warning: reply.systemMessage,
  };
}

/** One call through the one-shot hook, as Claude Code would make it. */
export const hook = (world, input, more, env) =>
  readClaudeReply(
    lookfirst(world, ['hook'], { input: JSON.stringify(claudePayload(world, input, more)), env }),
  );

/** Runs the command line as if in a terminal, and types `answer` at its question. */
export function asPerson(world, args, answer = 'y', env = {}) {
  const pretend = 'data:text/javascript,process.stdin.isTTY=process.stdout.isTTY=true';
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--import', pretend, BIN, ...args],
    {
      cwd: world.project,
      env: { ...world.env, NO_COLOR: '1', ...env },
      input: `${answer}\n`,
      encoding: 'utf8',
    },
  );
  return { status, stdout, stderr };
}
