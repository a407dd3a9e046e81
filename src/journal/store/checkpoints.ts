import { readFileSync } from 'node:fs';
import type { Folders } from '../../folders.ts';
import { namesIn, quietly, writePrivate } from '../../store/private-files.ts';
import { toBytePath } from '../names.ts';
import type { Item, Version } from '../records.ts';

interface Blob {
  hash: string;
  size: number;
}

type Saved =
  | { type: 'file'; path: string; mode: number; blob: Blob }
  | { type: 'link'; path: string; target: string }
  | { type: 'staged'; path: string; root: string; mode: string; object: string; blob: Blob }
  /** `path` is the repository, and the blob is a git pack. */
  | {
      type: 'stash' | 'commits';
      path: string;
      object: string;
      ref?: string;
      label: string;
      blob: Blob;
    };

/** Version 1 of the store: what one call was predicted to destroy. */
export interface Checkpoint {
  version: 1;
  id: string;
  time: string;
  project: string;
  action: string;
  spent?: boolean;
  entries: Saved[];
}

export const checkpointFolder = (folders: Folders): string => `${folders.state}/checkpoints`;

export function readCheckpoints(folders: Folders): Checkpoint[] {
  const folder = checkpointFolder(folders);
  const read = (name: string): Checkpoint | undefined =>
    quietly(() => JSON.parse(readFileSync(`${folder}/${name}`, 'utf8')) as Checkpoint);
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => read(name) ?? [])
    .filter(({ version }) => version === 1);
}

export function spendCheckpoint(folders: Folders, checkpoint: Checkpoint): void {
  const text = JSON.stringify({ ...checkpoint, spent: true });
  writePrivate(`${checkpointFolder(folders)}/${checkpoint.id}.json`, text);
}

function versionOf(saved: Saved, folders: Folders): Version {
  if (saved.type === 'link') return { type: 'link', target: toBytePath(saved.target) };
  const checkpoint = `${checkpointFolder(folders)}/blobs/${saved.blob.hash}`;
  if (saved.type === 'file') {
    return { type: 'file', mode: saved.mode, size: saved.blob.size, held: 'blob', checkpoint };
  }
  const id = saved.object;
  if (saved.type === 'staged') {
    return { type: 'staged', root: toBytePath(saved.root), mode: saved.mode, id, checkpoint };
  }
  const label = toBytePath(saved.label);
  if (saved.type === 'stash') return { type: 'stash', id, label, checkpoint };
  return { type: 'commits', id, label, ref: saved.ref && toBytePath(saved.ref), checkpoint };
}

export function itemsOfCheckpoint({ entries }: Checkpoint, folders: Folders): Item[] {
  return entries.map((saved) => ({
    path: toBytePath(saved.path),
    was: versionOf(saved, folders),
    fate: 'deleted',
  }));
}
