#!/usr/bin/env node
const { readFileSync } = require('node:fs') as typeof import('node:fs');
const { Script } = require('node:vm') as typeof import('node:vm');

// Compiling the program takes longer than a check, so V8's compiled code is kept beside it. V8
// ignores a cache that does not fit.
const main = `${__dirname}/main.cjs`;
try {
  const cachedData = readFileSync(`${__dirname}/main.cache`);
  const script = new Script(
    `(function (require, __filename, __dirname) {${readFileSync(main, 'latin1')}\n})`,
    { filename: main, cachedData },
  );
  (script.runInThisContext() as (load: NodeJS.Require, filename: string, folder: string) => void)(
    require,
    main,
    __dirname,
  );
  module.exports = script;
} catch (error) {
  // To every host, 2 means "block".
  console.error(`lookfirst: the program could not be loaded: ${String(error)}`);
  process.exit(2);
}
