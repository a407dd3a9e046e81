import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { foldersOf } from '../src/folders.ts';
import { JOURNAL_LIMITS } from '../src/journal/limits.ts';
import { lookAndRecord } from '../src/journal/looking.ts';
import { Project } from '../src/journal/project.ts';
import { tidy } from '../src/journal/tidy.ts';
import { Budget } from '../src/limits.ts';
import { onlyReads } from '../src/programs/reading-only.ts';
import { parseShell } from '../src/syntax/parse.ts';
import { startTreeSitter } from '../src/syntax/tree-sitter.ts';
import { begin, call, listed, read, start, stateOf, undo } from './support/calls.js';
import { lookfirst } from './support/fronts.js';
import { buildWorld, put } from './support/world.js';

await startTreeSitter();
const LIMITS = { ...JOURNAL_LIMITS };
afterEach(() => {
  Object.assign(JOURNAL_LIMITS, LIMITS);
  vi.useRealTimers();
});

const newWorld = () => start(buildWorld());
const remove = (path) => () => fs.rmSync(path, { recursive: true });
const reads = (command) => onlyReads(parseShell(command, new Budget()));

test.each([
  'ls -la && git -C lib status -s | head -5',
  'cd src; grep -rn "$(cat name)" . 2>/dev/null >&2',
  "sed -n '1,20p' a; find . -name '*.js' | sort -u; git branch -a",
  'for f in *.md; do wc -l "$f"; done',
])('%s only reads', (command) => expect(reads(command)).toBe(true));

test.each([
  'ls > a',
  'cat "$(tidy)"',
  'cat <(tidy)',
  'cat <<E\n$(tidy)\nE',
  'echo "${a:-$(tidy)}" ',
  'echo $((a))',
  'find . -delete',
  'find . $flags',
  'sort -uo a a',
  'uniq a b',
  "sed -n 'w a' b",
  'sed -n 1p -i a',
  'git diff --output=a',
  'git -c core.pager=tidy log',
  'git branch -D a',
  'PAGER=tidy git log',
  'rg --pre tidy a',
  './ls',
  'ls &',
])('%s may write', (command) => expect(reads(command)).toBe(false));

test('reading calls, check and explain keep nothing', () => {
  const world = newWorld();
  call(world, 'git status && cat README.md');
  call(world, { file_path: `${world.project}/README.md` }, undefined, { tool_name: 'Read' });
  for (const front of ['check', 'explain']) lookfirst(world, [front, 'rm -rf notes']);
  expect(fs.existsSync(`${stateOf(world)}/journal`)).toBe(false);
});

test('with only the before-call hook, a loss is told at the next call, and undo needs none', () => {
  const world = buildWorld();
  begin(world, 'tidy');
  fs.rmSync(`${world.project}/.env`);
  expect(begin(world, 'ls').warning).toMatch(/is gone after `tidy`: .env[^]*lookfirst undo/);
  expect(begin(world, 'make').warning).toBeUndefined();
  fs.rmSync(`${world.project}/notes`, { recursive: true });
  expect(undo(world, '--yes').stdout).toContain('notes/ideas.md');
});

test("of two agents' parallel calls, the one that caused a loss is told of it", () => {
  const world = start(newWorld(), 'other');
  const removing = begin(world, 'rm notes/ideas.md');
  const building = begin(world, 'make', { session_id: 'other' });
  fs.rmSync(`${world.project}/notes/ideas.md`);
  expect([building.end(), removing.end()]).toEqual([
    undefined,
    expect.stringContaining('notes/ideas.md'),
  ]);
  expect(listed(world)).toHaveLength(1);
});

test("another agent's declined call does not take the blame for a loss", () => {
  const world = buildWorld();
  begin(world, 'tidy');
  expect(begin(world, 'rm -r notes', { session_id: 'other' }).verdict).toBe('ask');
  fs.rmSync(`${world.project}/notes`, { recursive: true });
  expect(begin(world, 'ls').warning).toContain('notes/ideas.md');
});

test.each(['ls', 'git push -f'])(
  'with no after event, a parallel %s does not hide a loss',
  (other) => {
    const world = buildWorld();
    begin(world, 'tidy');
    begin(world, other);
    fs.rmSync(`${world.project}/.env`);
    expect(begin(world, 'make').warning).toContain('gone after `tidy`: .env');
  },
);

