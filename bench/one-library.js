// Runs one library alone, so that its memory is its own. Usage: node bench/one-library.js NAME
// COMMANDS.json
import { readFileSync } from 'node:fs';

const [name, file] = process.argv.slice(2);
const commands = JSON.parse(readFileSync(file, 'utf8'));
const check =
  name === 'library'
    ? (await (await import('../dist/index.js')).createGuard()).check
    : (await import('cc-safety-net/api')).checkCommand;
for (const command of commands) check({ command, cwd: process.cwd() });
