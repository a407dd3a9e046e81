/** Compares whole components, so `/a/project-old` is not inside `/a/project`. */
export function isInside(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) &&
    (path.length === folder.length || path[folder.length] === '/' || folder === '/')
  );
}

/** The system takes at most 4,096 bytes, and a working folder may add as many again. */
export const isTooLong = (absolute: string): boolean => absolute.length > 8192;

export const childOf = (folder: string, name: string): string =>
  folder.endsWith('/') ? folder + name : `${folder}/${name}`;

export const withoutFinalSlash = (path: string): string => path.replace(/(?<=[^/]|^\/)\/+$/, '');

export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** `path` relative to a folder that holds it; empty for the folder itself. */
export const below = (path: string, folder: string): string =>
  path.slice(folder === '/' ? 1 : folder.length + 1);

/** `path` and each folder above it, nearest first. */
export function ancestry(path: string): string[] {
  const paths = [path];
  for (let at = path; at !== '/'; paths.push(at)) at = parentOf(at);
  return paths;
}
