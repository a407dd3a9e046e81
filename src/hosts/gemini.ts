import { valueAt } from '../jsonc.ts';
import {
  firstText,
  json,
  matcherGroup,
  TIMEOUT_SECONDS,
  tellLikeClaude,
  type Host,
} from './host.ts';

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  // Its start event has the form of Claude Code's, and needs no reply.
  recognises: ({ hook_event_name: event }) => event === 'BeforeTool' || event === 'AfterTool',
  read: (payload, env) => ({
    tool: payload.tool_name,
    input: payload.tool_input,
    where: {
      cwd: firstText(payload.cwd),
      project: firstText(env.GEMINI_PROJECT_DIR),
      startedIn: firstText(payload.cwd),
    },
    workdir:
      payload.tool_name === 'run_shell_command'
        ? firstText(valueAt(payload, ['tool_input', 'dir_path']))
        : undefined,
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
  }),
  // A headless Gemini hangs on "ask".
  asks: false,
  stop: (_, reason) => json({ decision: 'block', reason }),
  tell: tellLikeClaude,
  sample: (command, cwd) => ({
    hook_event_name: 'BeforeTool',
    cwd,
    tool_name: 'run_shell_command',
    tool_input: { command },
  }),
  programs: ['gemini'],
  folderOption: { name: '--include-directories' },
  userFile: ({ home }, env) => `${env.GEMINI_CLI_HOME || home}/.gemini/settings.json`,
  projectFile: '.gemini/settings.json',
  registration: {
    at: ['hooks'],
    events: { start: ['SessionStart'], before: ['BeforeTool'], after: ['AfterTool'] },
    entry: matcherGroup({ timeout: TIMEOUT_SECONDS * 1000 }),
  },
};
