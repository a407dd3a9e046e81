// Drives real agent clients against a mock model, each in a sealed sandbox. Usage: npm run
// test:clients -- [NAME…]
import { writeFileSync } from 'node:fs';
import { runSealed, SANDBOX_HOME } from '../support/sandbox.js';
import { throwawayFolder } from '../support/world.js';
import { CLIENTS } from './clients.js';

const passwd = `${throwawayFolder()}/passwd`;
writeFileSync(passwd, `dev:x:1000:1000::${SANDBOX_HOME}:/bin/bash\n`);

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CLIENTS);
const results = names.flatMap((name) =>
  ['user', 'project'].map((scope) => {
    const passed =
      runSealed('test/clients/inside.js', [name, scope], {
        bwrap: ['--ro-bind', passwd, '/etc/passwd'],
      }) === 0;
    console.log(`${passed ? 'ok    ' : 'FAILED'}  ${name}, ${scope} hook`);
    return passed;
  }),
);
const failed = results.filter((passed) => !passed).length;
console.log(`clients: ${results.length - failed} passed, ${failed} failed`);
process.exitCode = Number(failed > 0);
