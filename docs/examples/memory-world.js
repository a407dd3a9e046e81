// Judges commands against files that exist only in memory. Run it with: node docs/examples/memory-world.js
import { createGuard, memoryWorld } from 'lookfirst';

const world = memoryWorld({
  '/work/app/notes/plan.md': 'ideas',
  '/work/app/dist/app.js': 'built',
  '/work/app/clean.sh': 'rm -rf dist',
  '/work/app/shared': { link: '/work/shared' },
  '/work/shared/data.csv': '1,2',
});
const guard = await createGuard({ world, env: { HOME: '/home/me' } });

for (const command of ['sh clean.sh', 'rm -rf notes', 'rm shared/data.csv']) {
  console.log(`${guard.check({ command, cwd: '/work/app' }).verdict}: ${command}`);
}
