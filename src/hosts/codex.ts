import type { Environment, Folders } from '../folders.ts';
import {
  firstText,
  json,
  matcherGroup,
  nestedDecision,
  TIMEOUT_SECONDS,
  type Host,
} from './host.ts';
import { requestsOf } from './tools.ts';

export const codexHome = ({ home }: Folders, env: Environment): string =>
  env.CODEX_HOME || `${home}/.codex`;

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  recognises: (payload) => 'turn_id' in payload,
  read: (payload, _, cwd) => ({
    // The payload's cwd follows the call's workdir, while the hook itself starts in the session's folder.
    requests:
      payload.review_only === true
        ? []
        : requestsOf(payload.tool_name, payload.tool_input, {
            cwd: firstText(payload.cwd),
            startedIn: firstText(payload.workspace_cwd, cwd),
            machine: payload.tool_target_is_remote === true ? 'the remote target' : undefined,
          }),
    session: firstText(payload.session_id),
    transcript: firstText(payload.transcript_path),
    id: firstText(payload.parent_tool_use_id, payload.tool_use_id),
  }),
  // Codex runs the command on "ask", and on any key that it does not know.
  asks: false,
  stop: (_, reason) => json(nestedDecision('deny', reason)),
  sample: (command, cwd) => ({
    hook_event_name: 'PreToolUse',
    turn_id: 'sample',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  }),
  programs: ['codex'],
  userFile: (folders, env) => `${codexHome(folders, env)}/hooks.json`,
  projectFile: '.codex/hooks.json',
  otherFiles: (folders, project, env) => [
    `${codexHome(folders, env)}/config.toml`,
    `${project}/.codex/config.toml`,
  ],
  registration: {
    at: ['hooks', 'PreToolUse'],
    entry: matcherGroup('^(Bash|apply_patch)$', { timeout: TIMEOUT_SECONDS, onFailure: 'block' }),
  },
  afterInstall: 'Codex skips a new hook without a word: start codex and trust it under /hooks.',
};