test('what a background job destroys later is told too', () => {
  const world = newWorld();
  call(world, { command: 'serve', run_in_background: true });
  fs.rmSync(`${world.project}/.env`);
  expect(begin(world, 'make').warning).toContain('gone after `serve`: .env');
});

test('a hook that is registered twice tells once', () => {
  const world = newWorld();
  const twins = [1, 2].map(() => begin(world, 'tidy', { tool_use_id: 'same' }));
  fs.rmSync(`${world.project}/.env`);
  expect(twins.map(({ end }) => end()).filter(Boolean)).toHaveLength(1);
  expect(listed(world)).toHaveLength(1);
});

test('what is too large is named once, by doctor too, and its loss asks', () => {
  const world = newWorld();
  const video = `${world.project}/notes/video.raw`;
  put(video, '');
  fs.truncateSync(video, JOURNAL_LIMITS.fileBytes + 1);
  const tooLarge = expect.stringContaining('no copy is kept of notes/video.raw (too large');
  expect([call(world, 'make').warning, call(world, 'make').warning]).toEqual([tooLarge, undefined]);
  expect(lookfirst(world, ['doctor']).stdout).toEqual(tooLarge);
  expect(begin(world, 'rm notes/video.raw').reason).toContain('guard/no-checkpoint');
  expect(begin(world, 'rm -r notes').reason).toMatch(/^(?![^]*A copy was kept)[^]*has no copy/);
  expect(call(world, 'tidy', remove(`${world.project}/notes`)).notice).toMatch(
    /No copy could be kept of 1 file: notes\/video.raw[^]*brings the rest back/,
  );
  expect(undo(world, '--yes').status).toBe(1);
  expect(read(`${world.project}/notes/ideas.md`)).toContain('work');
});

test('when the store cannot be written, each call says so, and a predicted loss asks', () => {
  const world = newWorld();
  put(`${stateOf(world)}/journal`, 'a file in the way');
  expect(begin(world, 'make')).toMatchObject({
    verdict: 'allow',
    warning: expect.stringContaining('no copy'),
  });
  for (const command of ['rm notes/ideas.md', 'echo x > notes/ideas.md']) {
    expect(begin(world, command).reason).toContain('guard/no-checkpoint');
  }
  expect(begin(world, 'rm README.md').verdict).toBe('allow');
});

test('a slow git does not stop a plain write, which is kept all the same', () => {
  const world = newWorld();
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const file = `${world.project}/src/app.js`;
  call(world, 'make');
  put(`${world.home}/bin/git`, `#!/bin/sh\nsleep 2\nexec ${git} "$@"\n`);
  fs.chmodSync(`${world.home}/bin/git`, 0o755);
  const slow = { ...world, env: { ...world.env, PATH: `${world.home}/bin:${world.env.PATH}` } };
  const { verdict, end } = begin(
    slow,
    { file_path: file, content: 'new\n' },
    { tool_name: 'Write' },
  );
  put(file, 'new\n');
  expect([verdict, end()]).toEqual(['allow', expect.stringContaining('src/app.js')]);
});

test('the home folder is never swept, but a file that a call names there is kept', () => {
  const built = buildWorld();
  const world = start({ ...built, project: built.home });
  const thesis = `${world.home}/Documents/thesis.md`;
  expect(call(world, 'rm Documents/thesis.md', remove(thesis))).toMatchObject({
    warning: expect.stringContaining('never copied whole'),
    notice: expect.stringContaining('thesis.md'),
  });
  const projects = `${stateOf(world)}/journal/projects`;
  expect(fs.readdirSync(`${projects}/${fs.readdirSync(projects)[0]}/blobs`)).toHaveLength(1);
  expect([undo(world, '--yes').status, fs.existsSync(thesis)]).toEqual([0, true]);
});

/** Drives one project's journal directly, so that its limits can be made small. */
function journalOf({ project: root, env }, watches) {
  const project = new Project(foldersOf(env), root, watches);
  const look = () =>
    project.exclusively(async () => {
      await lookAndRecord(project, { env, suspects: [], folders: [root] });
      project.commit();
    });
  return { project, look, tidyUp: () => project.exclusively(() => tidy(project, env)) };
}

