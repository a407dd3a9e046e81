import { fillHoles, HOLE } from '../holes.ts';
import { within } from '../limits.ts';

export interface Provenance {
  /** The command spells the text out, as `echo` or a heredoc does. */
  authored?: boolean;
  /** The origins of the files that the text may have been made from. */
  sources?: readonly string[];
  /** The hole for a download or a secret that went into it. */
  taint?: string;
}

const TAINT_ORDER: (string | undefined)[] = [
  undefined,
  HOLE.download,
  HOLE.dotenv,
  HOLE.credential,
];
const MAX_SOURCES = 64;

export const strongerTaint = (a: string | undefined, b: string | undefined): string | undefined =>
  TAINT_ORDER.indexOf(a) >= TAINT_ORDER.indexOf(b) ? a : b;

/**
 * Text in a pipe or a file. It is worked out only when something needs it, so `find / | head` walks
 * nothing.
 */
export class Stream {
  static readonly EMPTY = new Stream('', { authored: true });
  static readonly UNKNOWN = new Stream(HOLE.unknown);
  /** The input of a command that has nothing piped into it. */
  static readonly TERMINAL = new Stream(HOLE.unknown);
  readonly authored: boolean;
  readonly sources: readonly string[];
  readonly taint?: string;

  constructor(
    private content: string | (() => string) | [Stream, Stream],
    provenance: Provenance = {},
  ) {
    this.authored = provenance.authored ?? false;
    this.sources = provenance.sources ?? [];
    this.taint = provenance.taint;
  }

  static spelled(text: string): Stream {
    // `echo "$(program)"` is the program's output under another name.
    const authored = fillHoles(text, () => '').trim() !== '';
    return new Stream(text, {
      authored,
      taint: TAINT_ORDER.findLast((hole) => hole && text.includes(hole)),
    });
  }

  get text(): string {
    if (typeof this.content === 'string') return this.content;
    let text = '';
    // A loop's output is a chain as long as the loop, too deep for recursion.
    for (const pending: Stream[] = [this]; pending.length > 0; within('value', text.length)) {
      const next = pending.pop()!;
      if (typeof next.content === 'function') next.content = next.content();
      if (typeof next.content === 'string') text += next.content;
      else pending.push(next.content[1], next.content[0]);
    }
    return (this.content = text);
  }

  followedBy(next: Stream): Stream {
    if (this === Stream.EMPTY) return next;
    return next === Stream.EMPTY ? this : new Stream([this, next], combined(this, next));
  }

  /** One of two streams, without knowing which. */
  or(other: Stream): Stream {
    if (this === other) return this;
    return new Stream(
      typeof this.content === 'string' && this.content === other.content
        ? this.content
        : HOLE.unknown,
      combined(this, other),
    );
  }

  /** What a filter makes of this text. */
  through(filter: (text: string) => string): Stream {
    return new Stream(() => filter(this.text), { sources: this.sources, taint: this.taint });
  }
}

function combined(a: Stream, b: Stream): Provenance {
  const sources =
    b.sources.length === 0 || a.sources.length > MAX_SOURCES
      ? a.sources
      : [...a.sources, ...b.sources];
  return { authored: a.authored && b.authored, sources, taint: strongerTaint(a.taint, b.taint) };
}
