/** The value under `key`, found and stored on first use. */
export function remembered<K, V>(cache: Map<K, V>, key: K, find: () => V): V {
  if (!cache.has(key)) cache.set(key, find());
  return cache.get(key)!;
}
