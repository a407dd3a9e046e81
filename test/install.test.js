import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { asPerson, claudePayload, lookfirst, readClaudeReply } from './support/fronts.js';
import { ROOT } from './support/sandbox.js';
import { buildWorld, put, STANDARD_WORLD, throwawayFolder } from './support/world.js';

const HOSTS = ['claude', 'codex', 'copilot', 'cursor', 'devin', 'gemini', 'opencode'];
const read = (path) => readFileSync(path, 'utf8');
const commandIn = (path) => JSON.parse(read(path)).hooks.PreToolUse.at(-1).hooks[0].command;
const runHook = (command, world, text, env) =>
  spawnSync('/bin/sh', ['-c', command], {
    cwd: world.project,
    env,
    input: JSON.stringify(claudePayload(world, text)),
    encoding: 'utf8',
  });

/** Real agents on this machine must not be found. */
function newWorld(home) {
  const world = buildWorld(STANDARD_WORLD, home);
  const bin = throwawayFolder();
  for (const name of ['git', 'bash'])
    symlinkSync(
      execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(),
      `${bin}/${name}`,
    );
  return {
    ...world,
    env: { ...world.env, PATH: bin },
    settings: `${world.home}/.claude/settings.json`,
  };
}

test.for([[], ['--project']])(
  'every host is installed, passes doctor and is uninstalled without a trace %j',
  (scope) => {
    const world = newWorld();
    put(`${world.home}/.codex/config.toml`, '[hooks.state."a"]\ntrusted_hash = "b"\n');
    const { stdout, status } = lookfirst(world, ['install', ...HOSTS, ...scope, '--no-resident']);
    const paths = [...stdout.matchAll(/now guarded by (.*)/g)].map(([, path]) => path);
    expect([status, paths.length]).toEqual([0, 7]);
    const texts = paths.map(read);
    expect(texts.some((text) => text.includes(world.home) || text.includes(ROOT))).toBe(
      scope.length === 0,
    );
    expect(
      lookfirst(world, ['install', ...HOSTS, ...scope]).stdout.match(/already guarded/g),
    ).toHaveLength(7);
    expect(paths.map(read)).toEqual(texts);

    const doctor = lookfirst(world, ['doctor']);
    expect(
      [doctor.status, doctor.stdout.match(/^ok .*stops a harmful call/gm)?.length],
      doctor.stdout,
    ).toEqual([0, 7]);
    expect(doctor.stdout).toContain('one process for each call');
    expect(lookfirst(world, ['uninstall', ...scope]).status).toBe(0);
    expect(
      [...paths, `${world.home}/.local/share/lookfirst/hook`].filter((path) => existsSync(path)),
    ).toEqual([]);
  },
);

