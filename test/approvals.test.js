import { expect, test } from 'vitest';
import { foldersGivenTo } from '../src/hook/host-folders.ts';
import { begin, call, read, start } from './support/calls.js';
import { asPerson, claudePayload, hook, lookfirst } from './support/fronts.js';
import { buildWorld, put } from './support/world.js';

const configOf = ({ home }) => `${home}/.config/lookfirst/config.jsonc`;
const codeIn = (reason) => /lookfirst allow (\w{6})/.exec(reason)[1];
const send = (world, payload) => lookfirst(world, ['hook'], { input: JSON.stringify(payload) });

test('a question is written for the person, and the advice goes to the model', () => {
  const world = buildWorld();
  const { hookSpecificOutput } = JSON.parse(
    send(world, claudePayload(world, 'rm -rf notes')).stdout,
  );
  expect(hookSpecificOutput.permissionDecisionReason).not.toMatch(/ask the user|Do not retry/);
  expect(hookSpecificOutput.additionalContext).toMatch(/Commit or move it first.*Do not retry/);
});

test('a question about another checkout names the work that would be lost there', () => {
  const { reason } = hook(buildWorld(), 'rm ../other-project/main.py');
  expect(reason).toMatch(/fs\/outside-project[^]*main.py \(uncommitted edits[^]*A copy was kept/);
});

test('allow with no code offers the latest stop, and in a host that cannot ask, that is a yes', () => {
  const world = start(buildWorld());
  const codex = { turn_id: 't', workspace_cwd: world.project };
  const write = (name) => begin(world, `touch ~/Documents/${name}`, codex);
  expect(asPerson(world, ['allow']).stderr).toContain('nothing has been stopped');
  expect(write('a').verdict).toBe('deny');
  expect(asPerson(world, ['allow']).stdout).toMatch(
    /Documents\/a[^]*yes also covers[^]*Allowed once/,
  );
  const { verdict, end } = write('a');
  expect([verdict, write('b').verdict]).toEqual(['allow', 'deny']);
  end();
  expect(write('b').verdict).toBe('allow');
});

test('--always adds a folder, and keeps the comments and line ends of the file', () => {
  const world = buildWorld();
  put(configOf(world), '\uFEFF// mine\r\n{\r\n  "paths": { "writable": ["~/a"] } // kept\r\n}\r\n');
  hook(world, 'touch ~/Documents/a');
  expect(asPerson(world, ['allow', '--always'], 'n').status).toBe(1);
  expect(asPerson(world, ['allow', '--always']).stdout).toContain(`${world.home}/Documents`);
  expect(read(configOf(world))).toMatch(
    /^\uFEFF\/\/ mine\r\n[^]*"~\/a",[^]*Documents[^]*\/\/ kept\r\n/,
  );
  expect(
    ['Documents', 'Downloads'].map((name) => hook(world, `touch ~/${name}/b`).verdict),
  ).toEqual(['allow', 'ask']);
});

test.each([
  ['docker volume rm pgdata', 'docker volume rm pgdata 2>&1 | tail', 'docker volume rm other'],
  ['git push -f', 'git push -f', 'git push -f origin main'],
  ['rm -r ~/Documents', 'rm -r ~/Documents', 'touch ~/Documents/a'],
  ['echo {1..999999}', 'echo {1..999999}', 'echo {1..999998}'],
])('--always lets %s through, in this project only', (command, same, other) => {
  const world = buildWorld();
  put(configOf(world), '// only a comment');
  expect(asPerson(world, ['allow', codeIn(hook(world, command).reason), '--always']).status).toBe(
    0,
  );
  const passes = (text, env) => hook(world, text, {}, env).verdict === 'allow';
  const elsewhere = { CLAUDE_PROJECT_DIR: `${world.home}/other-project` };
  expect([passes(same), passes(other), passes(command, elsewhere)]).toEqual([true, false, false]);
  expect(lookfirst(world, ['check', command])).toMatchObject({ status: 0, stderr: '' });
});

test('a call that could not even be read can be let through once', () => {
  const world = buildWorld();
  const verdictOf = () => hook(world, { wrong: 'field' });
  const { reason } = verdictOf();
  expect(asPerson(world, ['allow', '--always']).stderr).toContain('leave out --always');
  asPerson(world, ['allow', codeIn(reason)]);
  expect([verdictOf().verdict, verdictOf().verdict]).toEqual(['allow', 'deny']);
});

test("explain takes a stop's code", () => {
  const world = buildWorld();
  const code = codeIn(hook(world, 'ls; git push -f').reason);
  expect(lookfirst(world, ['explain', code])).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(
      /git\/force-push stopped this[^]*git push -f[^]*force-with-lease/,
    ),
  });
  expect(lookfirst(world, ['explain', '000000']).stderr).toContain('no recent stop');
});

test("a Copilot sub-agent's files are its parent's", () => {
  const world = buildWorld();
  const copilot = (fields, command) =>
    send(world, { cwd: world.project, toolName: 'bash', toolArgs: { command }, ...fields }).stdout;
  const child = { sessionId: 'child', agentId: 'child', parentAgentId: 'parent' };
  copilot(child, 'make');
  put(`${world.project}/made/a.txt`, 'made');
  copilot({ ...child, toolResult: { resultType: 'success' } }, 'make');
  expect(copilot({ sessionId: 'parent' }, 'rm -r made')).toBe('');
  expect(copilot({ sessionId: 'stranger' }, 'rm -r made')).toContain('fs/unsaved-work');
});

test("only the outermost agent's --add-dir counts, since an agent can start another", () => {
  const { home, project } = buildWorld();
  const shell = { argv: ['/bin/sh', '-c', 'hook'] };
  const foldersUnder = (...argvs) =>
    foldersGivenTo([shell, ...argvs.map((argv) => ({ argv }))], project);
  const claude = [
    '/opt/claude',
    '--add-dir',
    '../Documents',
    '../missing',
    '../Downloads',
    '-p',
    'lib',
  ];
  const gemini = ['node', '--no-warnings', '/bin/gemini', '--include-directories=../Downloads,lib'];
  expect(foldersUnder(claude, ['bash'])).toEqual([`${home}/Documents`, `${home}/Downloads`]);
  expect(foldersUnder(gemini)).toEqual([`${home}/Downloads`, `${project}/lib`]);
  expect(foldersUnder(claude, ['bash'], ['codex', 'exec'])).toEqual([]);
  expect(foldersUnder(['tool', '--add-dir', 'lib'])).toEqual([]);
});

test('a yes is remembered with copies turned off too', () => {
  const world = start(buildWorld());
  put(configOf(world), '{"checkpoints": false}');
  expect([1, 2].map(() => call(world, 'dropdb shop').verdict)).toEqual(['ask', 'allow']);
});
