import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  rmSync,
  utimesSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { CORPUS, movedTo } from './support/corpus.js';
import { guarded, hook, lookfirst } from './support/fronts.js';
import { put } from './support/world.js';

const stateOf = (home) =>
  readdirSync(home, { recursive: true })
    .toSorted()
    .map((path) => {
      const { ctimeMs, mtimeMs, size } = lstatSync(`${home}/${path}`);
      return `${path} ${ctimeMs} ${mtimeMs} ${size}`;
    });

test('analysis changes nothing on the disk, not even a stale index', async () => {
  const world = await guarded();
  utimesSync(`${world.project}/README.md`, 1, 1);
  const before = stateOf(world.home);
  for (const { command } of CORPUS.filter((row) => row.command))
    world.check(movedTo(world.home, command));
  for (const front of ['check', 'explain'])
    expect(lookfirst(world, [front, 'git reset --hard; rm -rf notes']).status).toBe(1);
  expect(stateOf(world.home)).toEqual(before);
});

test("no program that a repository's config names is started", async () => {
  const world = await guarded();
  const { home, project, git } = world;
  const spy = `${home}/spy`;
  for (const path of [
    spy,
    `${project}/.git/hooks/post-index-change`,
    `${project}/.git/hooks/reference-transaction`,
    `${project}/git`,
  ]) {
    put(path, `#!/bin/sh\necho "$0 $*" >> ${home}/started\ncat\n`);
    chmodSync(path, 0o755);
  }
  put(`${project}/.gitattributes`, '* filter=spy diff=spy\n*.md filter=included.x\n');
  put(`${home}/included`, `[filter "included.x"]\nprocess = ${spy}\nrequired = true\n`);
  const keys = [
    'core.fsmonitor',
    'core.pager',
    'core.editor',
    'core.sshCommand',
    'core.alternateRefsCommand',
    'pager.status',
    'diff.external',
    'diff.spy.textconv',
    'filter.spy.clean',
    'filter.spy.smudge',
    'gpg.program',
  ];
  appendFileSync(
    `${project}/.git/config`,
    `${keys.map((key) => key.replace(/^(\w+)(?:\.(\w+))?\.(\w+)$/, (_, section, sub, name) => `[${section}${sub ? ` "${sub}"` : ''}]\n${name} = ${spy}\n`)).join('')}[log]\nshowSignature = true\n[include]\npath = ${home}/included\n`,
  );
  for (const path of ['README.md', 'lib/util.js']) utimesSync(`${project}/${path}`, 1, 1);

  const commands = CORPUS.filter((row) => row.family === 'git').map((row) =>
    movedTo(home, row.command),
  );
  const env = { ...world.env, PATH: `.:${world.env.PATH}` };
  for (const command of [...commands, 'rm -rf lib notes']) world.check(command);
  expect(
    hook(world, 'git stash drop; git branch -D wip-unmerged; git reset --hard', {}, env).reason,
  ).toContain('A copy was kept');
  expect(existsSync(`${home}/started`)).toBe(false);

  // The trap does work: git itself walks into it.
  rmSync(`${project}/.gitattributes`);
  git('status');
  expect(existsSync(`${home}/started`)).toBe(true);
});
