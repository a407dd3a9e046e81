import type { Environment, Folders } from '../folders.ts';
import { valueAt } from '../jsonc.ts';
import { firstText, json, SILENCE, TIMEOUT_SECONDS, type Host } from './host.ts';

const copilotHome = ({ home }: Folders, env: Environment): string =>
  env.COPILOT_HOME || `${home}/.copilot`;

export const copilot: Host = {
  name: 'copilot',
  title: 'Copilot CLI',
  // Its own hooks get camelCase; hooks from Claude's settings get Claude's names with a timestamp.
  recognises: (payload) =>
    'toolName' in payload || ('timestamp' in payload && !('transcript_path' in payload)),
  read(payload, env) {
    const given = payload.toolArgs ?? payload.tool_input;
    // Older releases sent the arguments as JSON inside a string.
    const input: unknown =
      typeof given === 'string' && given.startsWith('{') ? JSON.parse(given) : given;
    return {
      tool: payload.toolName ?? payload.tool_name,
      input,
      where: { cwd: firstText(payload.cwd), project: firstText(env.COPILOT_PROJECT_DIR) },
      // A sub-agent has an id of its own.
      session: firstText(payload.parentAgentId, payload.sessionId, payload.session_id),
      // It reports success whatever the exit code, and may report a call that it refused as a
      // failure.
      outcome: valueAt(payload, ['toolResult', 'resultType']) === 'success' ? 'ran' : 'unknown',
    };
  },
  asks: true,
  stop: (verdict, reason, context) =>
    json({
      permissionDecision: verdict,
      permissionDecisionReason: reason,
      additionalContext: context,
    }),
  tell({ toUser, toModel }) {
    if (!toUser) return SILENCE;
    const progress = json({ type: 'progress', message: toUser });
    const context = toModel ? json({ additionalContext: toModel }) : SILENCE;
    return { ...SILENCE, stdout: progress.stdout + context.stdout };
  },
  sample: (command, cwd) => ({ cwd, toolName: 'bash', toolArgs: { command } }),
  programs: ['copilot'],
  folderOption: { name: '--add-dir' },
  userFile: (folders, env) => `${copilotHome(folders, env)}/hooks/lookfirst.json`,
  projectFile: '.github/hooks/lookfirst.json',
  otherFiles: (folders, project, env) => [
    `${copilotHome(folders, env)}/settings.json`,
    `${project}/.github/copilot/settings.json`,
    `${project}/.github/copilot/settings.local.json`,
  ],
  registration: {
    at: ['hooks'],
    events: {
      start: ['sessionStart'],
      before: ['preToolUse'],
      after: ['postToolUse', 'postToolUseFailure'],
    },
    beside: { version: 1 },
    entry: (bash) => ({ type: 'command', bash, timeoutSec: TIMEOUT_SECONDS }),
  },
};
