import { HOLE, isKnown } from '../holes.ts';
import type { Call, Launch } from '../shell/call.ts';
import type { OpenFile } from '../shell/file-changes.ts';
import { sendToNetwork } from '../shell/secrets.ts';
import { childOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { fieldOf, kindOf, textOf, type Value } from './values.ts';

export type Language = 'python' | 'javascript' | 'typescript' | 'tsx';

/**
 * What a running program can do to the machine. It all ends as the same effects that shell commands
 * have.
 */
export class Runtime {
  /** How many undecided conditions enclose this point. */
  doubt = 0;
  readonly printed: string[] = [];
  private readonly opened = new Map<Value, { file: OpenFile; written: Stream }>();
  private readonly sources: string[] = [];

  constructor(
    readonly call: Call,
    readonly language: Language,
    readonly argv: string[],
    readonly file: string | undefined,
    readonly evaluate: (source: string) => void,
  ) {}

  perhaps<T>(action: () => T): T {
    this.doubt++;
    const result = action();
    this.doubt--;
    return result;
  }

  /**
   * A path that the program spells out. One that it computes, or picks from a listing by a test of
   * its own, is its own business.
   */
  spelled(value: Value): string | undefined {
    const text = textOf(value);
    const { state, files, analysis } = this.call;
    if (!isKnown(state.absolute(text)) || typeof value === 'number') return undefined;
    return this.doubt > 0 && analysis.discovered.has(files.locate(text, false).path)
      ? undefined
      : text;
  }

  remove(value: Value, recursive = false): void {
    const path = this.spelled(value);
    if (path !== undefined) this.call.files.remove(path, { recursive, emptyFolder: true });
  }

  changeFolder(value: Value): void {
    const path = this.spelled(value);
    this.call.state.enter(path === undefined ? HOLE.unknown : this.call.files.locate(path).path);
  }

  /** Runs a standard tool on paths, if they are all spelled out. */
  tool(command: string[], ...values: Value[]): void {
    const paths = values.flatMap((value) => this.spelled(value) ?? []);
    if (paths.length === values.length) this.call.exec([...command, '--', ...paths]);
  }

  open(value: Value, mode: string): Value {
    const path = this.spelled(value);
    const handle: Value = { kind: 'file', text: path ?? HOLE.unknown };
    if (path !== undefined && /[wax+]/.test(mode))
      this.opened.set(handle, {
        file: this.call.files.open(path, !mode.includes('w')),
        written: Stream.EMPTY,
      });
    return handle;
  }

  /**
   * A program's own writes are edits, like a file tool's. Opening a file and writing nothing is a
   * truncation.
   */
  writeTo(handle: Value, value: Value): void {
    const open = this.opened.get(handle);
    const text = textOf(value);
    if (open && text !== '')
      open.written = open.written.followedBy(
        new Stream(text, {
          authored: true,
          sources: this.sources,
          taint: Stream.spelled(text).taint,
        }),
      );
  }

  write(path: Value, value: Value, mode = 'w'): void {
    const handle = this.open(path, mode);
    this.writeTo(handle, value);
    this.close(handle);
  }

  close(handle: Value): void {
    const open = this.opened.get(handle);
    this.opened.delete(handle);
    open?.file.close(this.call.state, open.written);
  }

  closeAll(): void {
    for (const handle of this.opened.keys()) this.close(handle);
  }

  read(value: Value): string {
    const path = this.spelled(kindOf(value) === 'file' ? (value as { text: string }).text : value);
    if (path === undefined) return HOLE.unknown;
    const stream = this.call.files.read(path);
    this.sources.push(...stream.sources.filter((source) => !this.sources.includes(source)));
    return stream.taint ?? stream.text;
  }

  /** The names in a folder. What is done to them afterwards is a sweep. */
  list(value: Value): { name: string; isFolder: boolean }[] | undefined {
    const path = this.spelled(value);
    const place = path === undefined ? undefined : this.call.files.locate(path);
    const entries = place?.node && this.call.state.disk.entries(place.node);
    for (const [name] of entries ?? [])
      this.call.analysis.discovered.add(childOf(place!.path, name));
    return entries?.map(([name, node]) => ({ name, isFolder: node.type === 'directory' }));
  }

  found(paths: string[]): string[] {
    for (const path of paths)
      this.call.analysis.discovered.add(this.call.files.locate(path, false).path);
    return paths;
  }

  /**
   * Whether a path is of a type. That it is missing is never certain, as the program may have made
   * it.
   */
  is(value: Value, type?: string): boolean | undefined {
    const node = isKnown(textOf(value))
      ? this.call.files.node(textOf(value), type !== 'link')
      : undefined;
    return node && (type === undefined || node.type === type);
  }

  /** Starts a command that is given as one line for a shell, or as a list of words. */
  spawn(command: Value, how: { shell?: boolean; cwd?: Value; input?: Value }): void {
    const words = [command].flat().map(textOf);
    const launch: Launch = {
      cwd: how.cwd === undefined || how.cwd === null ? undefined : textOf(how.cwd),
      input: how.input === undefined ? Stream.TERMINAL : Stream.spelled(textOf(how.input)),
    };
    if (
      this.doubt > 0 &&
      words.some((word) => word.length < 4096 && isKnown(word) && this.spelled(word) === undefined)
    )
      return;
    if (how.shell) this.call.shell(words.join(' '), launch);
    else this.call.exec(words, launch);
  }

  /** A request to the network. It may carry a secret out, and what comes back is a download. */
  request(url: Value, payload: Value[]): Value {
    const flatten = (value: Value, depth: number): string => {
      if (kindOf(value) === 'file') return this.read(value);
      const inner = Array.isArray(value)
        ? value
        : kindOf(value) === 'record'
          ? [...(value as { fields: Map<string, Value> }).fields.keys()]
              .filter((key) => key !== 'headers')
              .map((key) => fieldOf(value, key))
          : undefined;
      return inner && depth < 4
        ? inner.map((item) => flatten(item, depth + 1)).join('')
        : textOf(value);
    };
    sendToNetwork(this.call.state, textOf(url), flatten([url, ...payload], 0));
    return { kind: 'response', text: HOLE.download };
  }
}
