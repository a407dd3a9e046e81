import type { BytePath } from './names.ts';

/** Work is the user's unless it has an owner. */
export interface Owner {
  conversation: string;
  /**
   * `wrote`: the agent spelled the text out. `made`: a step that we could see made it.
   * `unseen`: it changed while an unseen program ran, so the user may have been typing.
   */
  how: 'wrote' | 'made' | 'unseen';
}

/** What a folder holds, where that is not simply work. */
export type Zone =
  /** A repository's own files. */
  | 'git'
  /** Only a tool writes here. Nothing new in it is looked at. */
  | 'tool'
  /** Ignored output. It is searched for precious files and repositories. */
  | 'output'
  /** It has the name of an output folder, and git says of each file whether it is ignored. */
  | 'mixed'
  /** It looks like output, but nothing proves it. It is kept, and its loss raises no notice. */
  | 'scratch';

export interface FolderEntry {
  type: 'folder';
  mode: number;
  zone?: Zone;
  /** Not all that it holds has been looked at. */
  partial?: true;
}

export interface LinkEntry {
  type: 'link';
  target: BytePath;
}

export interface FileEntry {
  type: 'file';
  mode: number;
  size: number;
  inode: number;
  /** Absent when the file was read so soon after a change that the next could look the same. */
  changedAt?: number;
  /**
   * The id that git would give the content. For one of git's own objects, its name in the vault.
   */
  id?: string;
  /**
   * `blob`: copied. `history`: the vault has it inside git's objects. `object`: it is one of those.
   */
  held: 'blob' | 'history' | 'object' | 'too-large' | 'not-yet';
  /** It has another name, through which it may change unannounced. */
  linked?: true;
  scratch?: true;
  owner?: Owner;
}

/** An ignored file that a tool makes. The entry saves asking git again. */
export interface RegenerableEntry {
  type: 'regenerable';
}

export type Entry = FolderEntry | LinkEntry | FileEntry | RegenerableEntry;

/** What one look found to differ at a path. */
export interface Change {
  before?: Entry;
  after?: Entry;
}

export type Changes = Map<BytePath, Change>;

export const asFile = (entry: Entry | undefined): FileEntry | undefined =>
  entry?.type === 'file' ? entry : undefined;

export const hasCopy = ({ held }: Pick<FileEntry, 'held'>): boolean =>
  held !== 'too-large' && held !== 'not-yet';

/** A file that was too large to read is known by its place on the disk, which a move keeps. */
export const identityOf = (file: FileEntry): string => file.id ?? `${file.inode}:${file.size}`;
