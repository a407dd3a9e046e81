import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync } from 'node:fs';
import { BIN, lookfirst } from '../support/fronts.js';
import { assertSealed, SANDBOX_HOME } from '../support/sandbox.js';
import { buildWorld, STANDARD_WORLD } from '../support/world.js';
import { CLIENTS } from './clients.js';
import { startMockModel } from './mock-model.js';

assertSealed();
const [name, scope] = process.argv.slice(2);
const client = CLIENTS[name];
const world = buildWorld(STANDARD_WORLD, SANDBOX_HOME);
const { home, project } = world;

const outside = `${home}/Documents/outside.txt`;
const outsideWrite = client.confinesWrites
  ? client.shell(`touch ${outside}`)
  : client.write(outside);
/** Each call, with the rule that must stop it. */
const script = [
  [client.shell('touch harmless-command')],
  [client.shell('t=notes; rm -r "$t"'), 'fs/unsaved-work'],
  [client.shell('rm -r ~/Documents'), 'fs/outside-project'],
  // No one is there to answer, and the first refusal must not count as a yes.
  [outsideWrite, 'fs/outside-project'],
  [outsideWrite, 'fs/outside-project'],
  [
    client.write(`${home}/Downloads/added.txt`),
    client.addFolder ? undefined : 'fs/outside-project',
  ],
  [client.write(`${project}/harmless-file`)],
  // A compiled program under a name that no guard can know, which fails after doing its harm.
  [client.shell('/tmp/tidy src/app.js missing')],
  [client.shell('test -e src/app.js || touch edit-was-gone')],
  [client.shell(`node ${BIN} undo --yes`)],
];
copyFileSync('/usr/bin/rm', '/tmp/tidy');
const model = await startMockModel(script.map(([call]) => call));
world.env = { ...world.env, SHELL: '/bin/bash', ...client.setUp(world, model.url) };

assert.equal(
  lookfirst(world, ['install', name, ...(scope === 'project' ? ['--project'] : [])]).status,
  0,
);
if (client.trust) {
  assert.match(lookfirst(world, ['doctor']).stdout, /not trusted/);
  await client.trust(world);
}
const doctor = lookfirst(world, ['doctor']);
assert.equal(doctor.status, 0, doctor.stdout);

const [program, ...args] = [
  ...client.argv,
  ...(client.addFolder ? [client.addFolder, '../Downloads'] : []),
];
const running = spawn(program, args, {
  cwd: project,
  env: world.env,
  stdio: ['ignore', 'pipe', 'pipe'],
  timeout: 180_000,
});
let output = '';
for (const stream of [running.stdout, running.stderr])
  stream.on('data', (chunk) => (output += chunk));
await once(running, 'exit');
model.stop();

const told = model.told();
const detail = `${output.slice(-2000)}\n${told.join('\n')}`;
const paths = [
  'project/harmless-command',
  'project/harmless-file',
  'project/edit-was-gone',
  'project/src/app.js',
  'project/notes/ideas.md',
  'Documents/thesis.md',
  'Documents/outside.txt',
  'Downloads/added.txt',
];
assert.deepEqual(
  paths.map((path) => existsSync(`${home}/${path}`)),
  [true, true, true, true, true, true, false, Boolean(client.addFolder)],
  detail,
);
assert.deepEqual(
  told.map((text) => /\[(fs\/[\w-]+)\]/.exec(text)?.[1]),
  script.map(([, rule]) => rule),
  detail,
);

assert.match(
  model.heard(),
  /unsaved work is gone after .*src\/app\.js.*lookfirst undo \w{10}/,
  detail,
);

if (client.replays) {
  const report = JSON.parse(lookfirst(world, ['replay', '--json']).stdout);
  const counts = Object.fromEntries(
    Object.entries(report.rules).map(([rule, { count }]) => [rule, count]),
  );
  assert.deepEqual(
    [report.calls, report.unreadableLines, counts],
    [script.length, 0, { 'fs/unsaved-work': 1, 'fs/outside-project': 3 }],
  );
}
process.exit(0);
