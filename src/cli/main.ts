import { setFlagsFromString } from 'node:v8';
import { hook } from './hook.ts';

const args = process.argv.slice(2);
// Node waits at exit for V8 to finish optimising the parsers, which takes a third of a second and
// never pays off here.
setFlagsFromString('--liftoff-only --wasm-lazy-validation');
// The hook runs before every tool call, so it loads nothing that only the other commands need.
const running =
  args[0] === 'hook' && !args.includes('--help')
    ? hook(args)
    : import('./commands.ts').then(({ runCommand }) => runCommand(args));
void Promise.resolve(running).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    console.error(`lookfirst: this call could not be checked: ${String(error)}`);
    process.exit(2);
  },
);
