import { isRecord } from '../jsonc.ts';
import {
  firstText,
  json,
  matcherGroup,
  tellLikeClaude,
  TIMEOUT_SECONDS,
  type Host,
} from './host.ts';

export const devin: Host = {
  name: 'devin',
  title: 'Devin',
  recognises: (payload) =>
    !('cwd' in payload) &&
    (payload.hook_event_name === 'SessionStart' ||
      /^[a-z]/.test(firstText(payload.tool_name) ?? '')),
  read(payload, env, cwd) {
    const input = isRecord(payload.tool_input) ? payload.tool_input : {};
    const project = firstText(env.DEVIN_PROJECT_DIR);
    const added = isRecord(input.env)
      ? {
          ...env,
          ...Object.fromEntries(
            Object.entries(input.env).map(([name, value]) => [name, String(value)]),
          ),
        }
      : undefined;
    return {
      tool: payload.tool_name,
      input: payload.tool_input,
      where: { cwd: project ?? cwd, project, startedIn: cwd, env: added },
      workdir: firstText(input.workdir),
      session: firstText(payload.session_id),
    };
  },
  asks: false,
  stop: (_, reason) => ({ ...json({ decision: 'block', reason }), code: 2, stderr: `${reason}\n` }),
  tell: tellLikeClaude,
  sample: (command, workdir) => ({
    hook_event_name: 'PreToolUse',
    tool_name: 'exec',
    tool_input: { command, workdir },
  }),
  programs: ['devin'],
  userFile: ({ configHome }) => `${configHome}/devin/config.json`,
  projectFile: '.devin/hooks.v1.json',
  otherFiles: (_, project) => [
    `${project}/.devin/config.json`,
    `${project}/.devin/config.local.json`,
  ],
  registration: {
    at: ['hooks'],
    // hooks.v1.json has no wrapper around its events.
    atInProject: [],
    events: { start: ['SessionStart'], before: ['PreToolUse'], after: ['PostToolUse'] },
    entry: matcherGroup({ timeout: TIMEOUT_SECONDS }),
  },
};
