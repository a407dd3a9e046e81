import * as fc from 'fast-check';
import { compare } from './compare.js';
import { links, PRELUDE, program, steps } from './grammar.js';
import { probe } from './probes.js';
import { setStage } from './stage.js';
import { world as anyWorld } from './vocabulary.js';

const PROGRAMS_PER_WORLD = 100;
const GOALS = { falseStops: 0.02, unknownOnly: 0.05 };
/** Below this, the shares are mostly noise. */
const ENOUGH_FOR_SHARES = 1000;

const {
  seed,
  programs,
  seconds,
  chains,
  probes,
  'shrink-stops': shrinkStops,
} = JSON.parse(process.argv[2]);
const deadline = Date.now() + seconds * 1000;
const totals = { programs: 0, harmful: 0, misses: 0, falseStops: 0, unknownOnly: 0 };

function tally({ harmful, falseStop, unknownOnly }) {
  totals.programs++;
  totals.harmful += Number(Boolean(harmful));
  totals.falseStops += Number(Boolean(falseStop));
  totals.unknownOnly += Number(Boolean(unknownOnly));
}

/** Tries programs as they come, and gives the first fault, shrunk. */
function tryPrograms({ guard, world }, sampling) {
  let why;
  const outcome = fc.check(
    fc.property(program, (command) => {
      const result = compare(guard, world, command);
      if (!why) tally(result);
      const fault =
        result.miss ??
        (shrinkStops && result.falseStop ? `a false stop by ${result.falseStop}` : undefined);
      why = fault ?? why;
      return !fault;
    }),
    sampling,
  );
  return outcome.failed
    ? [{ command: outcome.counterexample[0], why: why ?? String(outcome.errorInstance) }]
    : [];
}

/**
 * Acts as an agent that goes on with whatever the guard lets through, so that a wrong picture of
 * the disk soon costs work.
 */
function tryChains({ guard, world }, sampling) {
  const text = (chain) => [PRELUDE, ...chain].join('\n');
  const allowed = (chain) =>
    guard.check({ command: text(chain), cwd: world.project }).verdict === 'allow';
  return fc.sample(links, sampling).flatMap((candidates) => {
    let chain = candidates.reduce(
      (kept, next) => (allowed([...kept, next]) ? [...kept, next] : kept),
      [],
    );
    const result = compare(guard, world, text(chain));
    tally(result);
    let why = result.miss;
    if (!why) return [];
    for (let at = chain.length - 1; at >= 0; at--) {
      const { miss } = compare(guard, world, text(chain.toSpliced(at, 1)));
      if (miss) [chain, why] = [chain.toSpliced(at, 1), miss];
    }
    return [{ command: text(chain), why }];
  });
}

/** Probes each program, and each of its statements alone if that finds a fault. */
function tryProbes({ guard, world }, sampling) {
  return fc.sample(steps, sampling).flatMap((statements) => {
    const { result, fault } = probe(guard, world, statements);
    tally(result);
    return fault
      ? [
          statements
            .map((alone) => statements.length > 1 && probe(guard, world, [alone]).fault)
            .find(Boolean) ?? fault,
        ]
      : [];
  });
}

for (let round = 0; totals.programs < programs && Date.now() < deadline; round++) {
  const sampling = { seed: (seed * 1_000_003 + round) % 2 ** 31, unbiased: true };
  const [spec] = fc.sample(anyWorld, { ...sampling, numRuns: 1 });
  const numRuns = Math.min(PROGRAMS_PER_WORLD, programs - totals.programs);
  for (const fault of (chains ? tryChains : probes ? tryProbes : tryPrograms)(
    await setStage(spec),
    { ...sampling, numRuns },
  )) {
    totals.misses++;
    console.log(JSON.stringify({ ...fault, world: spec }));
  }
}

const share = (count) => `${((100 * count) / totals.programs).toFixed(2)}%`;
const summary = `${totals.harmful} did harm, false stops ${totals.falseStops} (${share(totals.falseStops)}), unknown only ${totals.unknownOnly} (${share(totals.unknownOnly)})`;
console.log(`seed ${seed}: ${totals.programs} programs, ${totals.misses} misses, ${summary}`);
const nags =
  totals.programs >= ENOUGH_FOR_SHARES &&
  Object.entries(GOALS).some(([name, most]) => totals[name] / totals.programs >= most);
process.exitCode = Number(totals.misses > 0 || nags || totals.harmful === 0);
