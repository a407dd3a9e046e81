import {
  firstText,
  json,
  matcherGroup,
  nestedDecision,
  TIMEOUT_SECONDS,
  tellLikeClaude,
  type Events,
  type Host,
} from './host.ts';
import { runsInBackground } from './tools.ts';

const EVENTS: Events = {
  start: ['SessionStart'],
  before: ['PreToolUse'],
  after: ['PostToolUse', 'PostToolUseFailure'],
};

export const claude: Host = {
  name: 'claude',
  title: 'Claude Code',
  recognises: (payload) =>
    'cwd' in payload && Object.values(EVENTS).flat().includes(String(payload.hook_event_name)),
  read: (payload, env) => ({
    tool: payload.tool_name,
    input: payload.tool_input,
    where: { cwd: firstText(payload.cwd), project: firstText(env.CLAUDE_PROJECT_DIR) },
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
    id: firstText(payload.tool_use_id),
    outcome:
      payload.hook_event_name === 'PostToolUse' &&
      !runsInBackground(payload.tool_name, payload.tool_input)
        ? 'succeeded'
        : 'ran',
  }),
  asks: true,
  stop: (verdict, reason, context) => json(nestedDecision(verdict, reason, context)),
  tell: tellLikeClaude,
  sample: (command, cwd) => ({
    hook_event_name: 'PreToolUse',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  }),
  programs: ['claude'],
  folderOption: { name: '--add-dir', takesMany: true },
  userFile: ({ home }, env) => `${env.CLAUDE_CONFIG_DIR || `${home}/.claude`}/settings.json`,
  projectFile: '.claude/settings.json',
  otherFiles: ({ home }, project) => [
    `${project}/.claude/settings.local.json`,
    `${home}/.claude/settings.local.json`,
  ],
  registration: {
    at: ['hooks'],
    events: EVENTS,
    entry: matcherGroup({ timeout: TIMEOUT_SECONDS }, { onFailure: 'block' }),
  },
};
