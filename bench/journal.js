// What keeping costs, as a project grows. Usage on its own: node bench/journal.js [FILES] [REPEATS]
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { lookfirst } from '../test/support/fronts.js';
import { buildWorld } from '../test/support/world.js';
import { hookCommands, PEER } from './contenders.js';
import { table } from './table.js';
import { OURS, residentMemory, timeHooks } from './timing.js';

const WRITING_CALL = 'go test ./...';
const EDIT = 'echo "// $EPOCHREALTIME" >>src/app.js';

/** Each file has text of its own, of about 1 KB. */
async function worldWith(count, tracked) {
  const world = buildWorld();
  for (let at = 0; at < count; at++) {
    const folder = `${world.project}/packages/package${at % 50}/module${Math.floor(at / 2500)}`;
    if (at % 2500 < 50) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/file${at}.go`, `// line of file ${at}\n`.repeat(50));
  }
  if (!tracked) return world;
  // Until the index is older than its files' times, git reads them all again.
  await sleep(1100);
  for (const args of ['add packages', 'commit -qm grow', 'gc -q']) world.git(...args.split(' '));
  return world;
}

/** A hard link to one of git's objects takes no room, and du counts each file once. */
function storeMegabytes({ home, project }) {
  const folders = [`${project}/.git`, `${home}/.local/state/lookfirst`];
  const lines = execFileSync('du', ['-sk', ...folders], { encoding: 'utf8' }).split('\n');
  return Number.parseInt(lines[1]) / 1024;
}

async function measure(count, tracked, repeats) {
  const world = await worldWith(count, tracked);
  try {
    const all = hookCommands(world);
    const only = (...names) => Object.fromEntries(names.map((name) => [name, all[name]]));
    const installed = only('installed hook');
    timeHooks(world, installed, ['true']);
    await sleep(1000);
    const first = timeHooks(world, installed, [WRITING_CALL])['installed hook'].median;
    const firstCopy = [first, residentMemory(world), storeMegabytes(world)];

    const edited = { whole: OURS, between: EDIT };
    const pair = only('installed hook', `${PEER} hook`);
    const medians = (...args) =>
      Object.values(timeHooks(world, ...args)).map(({ median }) => median);
    const [writing, peer] = medians(pair, Array(repeats * 4).fill(WRITING_CALL), edited);
    const [reading, peerReading] = medians(pair, Array(repeats * 4).fill('git status'));
    const [oneShot] = medians(only('one-shot hook'), Array(repeats).fill(WRITING_CALL), edited);
    const calls = [
      writing,
      peer,
      (peer / writing).toFixed(1),
      reading,
      (peerReading / reading).toFixed(1),
    ];
    return { firstCopy, calls: [...calls, oneShot] };
  } finally {
    lookfirst(world, ['uninstall']);
    rmSync(world.home, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function journalCosts(files, repeats) {
  const sizes = [files / 100, files / 10, files].map((count) => [Math.ceil(count), true]);
  const rows = [];
  for (const [count, tracked] of [...sizes, [files, false]]) {
    const name = `${count.toLocaleString('en')} ${tracked ? 'tracked' : 'untracked'}`;
    rows.push({ name, ...(await measure(count, tracked, repeats)) });
  }
  table(
    `Before and after \`${WRITING_CALL}\` with a file edited, and before \`git status\`, median ms`,
    [
      'Files',
      'Both hooks',
      `One ${PEER} check`,
      'Times faster',
      'Reading call',
      'Times faster',
      'Both hooks, one-shot',
    ],
    rows.map(({ name, calls }) => [name, ...calls]),
  );
  table(
    'The first copy',
    ['Files', 'ms', 'Peak MB of memory', 'MB of disk'],
    rows.map(({ name, firstCopy }) => [name, ...firstCopy]),
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await journalCosts(Number(process.argv[2] ?? 100_000), Number(process.argv[3] ?? 15));
}
