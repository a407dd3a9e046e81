import { rmSync } from 'node:fs';
import { throwawayFolder } from './world.js';

/**
 * No test may see the real home folder, and all that they make lies in one folder that goes
 * afterwards.
 */
export default function setUp() {
  const root = throwawayFolder();
  process.env.LOOKFIRST_TEST_ROOT = root;
  process.env.HOME = throwawayFolder();
  for (const name of Object.keys(process.env))
    if (/^(?:XDG_|GIT_|CLAUDE|CODEX_|COPILOT_|GEMINI_)/.test(name)) delete process.env[name];
  return () => rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
