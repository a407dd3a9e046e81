import type { Budget } from '../limits.ts';

type Piece =
  | { type: 'text'; text: string }
  | { type: 'star' }
  | { type: 'one'; accepts?: RegExp }
  | { type: 'group'; kind: string; choices: Piece[][] };

const CLASSES: Record<string, string> = {
  alpha: '\\p{L}',
  digit: '0-9',
  alnum: '\\p{L}\\p{N}',
  upper: '\\p{Lu}',
  lower: '\\p{Ll}',
  space: '\\s',
  blank: ' \\t',
  word: '\\w',
  punct: '!-\\/:-@\\[-`\\{-~',
  xdigit: '0-9A-Fa-f',
  print: '\\P{C}',
  graph: '!-~',
  cntrl: '\\p{Cc}',
  ascii: '\\0-\\x7f',
};
const BRACKET = /\[([!^]?)((?:\]|(?!\]))(?:\[:\w+:\]|\\.|[^\]\\]){0,500})\]/suy;
const BRACKET_ITEM = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu;

export const escapePattern = (text: string): string => text.replace(/[\\*?[\]()|!^+@-]/g, '\\$&');

export const unescapePattern = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');

const point = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;

function bracketSet(negated: boolean, body: string, ignoreCase: boolean): RegExp {
  const items = [...body.matchAll(BRACKET_ITEM)].map(([, name, from, to]) => {
    if (name) return CLASSES[name] ?? '';
    if (to === undefined) return point(from!);
    return from!.codePointAt(0)! <= to.codePointAt(0)! ? `${point(from!)}-${point(to)}` : '';
  });
  return new RegExp(`[${negated ? '^' : ''}${items.join('')}]`, ignoreCase ? 'iu' : 'u');
}

/**
 * A shell pattern, for globs, `case`, `${x#…}` and `find -name`. It tracks every position a match
 * could have reached
 * instead of backtracking, so `*a*a*a*a*b` costs little and the cost can be counted.
 */
export class Pattern {
  private readonly pieces: Piece[];
  private position = 0;

  constructor(
    private readonly source: string,
    private readonly budget: Budget,
    private readonly ignoreCase = false,
  ) {
    this.pieces = this.parse(false);
  }

  get isLiteral(): boolean {
    return this.pieces.every((piece) => piece.type === 'text');
  }

  /** A leading dot in a file name must be spelled out. */
  get admitsDot(): boolean {
    return startsWithDot(this.pieces);
  }

  matches(text: string): boolean {
    return this.ends(text, 0).at(-1) === text.length;
  }

  /** Where a match that begins at `start` can end, in rising order. */
  ends(text: string, start: number): number[] {
    return this.advance(this.pieces, this.ignoreCase ? text.toLowerCase() : text, [start]);
  }

  private parse(inGroup: boolean): Piece[] {
    const { source } = this;
    const pieces: Piece[] = [];
    while (this.position < source.length) {
      let next = source[this.position]!;
      if (inGroup && (next === '|' || next === ')')) break;
      BRACKET.lastIndex = this.position++;
      const bracket = next === '[' ? BRACKET.exec(source) : null;
      if (bracket) {
        this.position = BRACKET.lastIndex;
        pieces.push({
          type: 'one',
          accepts: bracketSet(bracket[1] !== '', bracket[2]!, this.ignoreCase),
        });
      } else if (
        source[this.position] === '(' &&
        '?*+@!'.includes(next) &&
        source.includes(')', this.position)
      ) {
        const choices: Piece[][] = [];
        while (this.position < source.length && source[this.position++] !== ')')
          choices.push(this.budget.nested(() => this.parse(true)));
        pieces.push({ type: 'group', kind: next, choices });
      } else if (next === '*' || next === '?') pieces.push({ type: next === '*' ? 'star' : 'one' });
      else {
        if (next === '\\') next = source[this.position++] ?? next;
        const text = this.ignoreCase ? next.toLowerCase() : next;
        const last = pieces.at(-1);
        if (last?.type === 'text') last.text += text;
        else pieces.push({ type: 'text', text });
      }
    }
    return pieces;
  }

  private advance(pieces: Piece[], text: string, starts: number[]): number[] {
    let reached = starts;
    for (const piece of pieces) {
      if (reached.length === 0) break;
      reached = this.step(piece, text, reached);
      this.budget.spend('text', reached.length * 2 + 1);
    }
    return reached;
  }

  private step(piece: Piece, text: string, starts: number[]): number[] {
    if (piece.type === 'star') return range(starts[0]!, text.length);
    if (piece.type === 'text')
      return starts
        .filter((at) => text.startsWith(piece.text, at))
        .map((at) => at + piece.text.length);
    if (piece.type === 'one') {
      return starts.flatMap((at) => {
        const character = at < text.length ? String.fromCodePoint(text.codePointAt(at)!) : '';
        return character && (piece.accepts?.test(character) ?? true) ? [at + character.length] : [];
      });
    }
    const once = (from: number[]): number[] =>
      piece.choices.flatMap((choice) => this.advance(choice, text, from));
    const reached = new Set('?*'.includes(piece.kind) ? starts : []);
    if (piece.kind === '!') {
      for (const start of starts) {
        const matched = new Set(once([start]));
        this.budget.spend('text', text.length * 4);
        for (const end of range(start, text.length)) if (!matched.has(end)) reached.add(end);
      }
    } else {
      for (const end of once(starts)) reached.add(end);
      // A set visits what is added while it is being walked.
      if ('*+'.includes(piece.kind))
        for (const from of reached) for (const end of once([from])) reached.add(end);
    }
    return [...reached].toSorted((a, b) => a - b);
  }
}

function startsWithDot([first]: Piece[]): boolean {
  return first?.type === 'text'
    ? first.text.startsWith('.')
    : first?.type === 'group' && first.kind !== '!' && first.choices.some(startsWithDot);
}

function range(from: number, to: number): number[] {
  const all: number[] = [];
  for (let at = from; at <= to; at++) all.push(at);
  return all;
}
