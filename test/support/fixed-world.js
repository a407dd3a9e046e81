import { realWorld } from '../../dist/index.js';

/**
 * The real world, for a disk that is the same at every check, so that git need not be asked the
 * same thing twice.
 */
export function fixedWorld(env, real = realWorld(env)) {
  const answers = new Map();
  function git(query) {
    const key = JSON.stringify([query.gitDirectory, query.workTree, query.args, query.input]);
    if (!answers.has(key)) answers.set(key, real.git(query));
    return answers.get(key);
  }
  return { ...real, git };
}
