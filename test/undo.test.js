import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { begin, call, listed, read, start, stateOf, undo } from './support/calls.js';
import { asPerson, lookfirst } from './support/fronts.js';
import { ROOT } from './support/sandbox.js';
import { buildWorld, put, STANDARD_WORLD } from './support/world.js';

const newWorld = (spec) => start(buildWorld(spec));
const remove = (path) => () => fs.rmSync(path, { recursive: true });
const modeOf = (path) => fs.statSync(path).mode & 0o777;

test('contents, modes, symlinks, empty folders and long names come back', () => {
  const world = newWorld();
  const notes = `${world.project}/notes`;
  const bytes = Buffer.from([0, 255, 254, 13, 10]);
  const long = `${notes}/${'n'.repeat(255)}`;
  put(`${notes}/깊은 곳/run`, bytes);
  put(long, 'long');
  fs.chmodSync(`${notes}/깊은 곳/run`, 0o751);
  fs.chmodSync(`${notes}/깊은 곳`, 0o700);
  fs.mkdirSync(`${notes}/empty`);
  fs.symlinkSync('ideas.md', `${notes}/link`);
  const { reason, end } = begin(world, 'rm -rf notes');
  const [, id] = /A copy was kept.*lookfirst undo (\w{10})/.exec(reason);
  expect(undo(world, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('nothing to undo'),
  });
  fs.rmSync(notes, { recursive: true });
  expect(end()).toBeUndefined();
  expect([undo(world).status, asPerson(world, ['undo'], 'n').status, fs.existsSync(notes)]).toEqual(
    [1, 1, false],
  );
  expect(asPerson(world, ['undo', id]).stdout).toMatch(
    /rm -rf notes\n[^]*notes\/ideas.md[^]*Restored 4 items/,
  );
  expect([
    fs.readFileSync(`${notes}/깊은 곳/run`),
    [`${notes}/깊은 곳/run`, `${notes}/깊은 곳`].map(modeOf),
    fs.readlinkSync(`${notes}/link`),
    fs.readdirSync(`${notes}/empty`),
    read(long),
  ]).toEqual([bytes, [0o751, 0o700], 'ideas.md', [], 'long']);
  expect(modeOf(`${stateOf(world)}/journal`) & 0o077).toBe(0);
});

test('stashes, commits and staged text come back, even after git has purged them', () => {
  const world = newWorld({ ...STANDARD_WORLD, files: { 'a.txt': 'restaged' } });
  const { git } = world;
  const state = () =>
    git('rev-parse', 'stash', 'wip-unmerged', ':a.txt') + git('stash', 'show', '-p');
  const before = state();
  const steps = [
    'stash clear',
    'branch -D wip-unmerged',
    'reset -q',
    'reflog expire --expire=now --all',
    'gc -q --prune=now',
  ];
  call(world, 'tidy', () => steps.forEach((step) => git(...step.split(' '))));
  expect(() => git('cat-file', '-e', before.split('\n')[1])).toThrow('Command failed');
  expect(undo(world, '--yes').status).toBe(0);
  expect(state()).toBe(before);
  git('fsck', '--full');
});

test('commits of a branch that has moved on come back on a new branch', () => {
  const world = newWorld();
  const tip = world.git('rev-parse', 'wip-unmerged').trim();
  call(world, 'git branch -f wip-unmerged main', () =>
    world.git('branch', '-f', 'wip-unmerged', 'main'),
  );
  expect(undo(world, '--yes').stdout).toContain(`on the new branch recovered-${tip.slice(0, 8)}`);
  expect(world.git('branch', '--contains', tip).trim()).toBe(`recovered-${tip.slice(0, 8)}`);
});

