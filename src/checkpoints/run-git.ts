import type { Environment } from '../folders.ts';
import { spawnGit } from '../world/spawn.ts';

const TIMEOUT = 15_000;

/** Runs git's plumbing in a work tree, as inertly as analysis does. Throws with git's own words if it fails. */
export function runGit(
  root: string,
  env: Environment,
  args: string[],
  input?: string | Buffer,
): Buffer {
  const result = spawnGit(
    { gitDirectory: `${root}/.git`, workTree: root, args, input, config: [], timeout: TIMEOUT },
    env,
  );
  if (result.status !== 0)
    throw new Error(
      `git ${args[0]} failed: ${result.error?.message ?? result.stderr.toString().trim()}`,
    );
  return result.stdout;
}

export const gitLines = (root: string, env: Environment, args: string[]): string[] =>
  runGit(root, env, args).toString().split('\n').filter(Boolean);
