import { isRecord } from '../jsonc.ts';
import { firstText, json, phaseOf, SILENCE, TIMEOUT_SECONDS, type Host } from './host.ts';

export const cursor: Host = {
  name: 'cursor',
  title: 'Cursor',
  recognises: (payload) => 'cursor_version' in payload,
  read(payload, env) {
    const shellEvent = payload.hook_event_name === 'beforeShellExecution';
    const input = shellEvent ? payload : isRecord(payload.tool_input) ? payload.tool_input : {};
    const roots = [payload.workspace_roots].flat().flatMap((root) => firstText(root) ?? []);
    const project = firstText(roots[0], env.CURSOR_PROJECT_DIR);
    return {
      tool: shellEvent ? 'Shell' : payload.tool_name,
      input,
      where: { cwd: firstText(payload.cwd, project), project, folders: roots.slice(1) },
      workdir: firstText(input.cwd, input.working_directory),
      session: firstText(payload.conversation_id, payload.session_id),
      id: firstText(payload.tool_use_id),
    };
  },
  asks: false,
  // The CLI shows the model user_message and drops agent_message.
  stop: (_, reason) => json({ permission: 'deny', user_message: reason, agent_message: reason }),
  tell({ toUser, toModel }, payload) {
    if (phaseOf(payload) !== 'before')
      return toModel ? json({ additional_context: toModel }) : SILENCE;
    // Under failClosed, silence blocks. This answer leaves Cursor's own approval in place.
    return json({
      permission: 'allow',
      user_message: toUser || undefined,
      agent_message: toModel || undefined,
    });
  },
  sample: (command, cwd) => ({
    hook_event_name: 'preToolUse',
    cursor_version: 'sample',
    workspace_roots: [cwd],
    tool_name: 'Shell',
    tool_input: { command },
  }),
  programs: ['cursor', 'cursor-agent'],
  userFile: ({ home }) => `${home}/.cursor/hooks.json`,
  projectFile: '.cursor/hooks.json',
  registration: {
    at: ['hooks'],
    events: {
      start: ['sessionStart'],
      before: ['preToolUse'],
      after: ['postToolUse', 'postToolUseFailure'],
    },
    beside: { version: 1 },
    entry: (command, phase) => ({
      command,
      timeout: TIMEOUT_SECONDS,
      ...(phase === 'before' && { failClosed: true }),
    }),
  },
};
