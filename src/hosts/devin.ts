import { isRecord } from '../jsonc.ts';
import { firstText, json, matcherGroup, TIMEOUT_SECONDS, type Host } from './host.ts';
import { requestsOf } from './tools.ts';

export const devin: Host = {
  name: 'devin',
  title: 'Devin',
  recognises: (payload) =>
    typeof payload.tool_name === 'string' &&
    /^[a-z]/.test(payload.tool_name) &&
    !('cwd' in payload),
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
      requests: requestsOf(
        payload.tool_name,
        payload.tool_input,
        { cwd: project ?? cwd, project, startedIn: cwd, env: added },
        firstText(input.workdir),
      ),
      session: firstText(payload.session_id),
    };
  },
  asks: false,
  stop: (_, reason) => ({ ...json({ decision: 'block', reason }), code: 2, stderr: `${reason}\n` }),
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
    at: ['hooks', 'PreToolUse'],
    // hooks.v1.json has no wrapper around its events.
    atInProject: ['PreToolUse'],
    entry: matcherGroup('^(exec|write_to_process|write|edit|read|apply_patch|notebook_edit)$', {
      timeout: TIMEOUT_SECONDS,
    }),
  },
};
