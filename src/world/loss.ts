/** One piece of work that git could not bring back. */
export interface Loss {
  kind: 'edited' | 'untracked' | 'ignored' | 'unversioned' | 'staged' | 'stash' | 'commits';
  /** The file as it is on the disk now; for a stash or commits, the repository. */
  path: string;
  size?: number;
  /** An `.env` file, a key or a database. */
  precious?: boolean;
  /**
   * Worth a copy but never a question: the agent's own work, what has a twin, an empty file or a
   * symlink.
   */
  minor?: boolean;
  link?: boolean;
  /** A folder with more files than are listed. */
  partial?: boolean;
  /** Where git holds it until it is lost. */
  git?: { root: string; object: string; ref?: string; mode?: string; label?: string };
}