test('past its limit the store drops edits before losses, and in time everything', async () => {
  const world = buildWorld();
  const { project, look, tidyUp } = journalOf(world);
  const kept = () => [...project.state.records.values()].map(({ worth }) => worth);
  JOURNAL_LIMITS.pastBytes = 2500;
  put(`${world.project}/lost.txt`, 'x'.repeat(1000));
  await look();
  fs.rmSync(`${world.project}/lost.txt`);
  for (const letter of 'abcd') {
    put(`${world.project}/scratch.txt`, letter.repeat(1000));
    await look();
  }
  const blobs = fs.readdirSync(project.blobs.folder).length;
  await tidyUp();
  expect([kept(), blobs - fs.readdirSync(project.blobs.folder).length]).toEqual([
    ['work', 'edits'],
    2,
  ]);
  expect(undo(world, 'lost.txt', '--yes').status).toBe(0);
  vi.useFakeTimers({
    toFake: ['Date'],
    now: Date.now() + JOURNAL_LIMITS.keptMilliseconds + 60_000,
  });
  await tidyUp();
  expect(kept()).toEqual([]);
});

test('small and precious files come first when the budget runs out', async () => {
  const world = buildWorld();
  const { project, look } = journalOf(world);
  Object.assign(JOURNAL_LIMITS, {
    smallFileBytes: 5000,
    currentBytes: 30_000,
    reservedBytes: 20_000,
  });
  for (const name of ['a.wav', 'z.sqlite']) put(`${world.project}/${name}`, name.repeat(2000));
  await look();
  expect([...project.state.tree.gaps]).toEqual([`${world.project}/a.wav`]);
});

test('a watcher that misses events, or sees a folder replaced, still finds every change', async () => {
  const world = buildWorld();
  const { project, look } = journalOf(world, true);
  const notes = `${world.project}/notes`;
  await look();
  fs.renameSync(notes, `${notes}-old`);
  put(`${notes}/deep/new.md`, 'one');
  await look();
  put(`${notes}/deep/new.md`, 'two');
  // More than the kernel queues.
  for (let at = 0; at < 20_000; at++)
    fs.utimesSync(`${world.project}/${at % 2 ? '.env' : 'README.md'}`, at, at);
  put(`${notes}/deep/last.md`, 'three');
  await look();
  const copyOf = (path) => read(project.blobs.pathOf(project.state.tree.get(path).id));
  expect([`${notes}/deep/new.md`, `${notes}/deep/last.md`].map(copyOf)).toEqual(['two', 'three']);
  project.watcher?.retire();
});

test('a commit that a crash cut short is passed over, and a newer format is named', () => {
  const world = newWorld();
  call(world, 'make');
  const projects = `${stateOf(world)}/journal/projects`;
  const ledger = `${projects}/${fs.readdirSync(projects)[0]}/ledger.jsonl`;
  fs.appendFileSync(ledger, '\n[["tree","/cut');
  expect(call(world, 'tidy', remove(`${world.project}/.env`)).notice).toContain('.env');
  expect(undo(world, '--yes').status).toBe(0);
  put(ledger, read(ledger).replace('"version":2', '"version":3'));
  expect(undo(world, '--yes').stderr).toContain('needs a newer lookfirst');
});

test('what the agent writes among output is kept, though its loss is not worth a notice', () => {
  const world = newWorld();
  const file = `${world.project}/dist/report.md`;
  call(world, { file_path: file, content: 'findings' }, () => put(file, 'findings'), {
    tool_name: 'Write',
  });
  expect(call(world, 'build', remove(`${world.project}/dist`)).notice).toBeUndefined();
  expect([undo(world, '--yes').status, read(file)]).toEqual([0, 'findings']);
});

test('each version that a long job destroys can be had', () => {
  const world = newWorld();
  const file = `${world.project}/draft.md`;
  call(world, { command: 'serve', run_in_background: true });
  for (const text of ['first', 'second']) {
    put(file, text);
    undo(world, '--list');
    fs.rmSync(file);
    undo(world, '--list');
  }
  const restored = listed(world).map(({ id }) => undo(world, id, '--yes') && read(file));
  expect(restored).toEqual(['second', 'first']);
});
