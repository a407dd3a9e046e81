// Compares the guard's predictions with what bash really does. See docs/testing.md.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runSealed } from '../support/sandbox.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string' },
    programs: { type: 'string' },
    seconds: { type: 'string' },
    chains: { type: 'boolean' },
    probes: { type: 'boolean' },
    replay: { type: 'string' },
    journal: { type: 'boolean' },
    conversation: { type: 'string' },
    'shrink-stops': { type: 'boolean' },
  },
});
const number = (name, fallback) => {
  if (values[name] !== undefined && !/^\d+$/.test(values[name]))
    throw new Error(`--${name} takes a whole number`);
  return Number(values[name] ?? fallback);
};
const settings = {
  ...values,
  seed: number('seed', Date.now() % 1e6),
  programs: number('programs', 1e9),
  seconds: number('seconds', values.programs ? 1e9 : 60),
};
const SMALL_DISK = ['--size', String(16 * 2 ** 20), '--tmpfs', '/run/small'];
const given = [JSON.stringify(settings)];
if (values.replay) {
  process.exitCode = runSealed('test/fuzz/replay.js', [], { input: readFileSync(values.replay) });
} else if (values.journal) {
  process.exitCode = runSealed('test/fuzz/journal/inside.js', given, { bwrap: SMALL_DISK });
} else process.exitCode = runSealed('test/fuzz/inside.js', given);
