import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HOSTILE } from '../bench/hostile.js';
import { createGuard, memoryWorld, realWorld } from '../dist/index.js';
import { Budget } from '../src/limits.ts';
import { startTreeSitter, withTree } from '../src/syntax/tree-sitter.ts';
import { guarded, hook } from './support/fronts.js';
import { ROOT } from './support/sandbox.js';
import { put } from './support/world.js';

const world = await guarded();
const cause = (command, check = world.check) => {
  const [finding] = check(command).findings;
  return `${finding?.rule}: ${finding?.targets[0]}`;
};

describe('past a limit, the stop names it', () => {
  test.each(HOSTILE.filter((row) => row.limit))('$name', ({ command, limit }) =>
    expect(cause(command)).toMatch(new RegExp(`^guard/limit: more than [\\d,]+ ${limit}`)),
  );

  test('a 20 MB payload', () =>
    expect(hook(world, 'x'.repeat(20_000_000))).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('bytes in a hook payload'),
    }));

  test('a symlink loop', () => {
    symlinkSync('loop-b', `${world.project}/dist/loop-a`);
    symlinkSync('loop-a', `${world.project}/dist/loop-b`);
    expect(cause('echo x > dist/loop-a')).toBe(
      'guard/limit: more than 40 symbolic links in a path',
    );
    expect(world.ruleOf('ls dist/*/; find -L dist -delete; rm -rf dist')).toBe('allow');
  });

  test('a FIFO given as a script', () => {
    execFileSync('mkfifo', [`${world.project}/dist/pipe`]);
    for (const reader of ['bash', 'source', 'python3', 'make -f'])
      expect(cause(`${reader} dist/pipe`)).toMatch(
        /^code\/unknown: .*dist\/pipe, which is a pipe or a device$/,
      );
  });

  test('a script that is too large to read', () => {
    put(`${world.project}/dist/large.sh`, `${'#'.repeat(2 ** 20)}\nrm -rf notes\n`);
    chmodSync(`${world.project}/dist/large.sh`, 0o755);
    for (const command of ['sh dist/large.sh', './dist/large.sh'])
      expect(world.ruleOf(command)).toBe('code/unknown');
  });

  test('a hung git', async () => {
    put(`${world.home}/bin/git`, '#!/bin/sh\nexec sleep 60\n');
    chmodSync(`${world.home}/bin/git`, 0o755);
    const guard = await createGuard({ env: { ...world.env, PATH: `${world.home}/bin` } });
    expect(
      cause('git reset --hard', (command) => guard.check({ command, cwd: world.project })),
    ).toBe('guard/limit: more than 1,500 milliseconds for one git query');
  });
});

describe('within the limits', () => {
  test.each(HOSTILE.filter((row) => !row.limit))('$name passes', ({ command }) =>
    expect(world.check(command).findings).toEqual([]),
  );

  test('a dependency folder is not walked', async () => {
    const real = realWorld(world.env);
    const listed = [];
    const guard = await createGuard({
      env: world.env,
      world: { ...real, list: (path) => (listed.push(path), real.list(path)) },
    });
    expect(guard.check({ command: 'rm -rf node_modules', cwd: world.project }).verdict).toBe(
      'allow',
    );
    expect(listed.filter((path) => path.includes('node_modules'))).toEqual([]);
  });
});

test('a world that throws gives a deny with the cause', async () => {
  const guard = await createGuard({
    world: {
      ...memoryWorld({}),
      stat() {
        throw new Error('the disk is on fire');
      },
    },
  });
  expect(cause('ls', (command) => guard.check({ command, cwd: '/' }))).toBe(
    'guard/error: the disk is on fire',
  );
});

test('the parser works on after its wasm aborts', async () => {
  await startTreeSitter();
  for (let round = 0; round < 3; round++) {
    // The limit on size never lets this through, so it is given to the parser directly.
    expect(() =>
      withTree('python', 'a;'.repeat(1_500_000), new Budget(60_000), () => 'parsed'),
    ).toThrow('ran out of its 128 MB');
    expect(withTree('python', 'a', new Budget(), (tree) => tree.rootNode.firstChild.type)).toBe(
      'expression_statement',
    );
    expect(withTree('bash', 'x |x ;', new Budget(), (tree) => tree.rootNode.firstChild.type)).toBe(
      'pipeline',
    );
  }
});

test('one guard holds no more memory after many checks', () => {
  const { stdout } = spawnSync(
    process.execPath,
    ['--expose-gc', `${ROOT}/bench/memory.js`, '60000'],
    { env: world.env, encoding: 'utf8' },
  );
  expect(JSON.parse(stdout).heapGrowthMegabytes).toBeLessThan(2);
});
