// Bundles the library and the executable into dist/. With --types, also writes the declarations.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { build } from 'esbuild';

const common = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };
mkdirSync('dist', { recursive: true });
// V8 matches a cache to its source by length alone, so the old one goes first.
writeFileSync('dist/main.cache', '');
copyFileSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/web-tree-sitter.wasm');

await Promise.all([
  build({ ...common, entryPoints: ['src/index.ts'], format: 'esm', outfile: 'dist/index.js' }),
  // CommonJS, because Node's module loader alone takes longer than a check.
  build({ ...common, entryPoints: ['src/bin.cts'], format: 'cjs', outfile: 'dist/lookfirst.cjs' }),
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    outfile: 'dist/main.cjs',
    minify: true,
    alias: { 'web-tree-sitter': resolve('node_modules/web-tree-sitter/web-tree-sitter.cjs') },
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'importMetaUrl' },
    banner: {
      js: '"use strict";const importMetaUrl = require("node:url").pathToFileURL(__filename).href;',
    },
  }),
]);

// One hook call in a throwaway home compiles what a check needs. The command is only judged.
const home = mkdtempSync(`${tmpdir()}/lookfirst-build-`);
const command =
  'cd . && git status -s 2>&1 | head -5; x="$(pwd)"; grep -n a "$x"/* | sed -n 1p > out.txt; if [ -f a ]; then cat a; fi; tool --run';
execFileSync(
  process.execPath,
  [
    '-e',
    `
  process.argv = ['node', 'lookfirst', 'hook'];
  const script = require(${JSON.stringify(resolve('dist/lookfirst.cjs'))});
  process.on('exit', () => require('node:v8').setFlagsFromString('--no-liftoff-only --wasm-tier-up --wasm-dynamic-tiering --no-wasm-lazy-validation') ?? require('node:fs').writeFileSync(${JSON.stringify(resolve('dist/main.cache'))}, script.createCachedData()));
`,
  ],
  {
    cwd: home,
    env: { HOME: home },
    input: JSON.stringify({
      hook_event_name: 'PreToolUse',
      session_id: 'build',
      cwd: home,
      tool_name: 'Bash',
      tool_input: { command },
    }),
  },
);
rmSync(home, { recursive: true });

if (process.argv.includes('--types')) execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
