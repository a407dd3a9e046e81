// No shell command runs here. The hook is told of one, and the test makes the same change itself.
import { readFileSync } from 'node:fs';
import { claudePayload, lookfirst, readClaudeReply } from './fronts.js';

export const read = (path) => readFileSync(path, 'utf8');
export const stateOf = ({ home }) => `${home}/.local/state/lookfirst`;
export const undo = (world, ...args) => lookfirst(world, ['undo', ...args]);
export const listed = (world, ...args) => JSON.parse(undo(world, '--json', ...args).stdout);

let calls = 0;

function fire(world, payload) {
  const env = { CLAUDE_PROJECT_DIR: world.project };
  const input = JSON.stringify(payload);
  return readClaudeReply(lookfirst(world, ['hook'], { input, env, cwd: world.home }));
}

/** Sends a call's before event. `end` sends its after event, and gives the notice. */
export function begin(world, input, more) {
  const fields = { session_id: 'session', tool_use_id: `call-${++calls}`, ...more };
  const payload = claudePayload(world, input, fields);
  const end = () => fire(world, { ...payload, hook_event_name: 'PostToolUse' }).warning;
  return { ...fire(world, payload), end };
}

export function start(world, session_id = 'session') {
  fire(world, { hook_event_name: 'SessionStart', session_id, cwd: world.project });
  return world;
}

/** A whole call, during which `change` happens. */
export function call(world, input, change = () => {}, more = {}) {
  const { end, ...before } = begin(world, input, more);
  change();
  return { ...before, notice: end() };
}
