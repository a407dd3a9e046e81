import { remembered } from '../remembered.ts';

interface Option {
  id: string;
  /** `=` takes a value; `=?` takes one only when it is attached. */
  takes: '' | '=' | '=?';
}

const tables = new Map<string, Map<string, Option>>();

/** Reads a description such as `r|R|recursive t|target-directory= i|in-place=?`. */
function tableOf(description: string): Map<string, Option> {
  return remembered(
    tables,
    description,
    () =>
      new Map(
        description
          .split(/\s+/)
          .filter(Boolean)
          .flatMap((entry) => {
            const [, names = '', takes = ''] = /^(.*?)(=\??)?$/.exec(entry)!;
            const option = { id: names, takes } as Option;
            return names.split('|').map((name) => [name, option] as const);
          }),
      ),
  );
}

export class Options {
  readonly operands: string[] = [];
  /** How many operands stand before `--`, if it is there. */
  dashes?: number;
  /** Positions of operands that follow an option we do not know, and so may be its value. */
  readonly doubtful = new Set<number>();
  readonly given = new Map<string, string[]>();

  constructor(private readonly table: Map<string, Option>) {}

  has(...names: string[]): boolean {
    return names.some((name) => this.values(name).length > 0);
  }

  hasOnly(...names: string[]): boolean {
    return [...this.given.keys()].every((id) => id.split('|').some((name) => names.includes(name)));
  }

  /** Whether the description names every option that was given. */
  get allKnown(): boolean {
    return [...this.given.keys()].every((id) => this.table.has(id.split('|', 1)[0]!));
  }

  values(name: string): string[] {
    return this.given.get(this.table.get(name)?.id ?? name) ?? [];
  }

  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }
}

export interface Syntax {
  /** Options end at the first operand, as they do for a program that runs another. */
  inOrder?: boolean;
  /** `-name` is one long option, as in Go programs, not a cluster of letters. */
  singleDash?: boolean;
}

function longOption(table: Map<string, Option>, name: string): Option | undefined {
  const exact = table.get(name);
  if (exact && name.length > 1) return exact;
  const fitting = new Set(
    [...table]
      .filter(([full]) => full.length > 1 && full.startsWith(name))
      .map(([, option]) => option),
  );
  return fitting.size === 1 ? [...fitting][0] : undefined;
}

/**
 * The one option parser: clusters, `--`, abbreviated long options, `--no-x`, and options after
 * operands.
 */
export function parseOptions(args: string[], description: string, syntax: Syntax = {}): Options {
  const table = tableOf(description);
  const options = new Options(table);
  const record = (id: string, value: string): void =>
    void (options.given.get(id)?.push(value) ?? options.given.set(id, [value]));
  let at = 0;
  for (; at < args.length; at++) {
    const word = args[at]!;
    if (word === '--') {
      options.dashes = options.operands.length;
      at++;
      break;
    }
    if (word[0] !== '-' || word === '-') {
      if (syntax.inOrder) break;
      options.operands.push(word);
    } else if (word[1] === '-' || syntax.singleDash) {
      const [, name = '', attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word)!;
      const option = syntax.singleDash ? table.get(name) : longOption(table, name);
      const negated = !option && name.startsWith('no-') ? table.get(name.slice(3)) : undefined;
      if (negated) options.given.delete(negated.id);
      else
        record(option?.id ?? name, attached ?? (option?.takes === '=' ? (args[++at] ?? '') : ''));
      if (!option && attached === undefined && args[at + 1]?.[0] !== '-')
        options.doubtful.add(options.operands.length);
    } else {
      for (let index = 1; index < word.length; index++) {
        const option = table.get(word[index]!);
        const rest = word.slice(index + 1);
        record(
          option?.id ?? word[index]!,
          option?.takes ? rest || (option.takes === '=' ? (args[++at] ?? '') : '') : '',
        );
        if (option?.takes) break;
        if (!option && rest === '' && args[at + 1]?.[0] !== '-')
          options.doubtful.add(options.operands.length);
      }
    }
  }
  for (const operand of args.slice(at)) options.operands.push(operand);
  return options;
}

const wordPatterns = new Map<string, RegExp>();

/**
 * Whether the operands start with a subcommand such as `volume rm|prune`. In a word, `*` matches
 * any letters;
 * a word that is `**` matches any number of operands.
 */
export function hasSubcommand({ operands, doubtful }: Options, subcommand: string): boolean {
  let reached = [0];
  for (const word of subcommand.split(' ').filter(Boolean)) {
    const pattern = remembered(
      wordPatterns,
      word,
      () => new RegExp(`^(?:${word.replace(/[^\w|*]/g, '\\$&').replace(/\*+/g, '.*')})$`, 's'),
    );
    const starts = new Set(reached);
    for (const at of starts)
      if (at < operands.length && (word === '**' || doubtful.has(at))) starts.add(at + 1);
    reached =
      word === '**'
        ? [...starts]
        : [...starts]
            .filter((at) => at < operands.length && pattern.test(operands[at]!))
            .map((at) => at + 1);
  }
  return reached.length > 0;
}

/**
 * Cuts a list of words at each one that `isMark` picks. Each group after the first starts with its
 * mark.
 */
export function splitAt(words: string[], isMark: (word: string) => boolean): string[][] {
  const groups: string[][] = [[]];
  for (const word of words) {
    if (isMark(word)) groups.push([]);
    groups.at(-1)!.push(word);
  }
  return groups;
}
