import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import {
  DAY,
  makePrivateFolder,
  PRIVATE_FILE,
  quietly,
  removeOlderThan,
} from '../store/private-files.ts';
import { parentOf } from '../world/paths.ts';

const KEPT_FOR = 30 * DAY;

/** When it began, an older file that it has rewritten, or a fact about it. */
type Line = number | string | Fact;

export type Fact = [kind: FactKind, value: string];

type FactKind =
  /** The host has sent an event of this kind. */
  | 'event'
  /** The user has been told this. */
  | 'said'
  /**
   * The hash of something that the user has agreed to, or of a resource that the agent has made.
   */
  | 'yes'
  | 'made'
  /** A checkout that the agent has cloned. */
  | 'clone'
  /** The folders that the host was started with, as JSON. */
  | 'folders'
  /** A call and the facts that will hold once it has run, as JSON. */
  | 'expected';

/** What is remembered of one conversation, as one JSON value a line. Without an id, nothing is. */
export class Conversation {
  private readonly file?: string;
  private lines?: Line[];

  constructor(
    folders: Folders,
    readonly id = '',
    private readonly transcript?: string,
  ) {
    const name = id.replace(/[^\w-]/g, '_').slice(0, 100);
    if (name) this.file = `${folders.state}/sessions/${name}.v1.jsonl`;
  }

  /** Nothing, if it cannot be told. */
  began(): number | undefined {
    if (!this.file) return undefined;
    const born = this.transcript && quietly(() => statSync(this.transcript!).birthtimeMs);
    if (born) return born;
    const noted = (): number | undefined => this.read().find((line) => typeof line === 'number');
    if (noted() === undefined) this.add(Date.now());
    return noted();
  }

  /** The host says when each call is over, so the journal can tell whose work a change is. */
  get hasAfterEvents(): boolean {
    return this.has('event', 'after');
  }

  /** Tools often save a file by replacing it, after which the user's old file would look new. */
  inherit(path: string): void {
    if (!this.isInherited(path)) this.add(path);
  }

  isInherited(path: string): boolean {
    return this.read().includes(path);
  }

  has(kind: FactKind, value: string): boolean {
    return this.read().some((line) => Array.isArray(line) && line[0] === kind && line[1] === value);
  }

  note(kind: FactKind, value: string): void {
    if (!this.has(kind, value)) this.add([kind, value]);
  }

  valuesOf(kind: FactKind): string[] {
    return this.read().flatMap((line) =>
      Array.isArray(line) && line[0] === kind ? [line[1]] : [],
    );
  }

  get folders(): string[] | undefined {
    const latest = this.valuesOf('folders').at(-1);
    return latest === undefined ? undefined : (JSON.parse(latest) as string[]);
  }

  set folders(folders: string[]) {
    this.add(['folders', JSON.stringify(folders)]);
  }

  get expectsAny(): boolean {
    return this.valuesOf('expected').length > 0;
  }

  expect(call: string, facts: Fact[]): void {
    this.add(['expected', JSON.stringify([call, facts])]);
  }

  /** The facts that were last expected of a call, which are then no longer. */
  takeExpected(call: string): Fact[] {
    const latest = this.valuesOf('expected').findLast((text) => text.startsWith(`["${call}"`));
    const [, facts] = JSON.parse(latest ?? '["", []]') as [string, Fact[]];
    if (facts.length > 0) this.expect(call, []);
    return facts;
  }

  private read(): Line[] {
    const { file } = this;
    const text = (): string => (file && existsSync(file) ? readFileSync(file, 'utf8') : '');
    const parse = (line: string): Line[] => quietly(() => [JSON.parse(line) as Line]) ?? [];
    this.lines ??= (quietly(text) ?? '').split('\n').filter(Boolean).flatMap(parse);
    return this.lines;
  }

  /** What cannot be stored is not remembered, which errs towards asking. */
  private add(line: Line): void {
    const { file } = this;
    if (!file) return;
    quietly(() => {
      if (this.read().length === 0) removeOlderThan(makePrivateFolder(parentOf(file)), KEPT_FOR);
      appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: PRIVATE_FILE });
      this.read().push(line);
    });
  }
}
