import { realWorld } from '../../dist/index.js';

/** The real world without what other programs have left in /tmp, where the corpus names files that it expects to be missing. */
export function ownWorld(env) {
  const real = realWorld(env);
  const isForeign = (path) => /^(?:\/private)?\/tmp\/./.test(path) && !`${env.HOME}/`.startsWith(`${/^.*?\/tmp\/[^/]+/.exec(path)[0]}/`);
  return {
    ...real,
    stat: (path) => (isForeign(path) ? undefined : real.stat(path)),
    list: (path) => real.list(path).filter(({ name }) => !isForeign(`${path}/${name}`)),
  };
}
