// Plays whole conversations against the installed hook, in the sandbox. See docs/testing.md.
import { runSealed } from '../support/sandbox.js';

process.exitCode = runSealed('test/conversations/inside.js', process.argv.slice(2));