describe("the user's own settings come back byte for byte", () => {
  test.for([
    '{\n  // my model\n  "model": "x", /* inline */\n  "env": { "A": "한글" }\n}\n',
    '\uFEFF{\r\n\t"model": "x",\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}\r\n',
    '{"model":"x"}',
    '{\n    "hooks": {\n        "PreToolUse": [\n            // mine\n            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "mine" }] }\n        ]\n    }\n}\n',
    '{\n  "model": "x",\n}\n',
    '{\n  "model": "x" // why\n}\n',
  ])('%j', (text) => {
    const world = newWorld();
    put(world.settings, text);
    lookfirst(world, ['install', 'claude', '--no-resident']);
    const installed = read(world.settings);
    for (const comment of text.match(/\/\/.*|\/\*.*\*\//g) ?? [])
      expect(installed).toContain(comment);
    expect(/(?<!\r)\n/.test(installed)).toBe(!text.includes('\r'));
    expect(lookfirst(world, ['doctor']).status).toBe(0);
    lookfirst(world, ['uninstall', 'claude']);
    expect(read(world.settings)).toBe(text);
  });
});

test('a symlinked settings file stays a link and keeps its mode', () => {
  const world = newWorld();
  put(`${world.home}/dotfiles/claude.json`, '{"model": "x"}');
  chmodSync(`${world.home}/dotfiles/claude.json`, 0o600);
  mkdirSync(`${world.home}/.claude`);
  symlinkSync('../dotfiles/claude.json', world.settings);
  lookfirst(world, ['install', 'claude']);
  expect([
    lstatSync(world.settings).isSymbolicLink(),
    statSync(world.settings).mode & 0o777,
    commandIn(world.settings).includes('lookfirst'),
  ]).toEqual([true, 0o600, true]);
});

test.each([
  ['{\n  "model": \n}', ':3: value expected'],
  ['{"hooks": []}', 'is not a list of hooks'],
  ['[]', 'is not a list of hooks'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
])('the unusable file %j is left alone', (text, cause) => {
  const world = newWorld();
  put(world.settings, text);
  expect(lookfirst(world, ['install', 'claude'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(cause),
  });
  expect(readFileSync(world.settings).equals(Buffer.from(text))).toBe(true);
});

test('with no host named, install shows what it found and changes nothing until told to', () => {
  const world = newWorld();
  expect(lookfirst(world, ['install']).stderr).toContain('found no agent');
  for (const folder of ['.claude', '.gemini']) mkdirSync(`${world.home}/${folder}`);
  expect(lookfirst(world, ['install']).stdout.match(/^\w+(?=.*will create)/gm)).toEqual([
    'Claude',
    'Gemini',
  ]);
  asPerson(world, ['install'], 'n');
  expect(existsSync(world.settings)).toBe(false);
  asPerson(world, ['install'], 'y');
  expect(existsSync(world.settings)).toBe(true);
});

test('the hook survives odd paths and an empty PATH, and blocks when the install has moved', () => {
  const world = newWorld(`${throwawayFolder()}/내 집 it's $HOME`);
  const copy = `${world.home}/look first`;
  for (const name of ['dist', 'grammars', 'package.json'])
    cpSync(`${ROOT}/${name}`, `${copy}/${name}`, { recursive: true });
  symlinkSync(`${ROOT}/node_modules`, `${copy}/node_modules`);
  lookfirst(world, ['install', 'claude', '--no-resident'], { bin: `${copy}/dist/lookfirst.cjs` });
  const verdictOf = (text) =>
    readClaudeReply(
      runHook(commandIn(world.settings), world, text, { HOME: world.home, PATH: '/nowhere' }),
    ).verdict;
  expect(['rm -rf docs', 'rm -rf notes'].map(verdictOf)).toEqual(['allow', 'ask']);
  renameSync(copy, `${copy} 2`);
  expect(verdictOf('ls')).toBe('exit 2');
  expect(lookfirst(world, ['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/is gone[^]*fix: lookfirst install claude/),
  });
});

test("a project's hook works for a teammate who has lookfirst, and tells one who has not", () => {
  const world = newWorld();
  lookfirst(world, ['install', 'claude', '--project']);
  const command = commandIn(`${world.project}/.claude/settings.json`);
  const teammate = buildWorld();
  expect(runHook(command, teammate, 'ls', { ...teammate.env, PATH: world.env.PATH })).toMatchObject(
    { status: 2, stderr: expect.stringContaining('lookfirst install') },
  );
  mkdirSync(`${teammate.project}/node_modules/.bin`);
  symlinkSync(`${ROOT}/dist/lookfirst.cjs`, `${teammate.project}/node_modules/.bin/lookfirst`);
  expect(
    ['ls', 'rm -rf notes'].map(
      (text) => readClaudeReply(runHook(command, teammate, text, teammate.env)).verdict,
    ),
  ).toEqual(['allow', 'ask']);
});

function keepOnlyBeforeHook({ settings }) {
  const { PreToolUse } = JSON.parse(read(settings)).hooks;
  put(settings, JSON.stringify({ hooks: { PreToolUse } }));
}

test('installing over an older install gives the file that a new one would', () => {
  const world = newWorld();
  lookfirst(world, ['install', 'claude']);
  const fresh = read(world.settings);
  const [entry] = JSON.parse(fresh).hooks.PreToolUse;
  const older = { hooks: { PreToolUse: [{ ...entry, matcher: '^(Bash|Write)$' }] } };
  put(world.settings, `${JSON.stringify(older, undefined, 2)}\n`);
  lookfirst(world, ['install', 'claude']);
  expect(read(world.settings)).toBe(fresh);
});

test('an after-call hook blocks nothing, even when the guard is gone or the payload is bad', () => {
  const world = newWorld();
  lookfirst(world, ['install', 'claude', '--no-resident']);
  lookfirst(world, ['install', 'claude', '--project']);
  const commands = [world.settings, `${world.project}/.claude/settings.json`].map(
    (path) => JSON.parse(read(path)).hooks.PostToolUse[0].hooks[0].command,
  );
  const send = (command) =>
    spawnSync('/bin/sh', ['-c', command], { env: world.env, input: '{"cut', encoding: 'utf8' });
  for (const command of commands) {
    expect(send(command)).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('JSON'),
    });
  }
  put(`${world.home}/.local/share/lookfirst/hook`, 'exit 2');
  expect(commands.map((command) => send(command).status)).toEqual([0, 0]);
});

test.each([
  [
    'claude',
    (world) => put(`${world.project}/.claude/settings.local.json`, '{"disableAllHooks": true}'),
    'disableAllHooks in',
  ],
  [
    'claude',
    (world) => put(world.settings, read(world.settings).replace('.*', 'Bash')),
    'has been changed',
  ],
  [
    'claude',
    (world) => put(`${world.home}/.local/share/lookfirst/hook`, 'exit 0'),
    'lets a harmful call through',
  ],
  [
    'gemini',
    (world) => put(`${world.project}/.gemini/settings.json`, '{"hooksConfig": {"enabled": false}}'),
    'hooksConfig.enabled in',
  ],
  ['claude', keepOnlyBeforeHook, 'no after-call hook.*install again'],
  [
    'claude',
    (world) => put(`${world.home}/.local/state/lookfirst/journal`, ''),
    'no copy can be kept',
  ],
  ['codex', () => {}, 'not trusted'],
  [
    'codex',
    (world) => put(`${world.home}/.codex/config.toml`, '[features]\nhooks = false\n'),
    'hooks = false in',
  ],
])('doctor notices when %s is switched off (%#)', (host, sabotage, cause) => {
  const world = newWorld();
  lookfirst(world, ['install', host, '--no-resident']);
  sabotage(world);
  expect(lookfirst(world, ['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(new RegExp(`${cause}.*\\n +fix: `)),
  });
});
