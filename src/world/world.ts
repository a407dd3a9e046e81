export type EntryType = 'file' | 'directory' | 'link' | 'device' | 'other';

export interface Stat {
  type: EntryType;
  size: number;
  /** Milliseconds since 1970, or 0 if the file system does not record it. */
  bornAt: number;
  /** The name as the file system spells it, where letter case is ignored. */
  name?: string;
}

export interface Entry {
  name: string;
  type: EntryType;
}

export interface GitQuery {
  /** The repository's own folder, usually `.git`. */
  gitDirectory: string;
  workTree: string;
  args: string[];
  input?: string;
  /** Settings that override the repository's. */
  config: [key: string, value: string][];
  timeout: number;
}

/**
 * All that analysis may learn about the machine. Paths are absolute, and no method follows a final
 * symlink.
 */
export interface World {
  stat(path: string): Stat | undefined;
  list(path: string): Entry[];
  readLink(path: string): string;
  /**
   * A regular file's text, or nothing if it may not be read. With `bytes`, only that much of its
   * start is needed.
   */
  read(path: string, bytes?: number): string | undefined;
  /**
   * The names in a tar or zip file. Without it, unpacking one is not checked against the files it
   * replaces.
   */
  listArchive?(path: string, format: 'tar' | 'zip'): string[] | undefined;
  /** A file's SHA-256. Without it, an LFS file whose times have changed counts as edited. */
  sha256?(path: string): string | undefined;
  /** The output of a read-only git command, or nothing if it failed. */
  git(query: GitQuery): string | undefined;
}
