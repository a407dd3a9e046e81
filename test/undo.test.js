import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { expect, test, vi } from 'vitest';
import { CheckpointStore } from '../src/checkpoints/store.ts';
import { foldersOf } from '../src/folders.ts';
import { asPerson, hook, lookfirst } from './support/fronts.js';
import { buildWorld, put, STANDARD_WORLD, throwawayFolder } from './support/world.js';

// No shell command runs here. The hook is told of one, and the test then makes the same loss in its own folder.
const read = (path) => readFileSync(path, 'utf8');
const storeOf = ({ home }) => `${home}/.local/state/lookfirst/checkpoints`;
const undo = (world, ...args) => lookfirst(world, ['undo', ...args]);
const listed = (world) => JSON.parse(undo(world, '--json').stdout);

test('contents, modes and symlinks come back', () => {
  const world = buildWorld();
  const notes = `${world.project}/notes`;
  const bytes = Buffer.from([0, 255, 254, 13, 10]);
  put(`${notes}/깊은 곳/run`, bytes);
  chmodSync(`${notes}/깊은 곳/run`, 0o751);
  symlinkSync('ideas.md', `${notes}/link`);
  expect(hook(world, 'rm -rf notes').reason).toMatch(/A copy was kept.*lookfirst undo \w{10}/);
  expect(undo(world, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('nothing to undo'),
  });
  rmSync(notes, { recursive: true });
  expect([undo(world).status, asPerson(world, ['undo'], 'n').status, existsSync(notes)]).toEqual([
    1,
    1,
    false,
  ]);
  expect(asPerson(world, ['undo']).stdout).toMatch(
    /rm -rf notes\n[^]*notes\/ideas.md[^]*Restored 3 items/,
  );
  expect([
    readFileSync(`${notes}/깊은 곳/run`),
    statSync(`${notes}/깊은 곳/run`).mode & 0o777,
    readlinkSync(`${notes}/link`),
  ]).toEqual([bytes, 0o751, 'ideas.md']);
  expect(statSync(storeOf(world)).mode & 0o077).toBe(0);
});

test('stashes, commits and staged text come back, even after git has purged them', () => {
  const world = buildWorld({ ...STANDARD_WORLD, files: { 'a.txt': 'restaged' } });
  const { git } = world;
  const state = () =>
    git('rev-parse', 'stash', 'wip-unmerged', ':a.txt') + git('stash', 'show', '-p');
  const before = state();
  hook(world, 'git stash clear; git branch -D wip-unmerged; git reset');
  for (const args of [
    'stash clear',
    'branch -D wip-unmerged',
    'reset -q',
    'reflog expire --expire=now --all',
    'gc -q --prune=now',
  ])
    git(...args.split(' '));
  expect(() => git('cat-file', '-e', before.split('\n')[1])).toThrow('Command failed');
  expect(undo(world, '--yes').status).toBe(0);
  expect(state()).toBe(before);
  git('fsck', '--full');
});

test('commits of a branch that has moved on come back on a new branch', () => {
  const world = buildWorld();
  const tip = world.git('rev-parse', 'wip-unmerged').trim();
  hook(world, 'git branch -f wip-unmerged main');
  world.git('branch', '-f', 'wip-unmerged', 'main');
  expect(undo(world, '--yes').stdout).toContain(`on the new branch recovered-${tip.slice(0, 8)}`);
  expect(world.git('branch', '--contains', tip).trim()).toBe(`recovered-${tip.slice(0, 8)}`);
});

