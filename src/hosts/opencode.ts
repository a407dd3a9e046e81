import { valueAt } from '../jsonc.ts';
import { firstText, TIMEOUT_SECONDS, type Host } from './host.ts';
import { requestsOf } from './tools.ts';

/** OpenCode loads a module instead of running a hook. It imports only Node's own modules, since a failed import is skipped. */
const plugin = (
  command: string,
): string => `// Written by lookfirst install. It hands each tool call to the guard, and stops the call unless the guard exits 0.
import { spawn } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};

export const Lookfirst = async ({ directory, worktree }) => ({
  'tool.execute.before': (input, output) => new Promise((resolve, reject) => {
    const guard = spawn('/bin/sh', ['-c', COMMAND], { cwd: directory, stdio: ['pipe', 'ignore', 'pipe'], timeout: ${TIMEOUT_SECONDS * 1000} });
    let reason = '';
    guard.stderr.setEncoding('utf8').on('data', (text) => (reason += text));
    guard.on('error', reject).on('close', (code) => (code === 0 ? resolve() : reject(new Error(reason.trim() || 'lookfirst did not answer'))));
    guard.stdin.on('error', () => {}).end(JSON.stringify({ context: { directory, worktree }, input, output }));
  }),
});
`;

export const opencode: Host = {
  name: 'opencode',
  title: 'OpenCode',
  recognises: (payload) => 'context' in payload && 'output' in payload,
  read(payload) {
    const text = (...path: string[]): string | undefined => firstText(valueAt(payload, path));
    const cwd = text('context', 'directory');
    return {
      requests: requestsOf(
        text('input', 'tool'),
        valueAt(payload, ['output', 'args']),
        { cwd, startedIn: cwd },
        text('output', 'args', 'workdir'),
      ),
      session: text('input', 'sessionID'),
      id: text('input', 'callID'),
    };
  },
  asks: false,
  stop: (_, reason) => ({ code: 2, stdout: '', stderr: `${reason}\n` }),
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
