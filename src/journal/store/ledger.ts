import { appendFileSync, closeSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { PRIVATE_FILE, quietly, replaceFile } from '../../store/private-files.ts';

export const JOURNAL_VERSION = 2;

/** A row that is set, or without a value removed. */
type Operation = [table: string, key: string, value?: unknown];

type Note = (key: string, row: unknown) => void;

/** The file is written afresh once it holds this many more operations than rows. */
const SLACK = 2000;

/**
 * A map whose changes reach the ledger's file at the next commit. Rows are never changed in place.
 */
export class Table<Row> {
  private readonly rows = new Map<string, Row>();

  constructor(private readonly note: Note) {}

  get size(): number {
    return this.rows.size;
  }

  get = (key: string): Row | undefined => this.rows.get(key);

  has = (key: string): boolean => this.rows.has(key);

  keys = (): IterableIterator<string> => this.rows.keys();

  values = (): IterableIterator<Row> => this.rows.values();

  [Symbol.iterator](): IterableIterator<[string, Row]> {
    return this.rows.entries();
  }

  /** Without a row, removes the key. */
  set(key: string, row: Row | undefined): void {
    this.note(key, row);
    this.apply(key, row);
  }

  apply(key: string, row: Row | undefined): void {
    if (row === undefined) this.rows.delete(key);
    else this.rows.set(key, row);
  }
}

/**
 * Tables in one file that only grows. Each commit is one line of JSON, so a crash or a full disk
 * loses a whole commit or nothing, and a process that stays reads only what others have added.
 */
export class Ledger {
  private readonly tables = new Map<string, Table<unknown>>();
  private pending: Operation[] = [];
  private fileIdentity?: string;
  private offset = 0;
  private operations = 0;

  constructor(private readonly file: string) {}

  table<Kind extends Table<unknown>>(name: string, make: new (note: Note) => Kind): Kind {
    const table = new make((key, row) => {
      this.pending.push(row === undefined ? [name, key] : [name, key, row]);
    });
    this.tables.set(name, table);
    return table;
  }

  /** Whether the tables can be brought up to date, or must be read again into a new ledger. */
  get canCatchUp(): boolean {
    return (
      this.pending.length === 0 && (this.offset === 0 || this.fileIdentity === this.stat()?.id)
    );
  }

  /** Reads what others have committed, and gives the keys that this touched. */
  catchUp(): string[] {
    const stats = this.stat();
    if (!stats || stats.size <= this.offset) return [];
    const lines = this.readTo(stats.size).split('\n');
    if (this.offset === 0) this.assertVersion(lines.shift()!);
    this.fileIdentity = stats.id;
    this.offset = stats.size;
    // A line that does not parse was cut short, and so was never committed.
    const operations = lines.flatMap(
      (line) => quietly(() => JSON.parse(line) as Operation[]) ?? [],
    );
    for (const [table, key, row] of operations) this.tables.get(table)?.apply(key, row);
    this.operations += operations.length;
    return operations.map(([, key]) => key);
  }

  commit(): void {
    if (this.pending.length === 0) return;
    const rows = [...this.tables.values()].reduce((sum, table) => sum + table.size, 0);
    this.operations += this.pending.length;
    if (this.offset === 0 || this.operations > 2 * rows + SLACK) return this.rewrite();
    const line = Buffer.from(`\n${JSON.stringify(this.pending)}`);
    appendFileSync(this.file, line);
    this.offset += line.length;
    this.pending = [];
  }

  private rewrite(): void {
    const operations = [...this.tables].flatMap(([name, table]) =>
      [...table].map(([key, row]): Operation => [name, key, row]),
    );
    const text = `${JSON.stringify({ version: JOURNAL_VERSION })}\n${JSON.stringify(operations)}`;
    replaceFile(this.file, (temporary) => writeFileSync(temporary, text, { mode: PRIVATE_FILE }));
    const stats = this.stat()!;
    this.fileIdentity = stats.id;
    this.offset = stats.size;
    this.operations = operations.length;
    this.pending = [];
  }

  private assertVersion(header: string): void {
    const version = quietly(() => (JSON.parse(header) as { version: unknown }).version);
    if (typeof version === 'number' && version > JOURNAL_VERSION) {
      throw new Error(`${this.file} has format ${version}, which needs a newer lookfirst`);
    }
  }

  private stat(): { id: string; size: number } | undefined {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    return stats && { id: `${stats.ino} ${stats.birthtimeMs}`, size: stats.size };
  }

  private readTo(end: number): string {
    const bytes = Buffer.allocUnsafe(end - this.offset);
    const file = openSync(this.file, 'r');
    try {
      return bytes.toString('utf8', 0, readSync(file, bytes, 0, bytes.length, this.offset));
    } finally {
      closeSync(file);
    }
  }
}
