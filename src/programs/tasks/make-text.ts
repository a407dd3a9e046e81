import { HOLE, isKnown } from '../../holes.ts';
import { within } from '../../limits.ts';
import type { Call } from '../../shell/call.ts';
import { glob } from '../../world/glob.ts';
import { nameOf } from '../../world/paths.ts';

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** What `%` stands for when `pattern` matches `word`. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [before = '', after] = pattern.split('%', 2);
  if (after === undefined) return pattern === word ? '' : undefined;
  return word.length >= before.length + after.length &&
    word.startsWith(before) &&
    word.endsWith(after)
    ? word.slice(before.length, word.length - after.length)
    : undefined;
}

const eachWord = (text: string, change: (word: string) => string): string =>
  wordsOf(text).map(change).filter(Boolean).join(' ');

function patsubst(from: string, to: string, text: string): string {
  return eachWord(text, (word) => {
    const stem = stemOf(from, word);
    return stem === undefined ? word : to.replace('%', () => stem);
  });
}

const FUNCTIONS = new Map(
  Object.entries<(...args: string[]) => string>({
    subst: (from = '', to = '', text = '') => text.replaceAll(from, () => to),
    patsubst: (from = '', to = '', text = '') => patsubst(from.trim(), to.trim(), text),
    strip: (text = '') => eachWord(text, String),
    sort: (text = '') => [...new Set(wordsOf(text))].toSorted().join(' '),
    addprefix: (prefix = '', text = '') => eachWord(text, (word) => prefix.trim() + word),
    addsuffix: (suffix = '', text = '') => eachWord(text, (word) => word + suffix.trim()),
    dir: (text = '') => eachWord(text, (word) => word.slice(0, word.lastIndexOf('/') + 1) || './'),
    notdir: (text = '') => eachWord(text, nameOf),
    basename: (text = '') => eachWord(text, (word) => word.replace(/\.[^./]*$/, '')),
    firstword: (text = '') => wordsOf(text)[0] ?? '',
    lastword: (text = '') => wordsOf(text).at(-1) ?? '',
    filter: (patterns = '', text = '') =>
      eachWord(text, (word) =>
        wordsOf(patterns).some((pattern) => stemOf(pattern, word) !== undefined) ? word : '',
      ),
    'filter-out': (patterns = '', text = '') =>
      eachWord(text, (word) =>
        wordsOf(patterns).some((pattern) => stemOf(pattern, word) !== undefined) ? '' : word,
      ),
  }),
);

/** Splits at the commas that stand outside brackets. */
export function argumentsOf(text: string): string[] {
  const args = [''];
  let depth = 0;
  for (const piece of text.split(/([(){},])/)) {
    if (piece === '(' || piece === '{') depth++;
    if (piece === ')' || piece === '}') depth--;
    if (piece === ',' && depth === 0) args.push('');
    else args[args.length - 1] += piece;
  }
  return args;
}

/** Make's variables, and the expansion of text that uses them. */
export class MakeText {
  /**
   * A simple variable's text is stored with its dollars doubled, so every variable is expanded
   * alike.
   */
  readonly variables = new Map<string, string>();
  /** Part of the makefile was not read, so a variable that seems undefined may not be. */
  incomplete = false;

  constructor(
    private readonly call: Call,
    private readonly folder: string,
    private readonly runShell: (text: string) => string,
  ) {}

  has(name: string): boolean {
    return this.variables.has(name) || this.call.state.exported(name) !== undefined;
  }

  expand(text: string, locals: Record<string, string> = {}): string {
    const { budget } = this.call.analysis;
    let result = '';
    let at = 0;
    for (let dollar = text.indexOf('$'); dollar >= 0; dollar = text.indexOf('$', at)) {
      const open = text[dollar + 1] ?? '';
      const close = { '(': ')', '{': '}' }[open];
      let end = dollar + 2;
      for (let depth = close ? 1 : 0; depth > 0 && end < text.length; end++)
        depth += Number(text[end] === open) - Number(text[end] === close);
      const reference = close ? text.slice(dollar + 2, end - 1) : open;
      result +=
        text.slice(at, dollar) +
        (open === '$' ? '$' : budget.nested(() => this.reference(reference, locals)));
      budget.spend('steps');
      within('value', result.length);
      at = end;
    }
    return result + text.slice(at);
  }

  private reference(text: string, locals: Record<string, string>): string {
    const [, name, rest] = /^([a-z-]+)\s+(.*)$/s.exec(text) ?? [];
    if (name !== undefined) return this.function(name, rest!, locals);
    const [, variable = '', from, to = ''] =
      /^([^:]*)(?::([^=]*)=(.*))?$/s.exec(this.expand(text, locals)) ?? [];
    const defined = this.variables.get(variable);
    const value = Object.hasOwn(locals, variable)
      ? locals[variable]!
      : defined === undefined
        ? (this.call.state.exported(variable) ??
          (this.incomplete || !isKnown(variable) ? HOLE.unknown : ''))
        : this.expand(defined, locals);
    if (from === undefined) return value;
    return from.includes('%') ? patsubst(from, to, value) : patsubst(`%${from}`, `%${to}`, value);
  }

  private function(name: string, rest: string, locals: Record<string, string>): string {
    const expand = (text = '', more: Record<string, string> = {}): string =>
      this.expand(text, { ...locals, ...more });
    const [first, ...others] = argumentsOf(rest);
    const { files, state } = this.call;
    const inFolder = (word: string): string =>
      word.startsWith('/') ? word : `${this.folder}/${word}`;
    switch (name) {
      case 'shell':
        return this.runShell(expand(rest)).trim().replaceAll('\n', ' ');
      case 'wildcard':
        return eachWord(expand(rest), (word) =>
          isKnown(word) ? glob(state.disk, this.folder, word, {}).join(' ') : HOLE.unknown,
        );
      case 'abspath':
      case 'realpath':
        return eachWord(expand(rest), (word) =>
          isKnown(word) ? files.locate(inFolder(word)).path : HOLE.unknown,
        );
      case 'foreach':
        return eachWord(expand(others[0]), (word) =>
          expand(others.slice(1).join(','), { [expand(first).trim()]: word }),
        );
      case 'call':
        return expand(
          `$(${first})`,
          Object.fromEntries(others.map((text, at) => [at + 1, expand(text)])),
        );
      case 'if': {
        const condition = expand(first).trim();
        return isKnown(condition) ? expand(others[condition ? 0 : 1]) : HOLE.unknown;
      }
      case 'info':
      case 'warning':
      case 'error':
        return expand(rest).slice(0, 0);
      default: {
        const args = [first, ...others].map((text) => expand(text));
        this.incomplete ||= name === 'eval';
        return (args.every(isKnown) ? FUNCTIONS.get(name)?.(...args) : undefined) ?? HOLE.unknown;
      }
    }
  }
}
