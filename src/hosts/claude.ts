import {
  firstText,
  json,
  matcherGroup,
  nestedDecision,
  TIMEOUT_SECONDS,
  withSystemMessage,
  type Host,
} from './host.ts';
import { requestsOf } from './tools.ts';

/** Devin, Cursor and Copilot read Claude's settings too, so their tools are named as well. */
const MATCHER =
  '^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Read|Grep|exec|write|edit|read|apply_patch|notebook_edit|write_to_process|Shell|Delete)$';

export const claude: Host = {
  name: 'claude',
  title: 'Claude Code',
  recognises: (payload) => payload.hook_event_name === 'PreToolUse' && 'cwd' in payload,
  read: (payload, env) => ({
    requests: requestsOf(payload.tool_name, payload.tool_input, {
      cwd: firstText(payload.cwd),
      project: firstText(env.CLAUDE_PROJECT_DIR),
    }),
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
    id: firstText(payload.tool_use_id),
  }),
  asks: true,
  stop: (verdict, reason) => json(nestedDecision(verdict, reason)),
  neutral: withSystemMessage,
  sample: (command, cwd) => ({
    hook_event_name: 'PreToolUse',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  }),
  programs: ['claude'],
  userFile: ({ home }, env) => `${env.CLAUDE_CONFIG_DIR || `${home}/.claude`}/settings.json`,
  projectFile: '.claude/settings.json',
  otherFiles: ({ home }, project) => [
    `${project}/.claude/settings.local.json`,
    `${home}/.claude/settings.local.json`,
  ],
  registration: {
    at: ['hooks', 'PreToolUse'],
    entry: matcherGroup(MATCHER, { timeout: TIMEOUT_SECONDS, onFailure: 'block' }),
  },
};
