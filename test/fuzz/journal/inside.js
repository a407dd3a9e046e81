import { copyFileSync, mkdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { assertSealed } from '../../support/sandbox.js';
import { Play, TOOLS } from './play.js';
import { conversation } from './steps.js';

assertSealed();
mkdirSync(TOOLS);
copyFileSync('/usr/bin/env', `${TOOLS}/opaque`);

const {
  seed,
  programs,
  seconds,
  conversation: only,
  'shrink-stops': showsStops,
} = JSON.parse(process.argv[2]);
const deadline = Date.now() + seconds * 1000;
const counts =
  'calls ownLosses needless losses neededPath notices kills fullDisks uncopied storesDestroyed faults';
const totals = Object.fromEntries(counts.split(' ').map((name) => [name, 0]));

for (let round = Number(only ?? 0); totals.calls < programs && Date.now() < deadline; round++) {
  const sampling = { seed: (seed * 1_000_003 + round) % 2 ** 31, unbiased: true, numRuns: 1 };
  const [plan] = fc.sample(conversation, sampling);
  const play = new Play(plan, totals, showsStops);
  const fault = await play.run().catch((error) => ({ why: String(error.stack), log: play.log }));
  if (fault) console.log(JSON.stringify({ conversation: round, ...fault, world: plan.world }));
  totals.faults += Number(Boolean(fault));
  if (only !== undefined) break;
}

console.log(
  `seed ${seed}: ${totals.calls} calls, ${totals.faults} faults;`,
  `${totals.losses} lost work and were undone (${totals.neededPath} by path),`,
  `${totals.ownLosses} of them only the agent's (${totals.needless} needlessly stopped),`,
  `${totals.notices} notices, ${totals.kills} kills, ${totals.fullDisks} full disks`,
  `(${totals.uncopied} new pieces not copied), ${totals.storesDestroyed} stores destroyed`,
);
process.exitCode = Number(totals.faults > 0 || totals.losses === 0);
