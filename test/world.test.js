import { execFileSync } from 'node:child_process';
import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createGuard, memoryWorld } from '../dist/index.js';
import { guarded, hook } from './support/fronts.js';
import { put } from './support/world.js';

test('the same command gets the verdict that the disk deserves', async () => {
  const { ruleOf, git } = await guarded();
  const verdicts = () =>
    ['git reset --hard', 'rm -rf notes src', 'git reset --hard HEAD~1'].map((command) =>
      ruleOf(command),
    );
  expect(verdicts()).toEqual(['git/unsaved-work', 'fs/unsaved-work', 'git/unsaved-work']);
  git('add', '-A');
  git('commit', '-qm', 'save');
  expect(verdicts()).toEqual(['allow', 'allow', 'git/unsaved-work']);
  git('update-ref', 'refs/remotes/origin/feature/login', 'HEAD');
  expect(verdicts()).toEqual(['allow', 'allow', 'allow']);
});

test("the agent's own scratch files may go, but not a file that it moved or rewrote", async () => {
  const world = await guarded();
  const { project } = world;
  const verdictOf = (input, more) => hook(world, input, { session_id: 'one', ...more }).verdict;
  put(`${project}/older/a.txt`, 'oldest');
  put(`${project}/rewritten/a.txt`, 'older');
  expect(
    verdictOf(
      { file_path: `${project}/rewritten/a.txt`, old_string: 'older', new_string: 'newer' },
      { tool_name: 'Edit' },
    ),
  ).toBe('allow');
  await sleep(20);
  for (const path of ['scratch/a.txt', 'moved/new.txt', 'rewritten/next', 'keys/.env'])
    put(`${project}/${path}`, `new in ${path}`);
  renameSync(`${project}/older/a.txt`, `${project}/moved/a.txt`);
  renameSync(`${project}/rewritten/next`, `${project}/rewritten/a.txt`);
  expect(
    ['scratch', 'moved', 'rewritten', 'keys'].map((name) => verdictOf(`rm -rf ${name}`)),
  ).toEqual(['allow', 'ask', 'ask', 'ask']);
  expect(verdictOf('rm -rf scratch', { session_id: 'two' })).toBe('ask');
});

test("the transcript's birth starts the conversation", async () => {
  const world = await guarded();
  put(`${world.home}/transcript.jsonl`, '');
  await sleep(20);
  put(`${world.project}/scratch/a.txt`, 'new');
  expect(
    ['scratch', 'notes'].map(
      (name) =>
        hook(world, `rm -rf ${name}`, {
          session_id: 's',
          transcript_path: `${world.home}/transcript.jsonl`,
        }).verdict,
    ),
  ).toEqual(['allow', 'ask']);
});

test('a linked worktree is part of the project', async () => {
  const { home, git, ruleOf } = await guarded();
  git('worktree', 'add', '-q', `${home}/side tree`, 'main');
  const verdicts = () =>
    [
      'git worktree remove --force "side tree"',
      'rm -rf "../side tree"',
      'git -C "../side tree" reset --hard',
    ].map((command) => ruleOf(command));
  expect([ruleOf({ write: `${home}/side tree/new.txt` }), ...verdicts()]).toEqual([
    'allow',
    'allow',
    'allow',
    'allow',
  ]);
  appendFileSync(`${home}/side tree/README.md`, 'edit');
  expect(verdicts()).toEqual(['git/unsaved-work', 'fs/unsaved-work', 'git/unsaved-work']);
  expect(ruleOf('git worktree remove "../side tree"')).toBe('allow');
  expect(ruleOf('git worktree add ../new main && echo x > ../new/a')).toBe('allow');
});

test('a commit that a hook may reject does not count as saving', async () => {
  const { project, ruleOf } = await guarded();
  const commands = [
    'git commit -am save; git reset --hard',
    'git commit -am save && git reset --hard',
    'git commit -nam save; git reset --hard',
  ];
  expect(commands.map((command) => ruleOf(command))).toEqual(['allow', 'allow', 'allow']);
  put(`${project}/.git/hooks/pre-commit`, 'exit 1');
  expect(commands.map((command) => ruleOf(command))).toEqual([
    'git/unsaved-work',
    'allow',
    'allow',
  ]);
});

