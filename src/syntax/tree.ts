/** Offsets into the source text, in UTF-16 code units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Parameter {
  type: 'parameter';
  quoted: boolean;
  name: string;
  prefix?: '#' | '!';
  index?: Part[];
  operator?: string;
  operand?: Part[];
  /** The replacement of `/`, or the length of `:`. */
  second?: Part[];
  /** Written as `$x`, so that letters which brace expansion puts after it join the name. */
  bare?: boolean;
  /** What follows `$x` when zsh would read it as modifiers, such as `:h`. */
  zshModifiers?: string;
}

export type Part =
  | { type: 'text'; quoted: boolean; text: string }
  | Parameter
  | { type: 'command'; quoted: boolean; body: Statement }
  | { type: 'process'; quoted: boolean; body: Statement; writes: boolean }
  | { type: 'arithmetic'; quoted: boolean; expression: Part[] };

export interface Word extends Span {
  parts: Part[];
  /** Set for `a=b` after `declare`, `export` and their like, which is neither split nor globbed. */
  assignment?: Assignment;
}

export interface Assignment {
  name: string;
  append: boolean;
  index?: Part[];
  value: Part[];
  elements?: { key?: Part[]; value: Part[] }[];
}

export interface Redirect {
  operator: string;
  descriptor?: string;
  /** A heredoc's target is its body. */
  target: Part[];
}

export interface CaseArm {
  patterns: Word[];
  body: Statement;
  terminator: string;
}

export interface Simple extends Span {
  type: 'simple';
  assignments: Assignment[];
  words: Word[];
  redirects: Redirect[];
}

export type Statement =
  | Simple
  | { type: 'sequence'; statements: Statement[] }
  | { type: 'chain'; first: Statement; rest: { onSuccess: boolean; statement: Statement }[] }
  | { type: 'pipeline'; stages: Statement[] }
  | { type: 'not' | 'subshell' | 'background'; body: Statement }
  | ({ type: 'redirected'; body: Statement; redirects: Redirect[] } & Span)
  | { type: 'if'; branches: { condition: Statement; body: Statement }[]; otherwise?: Statement }
  | { type: 'while'; until: boolean; condition: Statement; body: Statement; step?: Statement }
  | { type: 'for'; name: string; words?: Word[]; body: Statement; select: boolean }
  | { type: 'case'; subject: Word; arms: CaseArm[] }
  | { type: 'function'; name: string; body: Statement }
  | { type: 'test'; words: Word[] }
  | { type: 'arithmetic'; expression: Part[] }
  | ({ type: 'unreadable'; reason: string } & Span);

export const NOTHING: Statement = { type: 'sequence', statements: [] };

/**
 * The text of a word that has no quoting and no expansion, as reserved words and operators must be.
 */
export function bareText(parts: Part[]): string | undefined {
  const [part] = parts;
  return parts.length === 1 && part?.type === 'text' && !part.quoted ? part.text : undefined;
}

/** Text that bash would reject, or that we cannot read as bash does. */
export class Unreadable extends Error {}
