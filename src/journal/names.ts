/**
 * A file name is bytes, and not all are UTF-8. So in the journal a path is a string with one
 * character for each byte, which the usual path helpers can split and compare.
 */
export type BytePath = string;

const BEYOND_ASCII = /[^\0-\x7f]/;

export const toBytePath = (text: string): BytePath =>
  BEYOND_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;

/** For showing, and for the rest of lookfirst. Bytes that are not UTF-8 become U+FFFD. */
export const toText = (path: BytePath): string =>
  BEYOND_ASCII.test(path) ? Buffer.from(path, 'latin1').toString() : path;

/** The form that Node's file functions take. */
export const onDisk = (path: BytePath): string | Buffer =>
  BEYOND_ASCII.test(path) ? Buffer.from(path, 'latin1') : path;

/** Whether the path survives being passed to a program as an argument. */
export const isUtf8 = (path: BytePath): boolean => toBytePath(toText(path)) === path;

/** The nearest of `path` and the folders above it that `folders` holds. */
export function nearestIn(
  folders: { has(path: BytePath): boolean },
  path: BytePath,
): BytePath | undefined {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    const folder = path.slice(0, end);
    if (folders.has(folder)) return folder;
  }
  return undefined;
}

/** The paths that lie in no other of them. */
export function outermost(paths: Iterable<BytePath>): BytePath[] {
  const all = new Set(paths);
  return [...all].filter((path) => !nearestIn(all, path.slice(0, path.lastIndexOf('/'))));
}
