// Runs again the misses that the fuzzer printed, each in its own world.
import { text } from 'node:stream/consumers';
import { compare } from './compare.js';
import { setStage } from './stage.js';

const rows = (await text(process.stdin)).match(/^\{.*/gm)?.map((line) => JSON.parse(line)) ?? [];
let misses = 0;
for (const row of rows) {
  const { guard, world } = await setStage(row.world);
  const { miss } = compare(guard, world, row.command);
  if (miss) console.log(JSON.stringify({ ...row, why: miss }));
  misses += Number(Boolean(miss));
}
console.log(`replayed ${rows.length} programs, ${misses} misses`);
process.exitCode = Number(misses > 0 || rows.length === 0);
