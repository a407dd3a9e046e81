// Measures what one guard object keeps over many checks. Usage: node --expose-gc bench/memory.js
// [CHECKS]
import { createGuard, memoryWorld } from '../dist/index.js';

const checks = Number(process.argv[2] ?? 1_000_000);
const guard = await createGuard({
  env: { HOME: '/home/me' },
  world: memoryWorld({ '/app/notes/a.md': 'text', '/app/dist/a.js': 'built' }),
});
const COMMANDS = [
  (at) => `git log -${at} | head && echo "$(pwd)/${at}"`,
  (at) => `for f in dist/* x${at}; do rm -rf "$f"; done`,
  (at) => `rm -rf notes --option-${at}`,
  (at) => `if then ${at}`,
  (at) => `python3 -c 'print(${at})'`,
];

function usageAfter(from, to) {
  for (let at = from; at < to; at++)
    guard.check({ command: COMMANDS[at % COMMANDS.length](at), cwd: '/app' });
  globalThis.gc();
  return process.memoryUsage();
}

const early = usageAfter(0, checks / 4);
const late = usageAfter(checks / 4, checks);
const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));
console.log(
  JSON.stringify({
    checks,
    heapGrowthMegabytes: megabytes(late.heapUsed - early.heapUsed),
    earlyMegabytes: megabytes(early.rss),
    lateMegabytes: megabytes(late.rss),
  }),
);
