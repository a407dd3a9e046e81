import { valueAt } from '../jsonc.ts';
import { firstText, SILENCE, TIMEOUT_SECONDS, type Commands, type Host } from './host.ts';

/**
 * OpenCode loads a module instead of running a hook. It imports only Node's own modules, since a
 * failed import is skipped.
 */
const plugin = ({ blocking, watching }: Commands): string => `\
// Written by lookfirst install. It hands each tool call to the guard, and stops the call unless
// the guard exits 0. After the call, it adds whatever the guard has to say to the tool's output.
import { spawn } from 'node:child_process';

const COMMAND = ${JSON.stringify(blocking)};
const NEVER_BLOCKING = ${JSON.stringify(watching)};

const run = (command, payload) => new Promise((resolve) => {
  const options = { cwd: '/', stdio: ['pipe', 'ignore', 'pipe'], timeout: ${TIMEOUT_SECONDS * 1000} };
  // The call may have deleted the folder.
  const guard = spawn('/bin/sh', ['-c', \`cd -- "$0" 2>/dev/null; \${command}\`, payload.context.directory], options);
  let said = '';
  guard.stderr.setEncoding('utf8').on('data', (text) => (said += text));
  guard.on('error', (error) => resolve({ said: error.message }));
  guard.on('close', (code) => resolve({ code, said: said.trim() }));
  guard.stdin.on('error', () => {}).end(JSON.stringify(payload));
});

export const Lookfirst = async ({ directory, worktree }) => {
  const context = { directory, worktree };
  const unsaid = [];
  // A sub-agent has a session of its own, and shares the journal of the one that started it.
  const parents = new Map();
  const rootOf = (id) => (parents.get(id) ? rootOf(parents.get(id)) : id);
  const shared = (input) => ({ ...input, sessionID: rootOf(input.sessionID) });
  return {
    event: async ({ event }) => {
      if (event.type !== 'session.created') return;
      const { id, parentID } = event.properties?.info ?? {};
      parents.set(id, parentID);
      const input = shared({ sessionID: id });
      await run(NEVER_BLOCKING, { hook_event_name: 'SessionStart', context, input, output: {} });
    },
    'tool.execute.before': async (input, output) => {
      const { code, said } = await run(COMMAND, { context, input: shared(input), output });
      if (code !== 0) throw new Error(said || 'lookfirst did not answer');
      unsaid.push(said);
    },
    'tool.execute.after': async (input, output) => {
      const payload = { hook_event_name: 'PostToolUse', context, input: shared(input), output: { exit: output?.metadata?.exit } };
      unsaid.push((await run(NEVER_BLOCKING, payload)).said);
      const text = unsaid.splice(0).filter(Boolean).join('\\n');
      if (text && Array.isArray(output?.content)) output.content.push({ type: 'text', text });
      else if (text && output) output.output += \`\\n\\n\${text}\`;
    },
  };
};
`;

export const opencode: Host = {
  name: 'opencode',
  title: 'OpenCode',
  recognises: (payload) => 'context' in payload && 'output' in payload,
  read(payload) {
    const text = (...path: string[]): string | undefined => firstText(valueAt(payload, path));
    const cwd = text('context', 'directory');
    return {
      tool: text('input', 'tool'),
      input: valueAt(payload, ['output', 'args']),
      where: { cwd, startedIn: cwd },
      workdir: text('output', 'args', 'workdir'),
      session: text('input', 'sessionID'),
      id: text('input', 'callID'),
      outcome: valueAt(payload, ['output', 'exit']) === 0 ? 'succeeded' : 'ran',
    };
  },
  asks: false,
  stop: (_, reason) => ({ code: 2, stdout: '', stderr: `${reason}\n` }),
  tell: ({ toUser }) => (toUser ? { ...SILENCE, stderr: `${toUser}\n` } : SILENCE),
  sample: (command, directory) => ({
    context: { directory },
    input: { tool: 'bash' },
    output: { args: { command } },
  }),
  programs: ['opencode'],
  userFile: ({ configHome }) => `${configHome}/opencode/plugins/lookfirst.js`,
  projectFile: '.opencode/plugins/lookfirst.js',
  registration: { plugin },
};
