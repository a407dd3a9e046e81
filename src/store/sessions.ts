import { appendFileSync, readFileSync, statSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import { DAY, makePrivateFolder, PRIVATE_FILE, quietly, removeOlderThan } from './private-files.ts';

const KEPT_FOR = 30 * DAY;

/** What is remembered of one conversation: when it began, and which older files it has rewritten. One JSON value a line. */
export class Session {
  private readonly folder: string;
  private readonly file: string;
  private records?: unknown[];

  constructor(
    folders: Folders,
    id: string,
    private readonly transcript: string | undefined,
  ) {
    this.folder = `${folders.state}/sessions`;
    this.file = `${this.folder}/${id.replace(/[^\w-]/g, '_').slice(0, 100)}.v1.jsonl`;
  }

  /** Nothing, if it cannot be told; then no file is the agent's own. */
  began(): number | undefined {
    return quietly(() => {
      const born =
        this.transcript === undefined
          ? undefined
          : statSync(this.transcript, { throwIfNoEntry: false })?.birthtimeMs;
      if (born) return born;
      if (this.read().length === 0) this.add(Date.now());
      return this.read().find((record): record is number => typeof record === 'number');
    });
  }

  /** Tools often save a file by replacing it, after which the user's old file would look new. */
  inherit(path: string): void {
    if (!this.isInherited(path)) quietly(() => this.add(path));
  }

  isInherited = (path: string): boolean => this.read().includes(path);

  private read(): unknown[] {
    const lines = (): string[] =>
      statSync(this.file, { throwIfNoEntry: false })
        ? readFileSync(this.file, 'utf8').split('\n').filter(Boolean)
        : [];
    return (this.records ??=
      quietly(lines)?.map((line) => quietly(() => JSON.parse(line) as unknown)) ?? []);
  }

  private add(record: number | string): void {
    if (this.read().length === 0) removeOlderThan(makePrivateFolder(this.folder), KEPT_FOR);
    appendFileSync(this.file, `${JSON.stringify(record)}\n`, { mode: PRIVATE_FILE });
    this.read().push(record);
  }
}
