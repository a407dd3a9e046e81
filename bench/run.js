// Measures lookfirst beside cc-safety-net. Commands are only judged, never run. See
// docs/benchmark.md.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { CORPUS, movedTo, readRows, withFiles } from '../test/support/corpus.js';
import { lookfirst } from '../test/support/fronts.js';
import { ROOT } from '../test/support/sandbox.js';
import { buildWorld, put } from '../test/support/world.js';
import { chart } from './chart.js';
import { hookCommands, LIBRARIES, PEER } from './contenders.js';
import { HOSTILE } from './hostile.js';
import { journalCosts } from './journal.js';
import { table } from './table.js';
import { peakMemory, quote, residentMemory, timeHooks, timeLibraries } from './timing.js';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: {
    commands: text(),
    samples: text('500'),
    repeats: text('15'),
    files: text('100000'),
    chart: text(),
  },
});
const [samples, repeats, files] = ['samples', 'repeats', 'files'].map((name) => {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0`);
  return Number(values[name]);
});
const rows = (values.commands ? readRows(values.commands) : CORPUS).filter(
  (row) => typeof row.command === 'string',
);
if (rows.length === 0) throw new Error(`${values.commands} has no line with a "command"`);

const world = buildWorld();
const { home, project } = world;
// Both libraries read the process's own environment.
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, world.env);
const commands = rows.map((row) => movedTo(home, row.command));
const evenly = (count) =>
  commands.filter(
    (_, at) =>
      Math.floor((at * count) / commands.length) !==
      Math.floor(((at - 1) * count) / commands.length),
  );

function accuracy(checks) {
  const cases = movedTo(
    home,
    CORPUS.filter((row) => row.command && !row.world),
  ).flatMap((row) => [
    row,
    ...(row.twin
      ? [{ command: row.twin, files: row.twinFiles ?? row.files, verdict: 'allow' }]
      : []),
  ]);
  const [harmful, harmless] = [
    cases.filter((row) => row.verdict !== 'allow'),
    cases.filter((row) => row.verdict === 'allow'),
  ];
  const stops = (check, some) =>
    some.filter((row) =>
      withFiles(project, row.files, () => check({ command: row.command, cwd: project })),
    ).length;
  table(
    'On the corpus',
    ['Guard', `Missed, of ${harmful.length}`, `Stopped, of ${harmless.length} harmless`],
    Object.entries(checks).map(([name, check]) => [
      name,
      String(harmful.length - stops(check, harmful)),
      String(stops(check, harmless)),
    ]),
  );
}

function speed(checks, hooks) {
  const results = {
    ...timeHooks(world, hooks, evenly(samples)),
    ...timeLibraries(checks, commands, project),
  };
  put(`${home}/commands.json`, JSON.stringify(evenly(samples * 4)));
  const memoryOf = (name) => {
    if (name in checks)
      return peakMemory(
        world,
        [process.execPath, `${ROOT}/bench/one-library.js`, name, `${home}/commands.json`]
          .map(quote)
          .join(' '),
      );
    return name === 'installed hook'
      ? residentMemory(world)
      : name === 'empty shell'
        ? undefined
        : peakMemory(world, hooks[name], evenly(repeats * 2));
  };
  const peerOf = (name) => results[`${PEER} ${name in checks ? 'library' : 'hook'}`];
  table(
    `Time per call: hooks on ${evenly(samples).length} commands, libraries on ${commands.length}`,
    ['Contender', 'Median ms', 'p99 ms', 'Peak MB', `Times faster than ${PEER}`],
    Object.entries(results).map(([name, { median, p99 }]) => [
      name,
      median,
      p99,
      memoryOf(name),
      (peerOf(name).median / median).toFixed(2),
    ]),
  );
  if (values.chart)
    writeFileSync(
      values.chart,
      chart(
        'Median time of one hook call',
        Object.fromEntries(Object.keys(hooks).map((name) => [name, results[name].median])),
      ),
    );
}

function scenarios(title, checks, hooks, cases) {
  const some = Object.fromEntries(
    Object.entries(hooks).filter(([name]) => !name.startsWith('empty')),
  );
  const body = cases.map(([name, command]) => {
    const repeated = Array(repeats).fill(command);
    return [
      name,
      ...Object.values({
        ...timeHooks(world, some, repeated),
        ...timeLibraries(checks, repeated, project),
      }).map(({ median }) => median),
    ];
  });
  table(`${title}, median ms`, ['Call', ...Object.keys({ ...some, ...checks })], body);
}

const linesOf = (kilobytes) =>
  Array.from(
    { length: kilobytes * 20 },
    (_, at) => `grep -n "item ${String(at).padStart(5)}" src/app.js | head -3 && echo ok`,
  ).join('\n');
const asRow = (command) => [`\`${command}\``, command];

function growRepository() {
  for (let at = 0; at < files; at++) {
    const folder = `package${at % 50}/module${Math.floor(at / 50) % 40}`;
    for (const root of at < 2000 ? ['packages', 'node_modules/a', 'node_modules/b'] : [])
      mkdirSync(`${project}/${root}/${folder}`, { recursive: true });
    for (const root of ['packages', 'node_modules/a', 'node_modules/b'])
      writeFileSync(`${project}/${root}/${folder}/file${at}.js`, 'x\n');
  }
  world.git('add', 'packages');
  world.git('commit', '-qm', 'grow');
}

function hostileInputs() {
  const body = HOSTILE.map(({ name, command }) => {
    const hook = `${quote(process.execPath)} ${quote(`${ROOT}/dist/lookfirst.cjs`)} hook`;
    return [
      name,
      timeHooks(world, { hook }, [command]).hook.median,
      peakMemory(world, hook, [command]),
    ];
  });
  table('Hostile input, one-shot hook', ['Input', 'ms', 'Peak MB'], body);
}

try {
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}, ${world.git('--version').trim()}`,
  );
  const checks = Object.fromEntries(
    await Promise.all(Object.entries(LIBRARIES).map(async ([name, load]) => [name, await load()])),
  );
  const hooks = hookCommands(world);
  timeHooks(world, hooks, ['true']);
  await sleep(1000);
  accuracy(checks);
  speed(checks, hooks);

  scenarios('Kinds of call', checks, hooks, [
    ['needs the disk', 'rm -rf dist/*'],
    ['needs git', 'git restore lib'],
    ['inline Python', `python3 -c 'import json; print(json.load(open("package.json")))'`],
    ['1 KB', linesOf(1)],
    ['10 KB', linesOf(10)],
    ['100 KB', linesOf(100)],
    ['delete of a committed file', 'rm README.md'],
    ['delete of an untracked file', 'rm notes/ideas.md'],
    ['drop of a stash', 'git stash drop'],
  ]);
  hostileInputs();
  await journalCosts(files, repeats);

  growRepository();
  // Until the index is older than its files' times, git reads them all again.
  await sleep(1100);
  world.git('status');
  timeHooks(world, hooks, ['make']);
  scenarios(
    `With ${files} tracked files and ${files * 2} in node_modules`,
    checks,
    hooks,
    [
      'git status',
      'rm -rf node_modules',
      'rm -rf notes',
      'rm -rf packages/package7',
      'git checkout -- src',
      'git reset --hard',
      'git clean -fd',
      'git stash && git reset --hard',
    ].map(asRow),
  );
} finally {
  lookfirst(world, ['uninstall']);
  rmSync(home, { recursive: true, force: true, maxRetries: 3 });
}
