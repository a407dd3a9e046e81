import {
  chmodSync,
  closeSync,
  constants,
  openSync,
  promises,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { Hash } from 'node:crypto';
import { crypto, PRIVATE_FILE, temporaryName } from '../../store/private-files.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { onDisk, type BytePath } from '../names.ts';
import type { Pace } from '../pace.ts';

export type Format = 'sha1' | 'sha256';

export interface Blob {
  id: string;
  size: number;
}

/** A file may have become a link or a pipe since it was listed. */
const READ_PLAIN_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const CHUNK_BYTES = 2 ** 20;

export const formatOf = (id: string): Format => (id.length === 64 ? 'sha256' : 'sha1');

/** Content is named as git names it, so that one comparison shows whether git has it. */
export const blobHash = (size: number, format: Format): Hash =>
  crypto().createHash(format).update(`blob ${size}\0`);

export const idOfBytes = (bytes: Buffer, format: Format): string =>
  blobHash(bytes.length, format).update(bytes).digest('hex');

export function readPlainFile(path: BytePath): Buffer {
  const file = openSync(onDisk(path), READ_PLAIN_FILE);
  try {
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

export async function digestOf(path: string | Buffer, hash: Hash, pace?: Pace): Promise<string> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, READ_PLAIN_FILE);
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk)) {
      hash.update(chunk.subarray(0, length));
      if (pace?.needsPause) await pace.pause();
    }
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

/** Copies of files, each stored once under the id of its content. */
export class Blobs {
  constructor(readonly folder: string) {}

  pathOf = (id: string): string => `${this.folder}/${id}`;

  /** A blob that a crash cut short has the wrong size, and is written again. */
  has({ id, size }: Blob): boolean {
    return statSync(this.pathOf(id), { throwIfNoEntry: false })?.size === size;
  }

  async add(path: BytePath, size: number, format: Format, pace: Pace): Promise<Blob> {
    if (size > JOURNAL_LIMITS.smallFileBytes) return this.addLarge(path, format, pace);
    const bytes = readPlainFile(path);
    const blob = { id: idOfBytes(bytes, format), size: bytes.length };
    if (!this.has(blob)) writeFileSync(this.pathOf(blob.id), bytes, { mode: PRIVATE_FILE });
    return blob;
  }

  private async addLarge(path: BytePath, format: Format, pace: Pace): Promise<Blob> {
    const temporary = temporaryName(this.pathOf('new'));
    try {
      await promises.copyFile(onDisk(path), temporary, constants.COPYFILE_FICLONE);
      chmodSync(temporary, PRIVATE_FILE);
      // The copy is hashed, not the original, which may change meanwhile.
      const { size } = statSync(temporary);
      const id = await digestOf(temporary, blobHash(size, format), pace);
      renameSync(temporary, this.pathOf(id));
      return { id, size };
    } finally {
      rmSync(temporary, { force: true });
    }
  }
}
