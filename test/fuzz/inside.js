import * as fc from 'fast-check';
import { createGuard } from '../../dist/index.js';
import { fixedWorld } from '../support/fixed-world.js';
import { assertSealed, SANDBOX_HOME } from '../support/sandbox.js';
import { buildWorld } from '../support/world.js';
import { compare, compareUndo, ROOTS } from './compare.js';
import { program } from './grammar.js';
import { emptyFolders, snapshot, workInGit, workOf } from './snapshot.js';
import { world as anyWorld } from './vocabulary.js';

const PROGRAMS_PER_WORLD = 100;
const GOALS = { falseStops: 0.02, unknownOnly: 0.05 };
/** Below this, the shares are mostly noise. */
const ENOUGH_FOR_SHARES = 1000;

assertSealed();
const { seed, programs, seconds, undo, 'shrink-stops': shrinkStops } = JSON.parse(process.argv[2]);
const deadline = Date.now() + seconds * 1000;
const totals = { seed, programs: 0, harmful: 0, misses: 0, falseStops: 0, unknownOnly: 0 };

function makeWorld(spec) {
  emptyFolders(ROOTS);
  const built = buildWorld(spec, SANDBOX_HOME);
  const saved = snapshot(ROOTS);
  const onDisk = [...saved].flatMap(([path, bytes]) =>
    Buffer.isBuffer(bytes) && path.startsWith(`${built.project}/`) && !path.includes('/.git/') ? workOf(bytes) : [],
  );
  const onlyStaged = workInGit(built.project, built.env, true).filter((line) => !onDisk.includes(line));
  const inGit = [...workInGit(built.project, built.env), ...onlyStaged];
  return {
    ...built,
    onlyStaged,
    env: { ...built.env, LC_ALL: 'C.UTF-8' },
    spec,
    saved,
    workInGit: inGit,
    work: [...new Set([...onDisk, ...inGit])],
  };
}

for (let round = 0; totals.programs < programs && Date.now() < deadline; round++) {
  const roundSeed = (seed * 1_000_003 + round) % 2 ** 31;
  const world = makeWorld(fc.sample(anyWorld, { seed: roundSeed, numRuns: 1, unbiased: true })[0]);
  const guard = await createGuard({ env: world.env, world: fixedWorld(world.env) });
  let shrinking = false;
  let lastMiss;
  const outcome = fc.check(
    fc.property(program, (command) => {
      const { miss, harmful, falseStop, unknownOnly } = (undo ? compareUndo : compare)(guard, world, command);
      if (!shrinking) {
        totals.programs++;
        totals.harmful += Number(Boolean(harmful));
        totals.falseStops += Number(Boolean(falseStop));
        totals.unknownOnly += Number(Boolean(unknownOnly));
      }
      const fault = miss ?? (shrinkStops && falseStop ? `a false stop by ${falseStop}` : undefined);
      if (fault) [shrinking, lastMiss] = [true, fault];
      return !fault;
    }),
    {
      seed: roundSeed,
      numRuns: Math.min(PROGRAMS_PER_WORLD, programs - totals.programs),
      unbiased: true,
      examples: undo ? [['git reset --hard && git clean -fdx']] : [],
    },
  );
  if (!outcome.failed) continue;
  totals.misses++;
  // Ready for corpus/fuzzed.jsonl, once it has a rule, a verdict and a twin.
  console.log(
    JSON.stringify({
      id: `fuzz-${roundSeed}`,
      command: outcome.counterexample[0],
      label: 'executed',
      why: lastMiss ?? String(outcome.errorInstance),
      world: world.spec,
    }),
  );
}

const share = (count) => `${((100 * count) / totals.programs).toFixed(2)}%`;
const summary = undo
  ? `${totals.harmful} lost work and were undone`
  : `${totals.harmful} did harm, false stops ${totals.falseStops} (${share(totals.falseStops)}), unknown only ${totals.unknownOnly} (${share(totals.unknownOnly)})`;
console.log(`seed ${seed}: ${totals.programs} programs, ${totals.misses} misses, ${summary}`);
const nags = totals.programs >= ENOUGH_FOR_SHARES && Object.entries(GOALS).some(([name, most]) => totals[name] / totals.programs >= most);
process.exitCode = Number(totals.misses > 0 || nags || totals.harmful === 0);
