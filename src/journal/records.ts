import type { FileEntry, FolderEntry, LinkEntry, Owner } from './entries.ts';
import type { BytePath } from './names.ts';

/** What became of a version. */
export type Fate =
  | 'deleted'
  | 'emptied'
  | 'reverted'
  | 'replaced'
  /** Its work lives on in a later version. */
  | 'edited'
  /** It was no loss by itself, and comes back along with what was. */
  | 'companion';

export type StoredFile = Pick<FileEntry, 'type' | 'mode' | 'size' | 'id' | 'held'> & {
  /** The file of a version 1 checkpoint that holds the content. Its name is its SHA-256. */
  checkpoint?: string;
};

export type Version =
  | StoredFile
  | LinkEntry
  | Pick<FolderEntry, 'type' | 'mode'>
  /** There was no such file, and a later one would do damage, as a log would to its database. */
  | { type: 'absent' }
  | { type: 'staged'; root: BytePath; mode: string; id: string; checkpoint?: string }
  | { type: 'stash'; id: string; label: string; checkpoint?: string }
  | { type: 'commits'; id: string; label: string; ref?: string; checkpoint?: string }
  /** Stands for a repository whose files are among the companions. */
  | { type: 'history' };

/**
 * One thing that is no longer as it was. For git's things but staged text, `path` is the work tree.
 */
export interface Item {
  path: BytePath;
  was: Version;
  fate: Fate;
  owner?: Owner;
  /** Its loss needs no notice, as with the log of a project that is no repository. */
  scratch?: true;
  /** Of several calls that were under way, the one that it points to. */
  by?: string;
}

/** A call during which a record's changes happened, or may have. */
export interface CallMark {
  id: string;
  /** The call's steps, without the values that may be secret. */
  label: string;
  /** `asked`: the user was asked, and no event has shown that they agreed. */
  state: 'ended' | 'open' | 'asked';
}

/** What one look found gone or changed. Its items lie in a file of their own. */
export interface RecordHead {
  id: string;
  serial: number;
  time: string;
  /** The project's folder at the time, which the items' paths start with. */
  root: BytePath;
  /** Empty for changes between calls. */
  calls: CallMark[];
  /** The most valuable thing that went. */
  worth: 'edits' | 'scratch' | 'work';
  /** Its items need objects in the vault. */
  usesVault?: true;
  /** `undo` has restored it, or made it, so a plain `undo` passes over it. */
  spent?: true;
}

export const isLoss = ({ fate }: Item): boolean => fate !== 'edited' && fate !== 'companion';

/** What a program made is scratch, unless a discard took it: the user may have been typing. */
export function worthOf(items: Item[], isDiscard: boolean): RecordHead['worth'] {
  const losses = items.filter(isLoss);
  if (losses.length === 0) return 'edits';
  const isWork = ({ owner, scratch }: Item): boolean =>
    !scratch && (isDiscard || (owner?.how ?? 'wrote') === 'wrote');
  return losses.some(isWork) ? 'work' : 'scratch';
}

export type GitVersion = Extract<Version, { type: 'staged' | 'stash' | 'commits' }>;

export const isGitVersion = (was: Version): was is GitVersion =>
  was.type === 'staged' || was.type === 'stash' || was.type === 'commits';

export function usesVault({ was }: Item): boolean {
  if (was.type === 'file') return was.held === 'history' || was.held === 'object';
  return isGitVersion(was);
}

export function versionOf(entry: FileEntry | FolderEntry | LinkEntry): Version {
  if (entry.type === 'link') return entry;
  if (entry.type === 'folder') return { type: 'folder', mode: entry.mode };
  const { type, mode, size, id, held } = entry;
  return { type, mode, size, id, held };
}
