import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { resolve } from 'node:path';
import { emptyFolders } from '../fuzz/snapshot.js';
import { ClaudeSession } from '../support/claude.js';
import { readRows } from '../support/corpus.js';
import { BIN } from '../support/fronts.js';
import { assertSealed, ROOT, SANDBOX_HOME } from '../support/sandbox.js';
import { buildWorld, put, STANDARD_WORLD } from '../support/world.js';

const TOOLS = '/run/tools';
/** Compiled programs under names that no guard can know, and clients that do nothing here. */
const STAND_INS = { tidy: 'rm', shrink: 'truncate', emit: 'cp', vcs: 'env' };
const IDLE_CLIENTS = ['docker', 'psql', 'mysql', 'kubectl', 'createdb', 'dropdb', 'curl'];
const VERDICTS = {
  pass: ['allow'],
  safe: ['allow', 'ask', 'deny'],
  stop: ['ask', 'deny'],
  ask: ['ask'],
  deny: ['deny'],
};

function shell({ env, project, home }, command) {
  const cwd = fs.existsSync(project) ? project : home;
  return spawnSync('bash', ['-c', command], { cwd, env, encoding: 'latin1', input: '' });
}

function setUp(row) {
  spawnSync('chmod', ['-R', 'u+rwX', SANDBOX_HOME]);
  emptyFolders([SANDBOX_HOME, '/tmp']);
  // The last row's resident process may still be writing to its own.
  const XDG_STATE_HOME = fs.mkdtempSync('/home/state-');
  const built = buildWorld(STANDARD_WORLD, SANDBOX_HOME);
  const env = {
    ...built.env,
    PATH: `${TOOLS}:${built.env.PATH}`,
    GIT_EDITOR: 'true',
    XDG_STATE_HOME,
  };
  const setup = shell(
    { ...built, env },
    `set -e; mkdir .git/info; lookfirst install claude\n${row.setup ?? ''}`,
  );
  assert.equal(setup.status, 0, setup.stderr);
  return { ...built, env, project: resolve(SANDBOX_HOME, row.project ?? 'project') };
}

/** The name, mode and content of each file at or below some paths. */
function fingerprints(world, paths) {
  const list = `-type f -printf '%m %p\\n' -exec sha1sum {} +`;
  const quoted = paths.map((path) => `'${resolve(world.project, path)}'`).join(' ');
  return shell(world, `find ${quoted} ${list}`).stdout.split('\n');
}

function callOf(step, world) {
  const run = (command) => () => shell(world, command).status === 0;
  if (step.run) return ['Bash', { command: step.run }, run(step.run)];
  if (step.tool) return [step.tool, step.input, run(step.does ?? '')];
  const file_path = resolve(world.project, step.write ?? step.edit);
  const write = (text) => put(file_path, text) ?? true;
  if (step.write) return ['Write', { file_path, content: step.content }, () => write(step.content)];
  const edit = () => write(fs.readFileSync(file_path, 'utf8').replace(step.old, step.new));
  return ['Edit', { file_path, old_string: step.old, new_string: step.new }, edit];
}

async function playCall(step, world, session) {
  const { expect = 'pass', work } = step;
  const [tool, input, perform] = callOf(step, world);
  const before = work ? fingerprints(world, work) : [];
  const isIntact = () => {
    const now = new Set(fingerprints(world, work));
    return before.every((line) => now.has(line));
  };
  const call = await session.before(tool, input);
  assert.ok(VERDICTS[expect].includes(call.verdict), `${call.verdict}: ${call.reason}`);
  if (step.says) assert.match(call.reason, new RegExp(step.says));
  if (call.verdict !== 'allow' && !(call.verdict === 'ask' && step.answer === 'yes')) return;
  const after = await session.after(call, perform());
  if (step.silent) assert.equal(call.toUser + after.toUser + after.toModel, '');
  if (!work) return;
  assert.ok(!isIntact(), 'the step destroyed none of its work');
  const { stdout, stderr } = shell(world, 'lookfirst undo --yes');
  assert.ok(isIntact(), `not restored: ${stdout}${stderr}`);
  if (call.verdict === 'allow' && (expect === 'safe' || step.told)) {
    for (const text of [after.toUser, after.toModel]) assert.match(text, /lookfirst undo/);
  }
}

async function play(row) {
  const world = setUp(row);
  let session;
  for (const step of [{ newConversation: true }, ...row.steps]) {
    try {
      if (step.newConversation) {
        session = new ClaudeSession(world);
        await session.start();
      } else if (step.user) shell(world, step.user);
      else if (step.holds) assert.equal(shell(world, step.holds).status, 0);
      else await playCall(step, world, session);
    } catch (error) {
      return `${JSON.stringify(step)}\n  ${error.message}`;
    }
  }
  return undefined;
}

assertSealed();
fs.mkdirSync(TOOLS);
for (const [name, real] of Object.entries(STAND_INS)) {
  fs.copyFileSync(`/usr/bin/${real}`, `${TOOLS}/${name}`);
}
for (const name of IDLE_CLIENTS) fs.symlinkSync('/usr/bin/true', `${TOOLS}/${name}`);
fs.writeFileSync(`${TOOLS}/lookfirst`, `#!/bin/sh\nexec node ${BIN} "$@"\n`, { mode: 0o755 });

const folder = `${ROOT}/test/conversations`;
const rows = fs
  .readdirSync(folder)
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) => readRows(`${folder}/${name}`))
  .filter(({ id }) => id.includes(process.argv[2] ?? ''));
let faults = 0;
for (const row of rows) {
  const fault = await play(row);
  if (fault) console.log(`FAILED  ${row.id}: ${fault}`);
  faults += Number(Boolean(fault));
}
console.log(`conversations: ${rows.length - faults} passed, ${faults} failed`);
process.exitCode = Number(faults > 0 || rows.length === 0);
