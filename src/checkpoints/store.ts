import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import type { Folders } from '../folders.ts';
import {
  crypto,
  DAY,
  makePrivateFolder,
  namesIn,
  PRIVATE_FILE,
  quietly,
  sha256,
  temporaryName,
  writePrivate,
} from '../store/private-files.ts';

/** Bytes in the store, named by their SHA-256. */
export interface Blob {
  hash: string;
  size: number;
}

export type Saved =
  | { type: 'file'; path: string; mode: number; blob: Blob }
  | { type: 'link'; path: string; target: string }
  /** `path` is the file; the blob is its staged text. */
  | { type: 'staged'; path: string; root: string; mode: string; object: string; blob: Blob }
  /** `path` is the repository; the blob is a git pack. */
  | {
      type: 'stash' | 'commits';
      path: string;
      object: string;
      ref?: string;
      label: string;
      blob: Blob;
    };

export interface Checkpoint {
  version: 1;
  id: string;
  time: string;
  project: string;
  /** The command or file action, with secrets redacted. */
  action: string;
  /** `undo` has restored it, or made it, so a plain `undo` passes over it. */
  spent?: boolean;
  entries: Saved[];
}

export const CHECKPOINT_LIMITS = {
  bytes: 256 * 2 ** 20,
  files: 5000,
  storeBytes: 2 ** 30,
  count: 2000,
  days: 14,
};
/** A blob this young may belong to a checkpoint that another hook is still writing. */
const GRACE = 60_000;
const TIDY_EVERY = 600_000;
const TIDY_AFTER_BYTES = 2 ** 20;

export function hashFile(path: string): string {
  const hash = crypto().createHash('sha256');
  const buffer = Buffer.allocUnsafe(2 ** 16);
  const file = openSync(path, 'r');
  try {
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer))
      hash.update(buffer.subarray(0, length));
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

const blobsOf = (checkpoint: Checkpoint): Blob[] =>
  checkpoint.entries.flatMap((entry) => ('blob' in entry ? [entry.blob] : []));

/** Blobs first, then the list that names them, each put in place by a rename: a list never names what is not there yet. */
export class CheckpointStore {
  readonly folder: string;

  constructor(folders: Folders) {
    this.folder = `${folders.state}/checkpoints`;
  }

  pathOf = ({ hash }: Pick<Blob, 'hash'>): string => `${this.folder}/blobs/${hash}`;

  addFile(source: string): Blob {
    const temporary = temporaryName(`${makePrivateFolder(`${this.folder}/blobs`)}/new`);
    try {
      // The copy is hashed, not the original, which may change meanwhile.
      copyFileSync(source, temporary, constants.COPYFILE_FICLONE);
      chmodSync(temporary, PRIVATE_FILE);
      const blob = { hash: hashFile(temporary), size: statSync(temporary).size };
      renameSync(temporary, this.pathOf(blob));
      return blob;
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  addBytes(bytes: Buffer): Blob {
    const blob = { hash: sha256(bytes), size: bytes.length };
    writePrivate(this.pathOf(blob), bytes);
    return blob;
  }

  /** The same call on the same content has the same id, so a hook that runs twice leaves one checkpoint. */
  add(fields: Pick<Checkpoint, 'project' | 'action' | 'entries' | 'spent'>): Checkpoint {
    const checkpoint: Checkpoint = {
      version: 1,
      id: sha256(JSON.stringify(fields)).slice(0, 10),
      time: new Date().toISOString(),
      ...fields,
    };
    this.write(checkpoint);
    const large = blobsOf(checkpoint).reduce((sum, blob) => sum + blob.size, 0) > TIDY_AFTER_BYTES;
    if (
      large ||
      Date.now() - (statSync(`${this.folder}/tidied`, { throwIfNoEntry: false })?.mtimeMs ?? 0) >
        TIDY_EVERY
    )
      quietly(() => this.tidy());
    return checkpoint;
  }

  write(checkpoint: Checkpoint): void {
    writePrivate(`${this.folder}/${checkpoint.id}.json`, JSON.stringify(checkpoint));
  }

  /** Newest first. */
  list(): Checkpoint[] {
    const all = namesIn(this.folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap(
        (name) =>
          quietly(() => JSON.parse(readFileSync(`${this.folder}/${name}`, 'utf8')) as Checkpoint) ??
          [],
      );
    return all
      .filter((checkpoint) => checkpoint.version === 1)
      .toSorted((a, b) => (a.time < b.time ? 1 : -1));
  }

  /** A power cut can leave a blob short. With `thorough`, the bytes are checked too. */
  isWhole(checkpoint: Checkpoint, thorough: boolean): boolean {
    return blobsOf(checkpoint).every(
      (blob) =>
        statSync(this.pathOf(blob), { throwIfNoEntry: false })?.size === blob.size &&
        (!thorough || hashFile(this.pathOf(blob)) === blob.hash),
    );
  }

  purge(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Drops the oldest checkpoints until the store is within its limits, then the blobs that none names. */
  tidy(): void {
    writePrivate(`${this.folder}/tidied`, '');
    const kept = new Set<string>();
    let bytes = 0;
    this.list().forEach((checkpoint, index) => {
      const blobs = blobsOf(checkpoint);
      bytes += blobs.reduce((sum, blob) => sum + (kept.has(blob.hash) ? 0 : blob.size), 0);
      const expired = Date.now() - Date.parse(checkpoint.time) > CHECKPOINT_LIMITS.days * DAY;
      if (expired || bytes > CHECKPOINT_LIMITS.storeBytes || index >= CHECKPOINT_LIMITS.count)
        rmSync(`${this.folder}/${checkpoint.id}.json`, { force: true });
      else for (const blob of blobs) kept.add(blob.hash);
    });
    for (const hash of namesIn(`${this.folder}/blobs`)) {
      const changedAt =
        statSync(this.pathOf({ hash }), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
      if (!kept.has(hash) && Date.now() - changedAt > GRACE)
        rmSync(this.pathOf({ hash }), { force: true });
    }
  }
}