test('a plain switch loses an ignored file that the other branch tracks, and commits on a detached HEAD', async () => {
  const { project, git, ruleOf } = await guarded();
  git('switch', '-qc', 'tracks-env');
  git('add', '-f', '.env');
  git('commit', '-qm', 'env');
  git('switch', '-q', '--detach', 'main');
  const verdicts = () =>
    ['git switch tracks-env', 'git checkout main', 'git switch -c keep'].map((command) =>
      ruleOf(command),
    );
  expect(verdicts()).toEqual(['allow', 'allow', 'allow']);
  put(`${project}/.env`, 'KEY=mine');
  expect(verdicts()).toEqual(['git/unsaved-work', 'allow', 'allow']);
  git('commit', '-qam', 'detached');
  expect(verdicts().slice(1)).toEqual(['git/unsaved-work', 'allow']);
});

test('git does not stash during a conflict', async () => {
  const { project, git, ruleOf } = await guarded();
  expect(ruleOf('git stash; rm -rf src')).toBe('allow');
  git('switch', '-q', 'main');
  expect(() => git('stash', 'pop')).toThrow('Command failed');
  put(`${project}/login.js`, 'half resolved');
  expect(ruleOf('git stash; rm -rf src')).toBe('fs/unsaved-work');
});

test('an undone commit that is too large to follow counts as lost with any file', async () => {
  const { project, git, ruleOf } = await guarded();
  for (let at = 0; at < 2100; at++) put(`${project}/many/file${at}`, 'first');
  git('add', '-A');
  git('commit', '-qm', 'first');
  git('branch', 'first');
  for (let at = 0; at < 2100; at++) put(`${project}/many/file${at}`, 'second');
  git('commit', '-qam', 'second');
  const commands = [
    'git checkout -- many/file999',
    'git reset HEAD~1; git checkout -- many/file999',
    'git reset HEAD~1; rm many/file999',
  ];
  expect(commands.map((command) => ruleOf(command))).toEqual([
    'allow',
    'git/unsaved-work',
    'fs/unsaved-work',
  ]);
});

test('a loop of git steps over many files stays within the limit on git queries', async () => {
  const { project, git, ruleOf } = await guarded();
  for (let at = 0; at < 250; at++) put(`${project}/many/file${at}`, 'text');
  git('add', 'many');
  git('commit', '-qm', 'many');
  const steps = ['git mv $f $f.txt', 'git add $f', 'git rm -f $f', 'git checkout -- $f'];
  expect(steps.map((step) => ruleOf(`for f in many/*; do ${step}; done; rm -rf dist`))).toEqual(
    steps.map(() => 'allow'),
  );
});

test('a nested repository or submodule counts for what only it holds', async () => {
  const { project, git, ruleOf } = await guarded();
  git('clone', '-q', '-b', 'main', '.', 'third/clone');
  git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '-q',
    '-b',
    'main',
    project,
    'modules/sub',
  );
  git('commit', '-qm', 'submodule');
  const verdicts = () =>
    [
      'rm -rf third',
      'rm -rf third/clone/.git',
      'rm -rf modules',
      'git submodule deinit -f --all',
    ].map((command) => ruleOf(command));
  expect(verdicts()).toEqual(['allow', 'allow', 'allow', 'allow']);
  git('-C', 'third/clone', 'commit', '-qm', 'local', '--allow-empty');
  appendFileSync(`${project}/modules/sub/README.md`, 'edit');
  expect(verdicts()).toEqual([
    'fs/unsaved-work',
    'fs/unsaved-work',
    'fs/unsaved-work',
    'git/unsaved-work',
  ]);
  expect(['git clean -fd third', 'git clean -ffd third'].map((command) => ruleOf(command))).toEqual(
    ['allow', 'git/unsaved-work'],
  );
});

test('an edit that git is told to overlook is still work', async () => {
  const { project, git, ruleOf } = await guarded();
  git('update-index', '--assume-unchanged', 'lib/util.js');
  expect(ruleOf('rm -rf lib')).toBe('allow');
  appendFileSync(`${project}/lib/util.js`, 'edit');
  expect([ruleOf('rm -rf lib'), ruleOf('git checkout lib')]).toEqual([
    'fs/unsaved-work',
    'git/unsaved-work',
  ]);
});

