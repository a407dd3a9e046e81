import { closeSync, constants, openSync, readSync } from 'node:fs';
import type { Environment } from '../../folders.ts';
import { quietly } from '../../store/private-files.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { onDisk, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import type { StoredFile } from '../records.ts';

const SAMPLE_BYTES = JOURNAL_LIMITS.smallFileBytes;
const MAX_PREFETCHED_BYTES = 64 * SAMPLE_BYTES;

/** The start of a file, which is enough to tell an edit from a replacement. */
export function sampleOf(path: string | Buffer, size: number): Buffer | undefined {
  return quietly(() => {
    const bytes = Buffer.allocUnsafe(Math.min(size, SAMPLE_BYTES));
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      return bytes.subarray(0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  });
}

/** Reads versions in order to compare them. What cannot be read gives nothing. */
export class Texts {
  private readonly prefetched = new Map<string, Buffer | undefined>();

  constructor(
    private readonly project: Project,
    private readonly env: Environment,
  ) {}

  async stored({ id, held, size, checkpoint }: StoredFile): Promise<Buffer | undefined> {
    if (checkpoint) return sampleOf(checkpoint, size);
    if (held === 'blob') return sampleOf(this.project.blobs.pathOf(id!), size);
    return held === 'history' ? this.inGit(id) : undefined;
  }

  current = (path: BytePath, { size }: { size: number }): Buffer | undefined =>
    sampleOf(onDisk(path), size);

  async inGit(id: string | undefined): Promise<Buffer | undefined> {
    if (id === undefined || this.prefetched.has(id)) return this.prefetched.get(id ?? '');
    return this.project.committedTexts.of(id, async () => (await this.fetch([id])).get(id));
  }

  /** One question to git for many blobs. */
  async prefetch(ids: (string | undefined)[]): Promise<void> {
    const wanted = [...new Set(ids)].filter((id) => id !== undefined);
    if (wanted.length < 2) return;
    const texts = await this.fetch(wanted);
    for (const id of wanted) this.prefetched.set(id, texts.get(id));
  }

  private async fetch(ids: string[]): Promise<Map<string, Buffer>> {
    const { vault } = this.project;
    try {
      const small: string[] = [];
      let bytes = 0;
      for (const [id, size] of await vault.sizesOf(ids, this.env)) {
        if (size > SAMPLE_BYTES || bytes + size > MAX_PREFETCHED_BYTES) continue;
        small.push(id);
        bytes += size;
      }
      return await vault.read(small, this.env);
    } catch {
      return new Map();
    }
  }
}
