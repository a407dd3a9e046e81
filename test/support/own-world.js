import { realWorld } from '../../dist/index.js';
import { ROOT } from './sandbox.js';

/**
 * The real world without what other programs have left in /tmp, where the corpus names files that
 * it expects to be missing.
 */
export function ownWorld(env) {
  const real = realWorld(env);
  function isForeign(path) {
    const top = /^(?:\/private)?\/tmp\/[^/]+/.exec(path)?.[0];
    return (
      top !== undefined &&
      ![env.HOME, ROOT, process.execPath].some((own) => `${own}/`.startsWith(`${top}/`))
    );
  }
  return {
    ...real,
    stat: (path) => (isForeign(path) ? undefined : real.stat(path)),
    list: (path) => real.list(path).filter(({ name }) => !isForeign(`${path}/${name}`)),
  };
}