test('a rewrite can be previewed, and restoring keeps what it replaces', () => {
  const world = newWorld();
  const file = `${world.project}/src/app.js`;
  const before = read(file);
  const write = { file_path: file, content: 'new\n' };
  expect(call(world, write, () => put(file, 'new\n'), { tool_name: 'Write' })).toEqual({
    verdict: 'allow',
    notice: expect.stringContaining('src/app.js (replaced)'),
  });
  expect(undo(world, '--diff').stdout).toMatch(/^-new\n[^]*^\+# work in src\/app.js/m);
  const [, redo] = /kept: lookfirst undo (\w+)/.exec(undo(world, '--yes').stdout);
  expect([read(file), undo(world, '--yes').status]).toEqual([before, 1]);
  undo(world, redo, '--yes');
  expect(read(file)).toBe('new\n');
});

test('the list says when, which call and what went, and an id and a path pick from it', () => {
  const world = newWorld();
  const paths = ['notes/ideas.md', '.env', 'src/app.js'].map((path) => `${world.project}/${path}`);
  call(world, 'tidy notes/ideas.md .env', () =>
    paths.slice(0, 2).forEach((path) => fs.rmSync(path)),
  );
  call(world, 'rm src/app.js', remove(paths[2]));
  expect(undo(world, '--list').stdout).toMatch(
    /^\w{10} {2}[\d-]+ [\d:]+ {2}rm src\/app.js\n {2}src\/app.js \(deleted\)\n.*tidy notes\/ideas.md .env\n/,
  );
  expect(listed(world)).toMatchObject([
    { action: 'rm src/app.js', whole: true, gone: 1 },
    { gone: 2 },
  ]);
  undo(world, listed(world)[1].id, 'notes', '--yes');
  expect(paths.map((path) => fs.existsSync(path))).toEqual([true, false, false]);
  expect(undo(world, '0123456789').stderr).toContain('nothing was lost under the id 0123456789');
});

test("a path brings back a file's earlier versions, which a plain undo leaves alone", () => {
  const world = newWorld();
  const file = `${world.project}/notes/ideas.md`;
  const first = read(file);
  for (const line of ['second\n', 'third\n'])
    call(world, 'edit', () => fs.appendFileSync(file, line));
  expect(undo(world, '--yes').status).toBe(1);
  const versions = listed(world, 'notes/ideas.md');
  undo(world, 'notes/ideas.md', '--yes');
  expect(read(file)).toBe(`${first}second\n`);
  undo(world, versions[1].id, 'notes/ideas.md', '--yes');
  expect(read(file)).toBe(first);
});

test('what the user deletes after declining a call is not undone, but can be had by its path', () => {
  const world = newWorld();
  const notes = `${world.project}/notes`;
  expect(begin(world, 'rm -rf notes').verdict).toBe('ask');
  fs.rmSync(notes, { recursive: true });
  expect(call(world, 'make').notice).toBeUndefined();
  expect([undo(world, '--yes').status, fs.existsSync(notes)]).toEqual([1, false]);
  expect([undo(world, 'notes', '--yes').status, fs.existsSync(`${notes}/ideas.md`)]).toEqual([
    0,
    true,
  ]);
});

test('a renamed project finds its copies', () => {
  const world = newWorld();
  call(world, 'tidy', remove(`${world.project}/notes`));
  const project = `${world.home}/새 이름`;
  fs.renameSync(world.project, project);
  expect(undo({ ...world, project }, '--yes').status).toBe(0);
  expect([read(`${project}/notes/ideas.md`), fs.existsSync(world.project)]).toEqual([
    '# work in notes/ideas.md\n',
    false,
  ]);
});

test('nothing is written through a symlink that has appeared', () => {
  const world = newWorld();
  const { home, project } = world;
  call(world, 'tidy', () => {
    for (const name of ['notes', '.env']) fs.rmSync(`${project}/${name}`, { recursive: true });
    fs.symlinkSync(`${home}/Downloads`, `${project}/notes`);
    fs.symlinkSync(`${home}/.bashrc`, `${project}/.env`);
  });
  expect(undo(world, '--yes').stdout).toContain('notes.set-aside');
  expect([
    fs.readdirSync(`${home}/Downloads`),
    read(`${home}/.bashrc`),
    read(`${project}/.env`),
    read(`${project}/notes/ideas.md`),
  ]).toEqual([[], '# contents of ~/.bashrc\n', '# work in .env\n', '# work in notes/ideas.md\n']);
});

test.each([
  ['cut short', (path) => fs.truncateSync(path, 1)],
  ['altered', (path) => put(path, read(path).toUpperCase())],
  ['missing', fs.rmSync],
])('a copy that is %s is never restored', (_, damage) => {
  const world = newWorld();
  const file = `${world.project}/src/app.js`;
  const id = world.git('hash-object', file).trim();
  call(world, 'tidy', () => put(file, 'later\n'));
  const projects = `${stateOf(world)}/journal/projects`;
  damage(`${projects}/${fs.readdirSync(projects)[0]}/blobs/${id}`);
  expect(undo(world, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('damaged'),
  });
  expect(read(file)).toBe('later\n');
});

test('copies can be turned off and purged', () => {
  const world = newWorld();
  const journal = `${stateOf(world)}/journal`;
  call(world, 'make');
  const purges = [undo(world, '--purge').status, undo(world, '--purge', '--yes').status];
  expect([...purges, fs.existsSync(journal)]).toEqual([1, 0, false]);
  put(`${world.home}/.config/lookfirst/config.jsonc`, '{"checkpoints": false}');
  expect([call(world, 'rm notes/ideas.md').verdict, fs.existsSync(journal)]).toEqual([
    'allow',
    false,
  ]);
});

test('a store of version 1 opens and restores', () => {
  const world = buildWorld({ ...STANDARD_WORLD, files: { 'a.txt': 'clean' }, links: {} });
  const { project, git } = world;
  const checkpoints = `${stateOf(world)}/checkpoints`;
  fs.cpSync(`${ROOT}/test/fixtures/store-v1`, stateOf(world), { recursive: true });
  for (const name of fs.readdirSync(checkpoints).filter((each) => each.endsWith('.json'))) {
    put(
      `${checkpoints}/${name}`,
      read(`${checkpoints}/${name}`).replaceAll('/home/dev', world.home),
    );
  }
  expect(call(world, 'make', () => {}, { session_id: 'old' }).verdict).toBe('allow');
  expect(listed(world).map(({ action }) => action)).toEqual([
    'git reset',
    'git branch -D alone',
    'rm -rf notes',
  ]);
  expect([1, 2, 3, 4].map(() => undo(world, '--yes').status)).toEqual([0, 0, 0, 1]);
  expect([
    read(`${project}/notes/글.md`),
    fs.readlinkSync(`${project}/notes/link`),
    git('show', 'alone:alone.txt'),
    git('show', ':a.txt'),
  ]).toEqual([
    '# work in notes/글.md\n',
    'ideas.md',
    'alone\n',
    '# contents of a.txt\n# work staged in a.txt\n',
  ]);
  expect(lookfirst(world, ['log']).stdout).toContain('git branch -D alone');
});
