import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { answerHook } from '../src/hook.ts';
import { startTreeSitter } from '../src/syntax/tree-sitter.ts';
import { claudePayload, lookfirst } from './support/fronts.js';
import { ROOT } from './support/sandbox.js';
import { buildWorld, put } from './support/world.js';

const world = buildWorld();
const { home, project } = world;
await startTreeSitter();

async function answer(payload, env = {}, cwd = project) {
  const bytes = Buffer.from(typeof payload === 'string' ? payload : JSON.stringify(payload));
  const { reply, delivered } = await answerHook(bytes, { env: { ...world.env, ...env }, cwd });
  await delivered();
  const lines = reply.stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return {
    code: reply.code,
    reply: lines.length > 1 ? lines : (lines[0] ?? ''),
    stderr: reply.stderr,
  };
}

const SILENT = { code: 0, reply: '', stderr: '' };
const contextFor = (verdict) =>
  verdict === 'ask' ? { additionalContext: expect.stringContaining('has asked the user') } : {};
const nested = (permissionDecision, permissionDecisionReason) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision,
    permissionDecisionReason,
    ...contextFor(permissionDecision),
  },
});
/** The exact reply that stops each host: one key too many lets Codex run the command. */
const STOPS = {
  claude: (reason, verdict) => ({ ...SILENT, reply: nested(verdict, reason) }),
  codex: (reason) => ({ ...SILENT, reply: nested('deny', reason) }),
  gemini: (reason) => ({ ...SILENT, reply: { decision: 'block', reason } }),
  copilot: (reason, verdict) => ({
    ...SILENT,
    reply: {
      permissionDecision: verdict,
      permissionDecisionReason: reason,
      ...contextFor(verdict),
    },
  }),
  opencode: (reason) => ({ code: 2, reply: '', stderr: reason }),
  devin: (reason) => ({ code: 2, reply: { decision: 'block', reason }, stderr: reason }),
  cursor: (reason) => ({
    ...SILENT,
    reply: { permission: 'deny', user_message: reason, agent_message: reason },
  }),
};
const stopBy = (host, rule, verdict = 'deny') =>
  STOPS[host](expect.stringContaining(`[${rule}]`), verdict);

