import type { Environment, Folders } from '../folders.ts';
import {
  firstText,
  json,
  matcherGroup,
  nestedDecision,
  tellLikeClaude,
  TIMEOUT_SECONDS,
  type Host,
} from './host.ts';
import { NO_TOOL } from './tools.ts';

export const codexHome = ({ home }: Folders, env: Environment): string =>
  env.CODEX_HOME || `${home}/.codex`;

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  recognises: (payload) => 'turn_id' in payload,
  read: (payload, _, cwd) => ({
    // A call that is only being reviewed does not run.
    tool: payload.review_only === true ? NO_TOOL : payload.tool_name,
    input: payload.tool_input,
    // The payload's cwd follows the call's workdir, while the hook starts in the session's folder.
    where: {
      cwd: firstText(payload.cwd),
      startedIn: firstText(payload.workspace_cwd, cwd),
      machine: payload.tool_target_is_remote === true ? 'the remote target' : undefined,
    },
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
    id: firstText(payload.parent_tool_use_id, payload.tool_use_id),
  }),
  // Codex runs the command on "ask", and on any key that it does not know.
  asks: false,
  stop: (_, reason) => json(nestedDecision('deny', reason)),
  tell: tellLikeClaude,
  sample: (command, cwd) => ({
    hook_event_name: 'PreToolUse',
    turn_id: 'sample',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  }),
  programs: ['codex'],
  folderOption: { name: '--add-dir' },
  userFile: (folders, env) => `${codexHome(folders, env)}/hooks.json`,
  projectFile: '.codex/hooks.json',
  otherFiles: (folders, project, env) => [
    `${codexHome(folders, env)}/config.toml`,
    `${project}/.codex/config.toml`,
  ],
  registration: {
    at: ['hooks'],
    events: { start: ['SessionStart'], before: ['PreToolUse'], after: ['PostToolUse'] },
    entry: matcherGroup({ timeout: TIMEOUT_SECONDS }, { onFailure: 'block' }),
  },
  afterInstall: 'Codex skips new hooks without a word: start codex and trust them under /hooks.',
};