test('what is regenerable goes by name and by what git says', async () => {
  const { project, git, ruleOf } = await guarded();
  for (const path of [
    'out/tracked.sh',
    'vendor/a.go',
    'myenv/pyvenv.cfg',
    'myenv/lib/a.py',
    'notes 한글/a b.md',
    'coverage/.env',
  ])
    put(`${project}/${path}`, 'text');
  git('add', 'out');
  git('commit', '-qm', 'out');
  put(`${project}/out/new.sh`, 'text');
  expect(
    ['out', 'vendor', 'myenv', '"notes 한글"', 'coverage'].map((name) => ruleOf(`rm -rf ${name}`)),
  ).toEqual(['fs/unsaved-work', 'fs/unsaved-work', 'allow', 'fs/unsaved-work', 'fs/precious-file']);
  appendFileSync(`${project}/.gitignore`, 'vendor/\n');
  expect(ruleOf('rm -rf vendor')).toBe('allow');
});

test('unpacking an archive is checked against what it would replace', async () => {
  const { home, project, ruleOf } = await guarded();
  for (const name of ['src', 'lib'])
    execFileSync('tar', ['cf', `${home}/${name}.tar`, name], { cwd: project });
  expect([
    ruleOf('tar xf ~/src.tar'),
    ruleOf('tar xkf ~/src.tar'),
    ruleOf('tar xf ~/lib.tar'),
  ]).toEqual(['fs/unsaved-work', 'allow', 'allow']);
});

test('a repository that git cannot read is not taken to be clean', async () => {
  const { project, ruleOf } = await guarded();
  rmSync(`${project}/.git/objects`, { recursive: true });
  expect([ruleOf('rm -rf docs'), ruleOf('git reset --hard'), ruleOf('rm -rf dist')]).toEqual([
    'fs/unsaved-work',
    'fs/unknown-target',
    'allow',
  ]);
});

test('protected places stay protected when the project is the home folder', async () => {
  const { home, ruleOf } = await guarded();
  const inHome = (command) => ruleOf(`cd ~; ${command}`, { project: home });
  expect(
    [
      'rm -rf ~',
      'echo x >> .bashrc',
      'rm -rf Documents',
      'echo x > new.txt',
      'rm -rf .cache/pip',
    ].map(inHome),
  ).toEqual(['fs/system-path', 'fs/outside-project', 'fs/unsaved-work', 'allow', 'allow']);
});

test("paths are compared in the file system's own letter case", async () => {
  const files = { '/Users/me/app/Notes/a.md': 'text', '/Users/me/app/.git/HEAD': 'ref' };
  const exact = memoryWorld(files);
  const spelling = (path) =>
    Object.keys(files)
      .map((file) => file.slice(0, path.length))
      .find((start) => start.toLowerCase() === path.toLowerCase()) ?? path;
  const stat = (path) =>
    exact.stat(spelling(path)) && {
      ...exact.stat(spelling(path)),
      name: spelling(path).split('/').at(-1),
    };
  const guard = await createGuard({ env: { HOME: '/Users/me' }, world: { ...exact, stat } });
  const ruleOf = (command) => guard.check({ command, cwd: '/users/ME/app' }).findings[0]?.rule;
  expect(
    ['rm -rf .GIT', 'rm -rf /USERS/me/APP', 'rm -rf notes', 'echo x > /users/me/App/new'].map(
      ruleOf,
    ),
  ).toEqual(['fs/git-folder', 'fs/project-root', 'fs/unsaved-work', undefined]);
});

test("a variable takes its value from the environment, and zsh's reading counts where zsh is the shell", async () => {
  const { project, env, ruleOf } = await guarded();
  expect(['dist', 'notes'].map((OUT) => ruleOf('rm -rf "$OUT"', { env: { ...env, OUT } }))).toEqual(
    ['allow', 'fs/unsaved-work'],
  );
  put(`${project}/my drafts/a.md`, 'text');
  expect(
    ['/bin/bash', '/bin/zsh'].map((SHELL) =>
      ruleOf('d="my drafts"; rm -rf $d', { env: { ...env, SHELL } }),
    ),
  ).toEqual(['allow', 'fs/unsaved-work']);
});
