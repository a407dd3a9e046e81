import { valueAt } from '../jsonc.ts';
import {
  firstText,
  json,
  matcherGroup,
  TIMEOUT_SECONDS,
  withSystemMessage,
  type Host,
} from './host.ts';
import { requestsOf } from './tools.ts';

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  recognises: (payload) => payload.hook_event_name === 'BeforeTool',
  read: (payload, env) => ({
    requests: requestsOf(
      payload.tool_name,
      payload.tool_input,
      {
        cwd: firstText(payload.cwd),
        project: firstText(env.GEMINI_PROJECT_DIR),
        startedIn: firstText(payload.cwd),
      },
      payload.tool_name === 'run_shell_command'
        ? firstText(valueAt(payload, ['tool_input', 'dir_path']))
        : undefined,
    ),
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
  }),
  // A headless Gemini hangs on "ask".
  asks: false,
  stop: (_, reason) => json({ decision: 'block', reason }),
  neutral: withSystemMessage,
  sample: (command, cwd) => ({
    hook_event_name: 'BeforeTool',
    cwd,
    tool_name: 'run_shell_command',
    tool_input: { command },
  }),
  programs: ['gemini'],
  userFile: ({ home }, env) => `${env.GEMINI_CLI_HOME || home}/.gemini/settings.json`,
  projectFile: '.gemini/settings.json',
  registration: {
    at: ['hooks', 'BeforeTool'],
    entry: matcherGroup(
      '^(run_shell_command|write_file|replace|read_file|read_many_files|grep_search)$',
      { timeout: TIMEOUT_SECONDS * 1000 },
    ),
  },
};