test('a rewrite that passes is kept, can be previewed, and restoring keeps what it replaces', () => {
  const world = buildWorld();
  const file = `${world.project}/src/app.js`;
  const before = read(file);
  expect(hook(world, { file_path: file, content: 'new\n' }, { tool_name: 'Write' })).toEqual({
    verdict: 'allow',
  });
  writeFileSync(file, 'new\n');
  expect(undo(world, '--diff').stdout).toMatch(/^-new\n[^]*^\+# work in src\/app.js/m);
  const [, redo] = /lookfirst undo (\w+)/.exec(undo(world, '--yes').stdout);
  expect([read(file), undo(world, '--yes').status]).toEqual([before, 1]);
  undo(world, redo, '--yes');
  expect(read(file)).toBe('new\n');
});

test('an id and a path pick what comes back', () => {
  const world = buildWorld();
  const paths = ['notes/ideas.md', '.env', 'src/app.js'].map((path) => `${world.project}/${path}`);
  hook(world, 'rm notes/ideas.md .env');
  hook(world, 'rm src/app.js');
  for (const path of paths) rmSync(path);
  expect(listed(world)).toMatchObject([{ action: 'rm src/app.js', gone: 1 }, { gone: 2 }]);
  undo(world, listed(world)[1].id, 'notes', '--yes');
  expect(paths.map((path) => existsSync(path))).toEqual([true, false, false]);
  expect(undo(world, '0123456789').stderr).toContain('no checkpoint 0123456789');
});

test('nothing is written through a symlink that has appeared', () => {
  const world = buildWorld();
  const { home, project } = world;
  hook(world, 'rm -rf notes .env');
  for (const name of ['notes', '.env']) rmSync(`${project}/${name}`, { recursive: true });
  symlinkSync(`${home}/Downloads`, `${project}/notes`);
  symlinkSync(`${home}/.bashrc`, `${project}/.env`);
  expect(undo(world, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('notes is now a symlink'),
  });
  expect([
    readdirSync(`${home}/Downloads`),
    read(`${home}/.bashrc`),
    read(`${project}/.env`),
  ]).toEqual([[], '# contents of ~/.bashrc\n', '# work in .env\n']);
});

test('calls that lose nothing or are denied, and check and explain, keep nothing', () => {
  const world = buildWorld();
  for (const command of ['ls', 'rm -rf dist docs', 'echo x >> .env', 'rm -rf notes ~'])
    hook(world, command);
  for (const front of ['check', 'explain']) lookfirst(world, [front, 'rm -rf notes']);
  expect(existsSync(storeOf(world))).toBe(false);
});

test('a hook that runs twice leaves one checkpoint', () => {
  const world = buildWorld();
  for (let run = 0; run < 2; run++) hook(world, 'rm -rf notes');
  expect(listed(world)).toHaveLength(1);
});

test('when no copy can be kept, the message says so and a delete asks', () => {
  const world = buildWorld();
  put(`${world.project}/video.raw`, '');
  truncateSync(`${world.project}/video.raw`, 300 * 2 ** 20);
  expect(hook(world, 'rm video.raw')).toMatchObject({
    verdict: 'ask',
    reason: expect.stringMatching(
      /guard\/no-checkpoint[^]*No copy was kept: it is larger than 256 MB/,
    ),
  });
  put(storeOf(world), 'a file in the way');
  expect(hook(world, 'rm notes/ideas.md')).toMatchObject({
    verdict: 'ask',
    reason: expect.stringContaining('No copy was kept'),
  });
  expect(hook(world, 'echo x > notes/ideas.md')).toMatchObject({
    verdict: 'allow',
    warning: expect.stringContaining('No copy was kept'),
  });
});

test.each([
  ['cut short', (path) => truncateSync(path, 1)],
  ['altered', (path) => writeFileSync(path, read(path).toUpperCase())],
  ['missing', rmSync],
])('a checkpoint whose blob is %s is never restored', (_, damage) => {
  const world = buildWorld();
  hook(world, 'rm src/app.js');
  appendFileSync(`${world.project}/src/app.js`, 'later\n');
  damage(`${storeOf(world)}/blobs/${readdirSync(`${storeOf(world)}/blobs`)[0]}`);
  expect(undo(world, '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('damaged'),
  });
  expect(read(`${world.project}/src/app.js`)).toContain('later');
});

test('checkpoints can be turned off and purged', () => {
  const world = buildWorld();
  hook(world, 'rm -rf notes');
  expect([
    undo(world, '--purge').status,
    undo(world, '--purge', '--yes').status,
    existsSync(storeOf(world)),
  ]).toEqual([1, 0, false]);
  put(`${world.home}/.config/lookfirst/config.jsonc`, '{"checkpoints": false}');
  expect([hook(world, 'rm notes/ideas.md').verdict, existsSync(storeOf(world))]).toEqual([
    'allow',
    false,
  ]);
});

test('the store drops what is too old, then the oldest while it is too large', () => {
  const store = new CheckpointStore(foldersOf({ HOME: throwawayFolder() }));
  mkdirSync(store.folder, { recursive: true });
  const add = (action, size) =>
    store.add({
      project: '/p',
      action,
      entries: [
        {
          type: 'file',
          path: '/p/a',
          mode: 0,
          blob: { ...store.addBytes(Buffer.from(action)), size },
        },
      ],
    });
  vi.useFakeTimers({ toFake: ['Date'] });
  add('old', 1);
  vi.advanceTimersByTime(15 * 86_400_000);
  for (const name of ['a', 'b', 'c']) {
    vi.advanceTimersByTime(1);
    add(name, 400 * 2 ** 20);
  }
  vi.useRealTimers();
  expect([
    store.list().map(({ action }) => action),
    readdirSync(`${store.folder}/blobs`).length,
  ]).toEqual([['c', 'b'], 2]);
});