describe('payloads captured from the real clients', () => {
  const folder = `${ROOT}/test/fixtures/payloads`;
  test.for(readdirSync(folder))('%s', async (name) => {
    const text = readFileSync(`${folder}/${name}`, 'utf8').replaceAll('/home/dev', home);
    const host = name.split('-')[0];
    expect(await answer(text)).toEqual(SILENT);
    const harmful = /a\.txt|nb\.ipynb/.test(text)
      ? text.replace(/[\w/-]*(?:a\.txt|nb\.ipynb)/, `${home}/.bashrc`)
      : text.replace(/("command": ?")/, '$1rm ~/.bashrc; ');
    expect(await answer(harmful)).toEqual(stopBy(host, 'fs/outside-project', 'ask'));
  });
});

/** Devin and Cursor cannot be run against a mock, so theirs follow the vendors' documentation. */
const PAYLOADS = {
  claude: (command, folder) => ({ ...claudePayload(world, command), cwd: `${project}/${folder}` }),
  codex: (command, folder) => ({
    ...claudePayload(world, command),
    turn_id: 't',
    cwd: `${project}/${folder}`,
  }),
  gemini: (command, dir_path) => ({
    hook_event_name: 'BeforeTool',
    cwd: project,
    tool_name: 'run_shell_command',
    tool_input: { command, dir_path },
  }),
  copilot: (command, folder) => ({
    cwd: `${project}/${folder}`,
    toolName: 'bash',
    toolArgs: JSON.stringify({ command }),
  }),
  opencode: (command, workdir) => ({
    context: { directory: project },
    input: { tool: 'bash' },
    output: { args: { command, workdir } },
  }),
  devin: (command, workdir) => ({
    hook_event_name: 'PreToolUse',
    tool_name: 'exec',
    tool_input: { command, workdir },
  }),
  cursor: (command, folder) => ({
    hook_event_name: 'preToolUse',
    cursor_version: '2',
    cwd: '',
    workspace_roots: [project],
    tool_name: 'Shell',
    tool_input: { command, working_directory: `${project}/${folder}` },
  }),
};

test.for(Object.keys(PAYLOADS))(
  '%s: the working directory decides, and ask takes the form that the host honours',
  async (host) => {
    expect(await answer(PAYLOADS[host]('rm -rf ./*', 'dist'))).toEqual(
      host === 'cursor' ? { ...SILENT, reply: { permission: 'allow' } } : SILENT,
    );
    const stop = await answer(PAYLOADS[host]('rm -rf ./*', 'notes'));
    expect(stop).toEqual(stopBy(host, 'fs/unsaved-work', 'ask'));
    expect(JSON.stringify(stop).includes("needs the user's approval")).toBe(
      host !== 'claude' && host !== 'copilot',
    );
  },
);

test("a call's own folder does not become the project", async () => {
  for (const host of ['codex', 'gemini', 'opencode', 'devin', 'cursor'])
    expect(await answer(PAYLOADS[host]('echo x > new.txt', '../Documents'))).toEqual(
      stopBy(host, 'fs/outside-project'),
    );
  expect(
    await answer(PAYLOADS.claude('echo x > new.txt', '../Documents'), {
      CLAUDE_PROJECT_DIR: project,
    }),
  ).toEqual(stopBy('claude', 'fs/outside-project', 'ask'));
});

test("Devin's other tools", async () => {
  const call = (tool_name, tool_input) =>
    answer(
      { hook_event_name: 'PreToolUse', tool_name, tool_input },
      { DEVIN_PROJECT_DIR: project },
      '/',
    );
  for (const tool of ['write', 'edit', 'notebook_edit'])
    expect(await call(tool, { file_path: `${project}-old/a` })).toEqual(
      stopBy('devin', 'fs/outside-project'),
    );
  expect(
    await call('apply_patch', {
      anything: '*** Begin Patch\n*** Delete File: .env\n*** End Patch',
    }),
  ).toEqual(stopBy('devin', 'fs/precious-file'));
  expect(await call('write_to_process', { text_input: 'rm -rf notes\n' })).toEqual(
    stopBy('devin', 'fs/unsaved-work'),
  );
  expect(await call('exec', { command: 'rm -rf $D', env: { D: 'notes' } })).toEqual(
    stopBy('devin', 'fs/unsaved-work'),
  );
  expect([
    await call('write_to_process', { text_input: 'print(1)\n' }),
    await call('write', { file_path: 'a.txt', content: 'x' }),
  ]).toEqual([SILENT, SILENT]);
});

test("Cursor's delete tool and shell event", async () => {
  const common = { cursor_version: '2', workspace_roots: [project] };
  expect(
    await answer({ ...common, tool_name: 'Delete', tool_input: { file_path: 'src/app.js' } }),
  ).toEqual(stopBy('cursor', 'fs/unsaved-work'));
  expect(
    await answer({
      ...common,
      hook_event_name: 'beforeShellExecution',
      command: 'git push -f',
      cwd: project,
    }),
  ).toEqual(stopBy('cursor', 'git/force-push'));
});

test('a patch that moves a file is judged at both ends', async () => {
  const patch = (to) =>
    answer({
      ...PAYLOADS.codex(
        `*** Begin Patch\r\n*** Update File: README.md\r\n*** Move to: ${to}\r\n*** End Patch`,
        '',
      ),
      tool_name: 'apply_patch',
    });
  expect([
    await patch('docs/new/README.md'),
    await patch('../README.md'),
    await patch('src/app.js'),
  ]).toEqual([SILENT, stopBy('codex', 'fs/outside-project'), stopBy('codex', 'fs/unsaved-work')]);
});

test("a host's read tool asks before showing a key", async () => {
  const read = (file_path) => answer(claudePayload(world, { file_path }, { tool_name: 'Read' }));
  expect([await read(`${home}/.ssh/id_ed25519`), await read(`${project}/.env`)]).toEqual([
    stopBy('claude', 'secret/read', 'ask'),
    SILENT,
  ]);
});

test('a tool that the guard has no business with passes in silence, and PowerShell does not', async () => {
  expect(await answer(claudePayload(world, { url: 'x' }, { tool_name: 'WebFetch' }))).toEqual(
    SILENT,
  );
  expect(await answer(claudePayload(world, 'Remove-Item x', { tool_name: 'PowerShell' }))).toEqual(
    stopBy('claude', 'code/not-understood', 'ask'),
  );
});

test.each([
  ['', 'the payload is empty'],
  ['{"tool_input": {"comm', 'not a JSON object'],
  ['[]', 'not a JSON object'],
  ['{"a":1}', 'not from a host'],
])('the malformed payload %j stops every host', (input, cause) => {
  const { status, stdout, stderr } = lookfirst(world, ['hook'], { input });
  const reason = expect.stringContaining(cause);
  expect({ status, reply: JSON.parse(stdout), stderr }).toEqual({
    status: 2,
    reply: { decision: 'block', reason, ...nested('deny', reason) },
    stderr: reason,
  });
});

test('a payload with a byte order mark is read', async () =>
  expect(await answer(`\uFEFF${JSON.stringify(claudePayload(world, 'ls'))}\r\n`)).toEqual(SILENT));

const context = (hookEventName, text) => ({
  ...SILENT,
  reply: { systemMessage: text, hookSpecificOutput: { hookEventName, additionalContext: text } },
});
const gone = expect.stringMatching(/is gone .*lost\.txt[^]*lookfirst undo \w{10}/);

test.each([
  ['claude', { hook_event_name: 'PostToolUse' }, context('PostToolUse', gone)],
  ['claude', { hook_event_name: 'PostToolUseFailure' }, context('PostToolUseFailure', gone)],
  ['codex', { hook_event_name: 'PostToolUse' }, context('PostToolUse', gone)],
  ['gemini', { hook_event_name: 'AfterTool' }, context('AfterTool', gone)],
  ['devin', { hook_event_name: 'PostToolUse' }, context('PostToolUse', gone)],
  [
    'cursor',
    { hook_event_name: 'postToolUse' },
    { ...SILENT, reply: { additional_context: gone } },
  ],
  ['opencode', { hook_event_name: 'PostToolUse' }, { ...SILENT, stderr: gone }],
  [
    'copilot',
    { toolResult: {} },
    { ...SILENT, reply: [{ type: 'progress', message: gone }, { additionalContext: gone }] },
  ],
])('%s is told of a loss after the call (%j)', async (host, after, due) => {
  const payload = PAYLOADS[host]('tidy', '');
  put(`${project}/lost.txt`, `${JSON.stringify(after)} ${host}`);
  await answer(payload);
  rmSync(`${project}/lost.txt`);
  expect(await answer({ ...payload, ...after })).toEqual(due);
  expect(await answer({ ...payload, ...after })).toEqual(SILENT);
});

test.each([
  { hook_event_name: 'SessionStart', session_id: 's', cwd: project },
  { hook_event_name: 'SessionStart', session_id: 's' },
  { hook_event_name: 'sessionStart', cursor_version: '2', workspace_roots: [project] },
  { sessionId: 's', timestamp: 1, cwd: project, source: 'new' },
])('the start event %j gets no answer', async (payload) => {
  expect(await answer(payload)).toEqual(SILENT);
});
