import { within } from '../limits.ts';
import type { Scanner } from './scanner.ts';
import { readRedirect, readSimple } from './simple-command.ts';
import {
  bareText,
  NOTHING,
  Unreadable,
  type CaseArm,
  type Part,
  type Redirect,
  type Span,
  type Statement,
  type Word,
} from './tree.ts';
import { readArithmetic, readRegex, readWord, requireWord } from './words.ts';

/** What was taken out of the outline at the place where a command starts. */
export interface Detail {
  /** A whole simple command, or the header of a `for` or `case`. */
  statement?: Statement;
  /** The first clause of `for ((…; …; …))`. */
  initial?: Statement;
  negated?: boolean;
  coprocess?: boolean;
  functionName?: string;
  redirects?: Span & { list: Redirect[] };
}

const CLOSERS: Record<string, string> = {
  if: 'fi',
  while: 'done',
  until: 'done',
  for: 'done',
  case: 'esac',
  '{': '}',
  '(': ')',
};
const RESERVED =
  /(?:if|then|elif|else|fi|while|until|for|select|do|done|case|esac|function|time|coproc|\[\[|[{}])(?=[ \t\n;&|()<>]|\\\n[ \t\n]|$)|!(?=[ \t\n(]|$)/y;
const OPERATORS = ['&&', '||', '|&', '|', ';;&', ';;', ';&', ';', '&'];

/**
 * tree-sitter-bash knows bash's grammar but not where its words end, and so it can hide a whole
 * command. We give it an
 * outline in which each simple command is the letter x, as in `if x ;then x |x ; fi ;`, and keep
 * the words beside it.
 */
export class Outline {
  text = '';
  /**
   * How much of the outline is whole top-level lines, which bash runs even if a later line is
   * broken.
   */
  wholeLines = 0;
  readonly details = new Map<number, Detail>();
  private readonly open: { closer: string; detail: Detail }[] = [];
  /** A command has just ended, an operator waits for one, or one may start. */
  private place: 'after' | 'needed' | 'free' = 'free';
  private stages = 0;

  constructor(
    private readonly scanner: Scanner,
    private readonly closer?: ')',
  ) {}

  read(): void {
    const { scanner } = this;
    for (scanner.skipBlanks(); !scanner.done; scanner.skipBlanks()) {
      scanner.budget.spend('tokens');
      if (this.closer && this.open.length === 0 && scanner.eat(this.closer))
        return this.endCommand();
      if (scanner.eatNewline(this.closer !== undefined)) {
        if (this.place === 'after') this.endCommand();
        if (this.place === 'free' && this.open.length === 0) this.wholeLines = this.text.length;
      } else if (!this.readOperator() && !this.readReserved()) this.readCommand();
    }
    const missing = this.open.at(-1)?.closer ?? this.closer;
    if (missing) throw new Unreadable(`a closing ${missing} is missing`);
    this.endCommand();
  }

  private emit(text: string, place: Outline['place']): void {
    this.text += text;
    this.place = place;
  }

  private endCommand(): void {
    if (this.place === 'needed') throw new Unreadable('a command is missing');
    if (this.place === 'after') this.emit(';', 'free');
    this.stages = 0;
  }

  /** The details of the command that starts here. */
  private begin(): Detail {
    if (this.place === 'after') throw new Unreadable('an operator is missing between two commands');
    this.scanner.budget.spend('commands');
    const detail = this.details.get(this.text.length) ?? {};
    this.details.set(this.text.length, detail);
    return detail;
  }

  private readOperator(): boolean {
    const operator = this.scanner.text.startsWith('&>', this.scanner.position)
      ? undefined
      : this.scanner.eatOneOf(OPERATORS);
    if (!operator) return false;
    if (operator[0] === ';' && operator !== ';') this.endArm(operator);
    else if (this.place !== 'after')
      throw new Unreadable(`a command is missing before ${operator}`);
    else if (operator === '|' || operator === '|&') {
      within('pipeline', ++this.stages + 1);
      this.emit('|', 'needed');
    } else {
      this.stages = 0;
      this.emit(`${operator} `, operator.length === 2 ? 'needed' : 'free');
    }
    return true;
  }

  private readReserved(): boolean {
    const { scanner } = this;
    const word = scanner.match(RESERVED);
    switch (word) {
      case undefined:
        return false;
      case 'if':
      case 'while':
      case 'until':
      case '{':
        this.opens(word);
        break;
      case 'for':
      case 'select':
        this.readLoopHeader(word);
        break;
      case 'case':
        this.readCaseHeader();
        break;
      case 'fi':
      case 'done':
      case '}':
        this.closes(word);
        break;
      case 'esac':
        this.endCommand();
        this.text += ' ;; ';
        this.closes(word);
        break;
      case '[[':
        this.leaf(readTest(scanner));
        break;
      case 'time':
        scanner.match(/[ \t]+-p(?=\s)/y);
        scanner.match(/[ \t]+--(?=\s)/y);
        break;
      case 'function':
        this.namesFunction(requireWord(scanner, word));
        break;
      case 'coproc':
        this.begin().coprocess = true;
        scanner.match(/[ \t]+\w+(?=[ \t]+(?:[{(]|(?:if|while|until|for|case)\s))/y);
        break;
      case '!': {
        const detail = this.begin();
        detail.negated = !detail.negated;
        break;
      }
      default:
        this.endCommand();
        this.emit(`${word} `, 'needed');
    }
    return true;
  }

  private readCommand(): void {
    const { scanner } = this;
    const expression = readArithmetic(scanner);
    if (expression) return this.leaf({ type: 'arithmetic', expression });
    if (scanner.eat('(')) return void this.opens('(');
    if (scanner.eat(')')) return this.closes(')');
    const command = readSimple(scanner);
    if (scanner.peek() !== '(') return this.leaf(command);
    if (command.words.length !== 1 || !scanner.sees(/\([ \t]*\)/y))
      throw new Unreadable('a ( stands where bash takes none');
    this.namesFunction(command.words[0]!);
  }

  private leaf(statement: Statement): void {
    const detail = this.begin();
    detail.statement = statement;
    this.emit('x ', 'after');
    if (statement.type !== 'simple') this.readTrailingRedirects(detail);
  }

  private namesFunction(word: Word): void {
    const name = bareText(word.parts);
    if (name === undefined) throw new Unreadable('a function name is quoted or expanded');
    this.scanner.match(/[ \t]*\([ \t]*\)/y);
    this.begin().functionName = name;
    this.place = 'needed';
  }

  private opens(word: string, header = ''): Detail {
    const detail = this.begin();
    within('nesting', this.open.push({ closer: CLOSERS[word]!, detail }));
    this.emit(`${word} ${header}`, header ? 'free' : 'needed');
    return detail;
  }

  private closes(word: string): void {
    const opened = this.open.pop();
    if (opened?.closer !== word) throw new Unreadable(`a ${word} closes nothing`);
    this.endCommand();
    this.emit(` ${word} `, 'after');
    this.readTrailingRedirects(opened.detail);
  }

  private readTrailingRedirects(detail: Detail): void {
    const { scanner } = this;
    for (;;) {
      scanner.skipBlanks();
      const start = scanner.offset;
      const redirect = readRedirect(scanner);
      if (!redirect) return;
      detail.redirects ??= { start, end: start, list: [] };
      detail.redirects.list.push(redirect);
      detail.redirects.end = scanner.offset;
    }
  }

  private readLoopHeader(keyword: string): void {
    const { scanner } = this;
    const detail = this.opens('for', 'x in x;');
    scanner.skipBlanks();
    const clauses = readArithmetic(scanner);
    if (clauses) {
      const [initial, condition, step] = splitClauses(clauses);
      detail.initial = initial;
      detail.statement = {
        type: 'while',
        until: false,
        condition: condition ?? NOTHING,
        step,
        body: NOTHING,
      };
    } else {
      const name = bareText(requireWord(scanner, keyword).parts) ?? '';
      scanner.skipBlankLines();
      const words = scanner.match(/in(?=[\s;]|\\\n)/y) ? readWords(scanner) : undefined;
      detail.statement = { type: 'for', name, words, body: NOTHING, select: keyword === 'select' };
    }
    scanner.skipBlanks();
    scanner.eat(';');
  }

  private readCaseHeader(): void {
    const subject = requireWord(this.scanner, 'case');
    this.scanner.skipBlankLines();
    this.scanner.expect('in');
    const arms: CaseArm[] = [];
    this.opens('case', 'x in ').statement = { type: 'case', subject, arms };
    this.readArm(arms);
  }

  private endArm(terminator: string): void {
    const statement = this.open.at(-1)?.detail.statement;
    if (statement?.type !== 'case') throw new Unreadable(`${terminator} stands outside a case`);
    statement.arms.at(-1)!.terminator = terminator;
    this.endCommand();
    this.text += ' ;; ';
    this.readArm(statement.arms);
  }

  private readArm(arms: CaseArm[]): void {
    const { scanner } = this;
    scanner.skipBlankLines(this.closer !== undefined);
    if (scanner.match(/esac(?=[\s;&|)<>]|$)/y)) return this.closes('esac');
    scanner.eat('(');
    const patterns: Word[] = [];
    do {
      patterns.push(requireWord(scanner, 'in'));
      scanner.skipBlanks();
    } while (scanner.eat('|'));
    scanner.expect(')');
    arms.push({ patterns, body: NOTHING, terminator: ';;' });
    this.emit('x) ', 'free');
  }
}

function readWords(scanner: Scanner): Word[] {
  const words: Word[] = [];
  for (;;) {
    scanner.skipBlanks();
    const word = readWord(scanner);
    if (!word) return words;
    words.push(word);
  }
}

/** The words of `[[ … ]]`, where `&&`, `<` and brackets are words too. */
function readTest(scanner: Scanner): Statement {
  const words: Word[] = [];
  for (
    scanner.skipBlankLines();
    !scanner.match(/\]\](?=[\s;&|)<>]|$)/y);
    scanner.skipBlankLines()
  ) {
    const start = scanner.offset;
    const isRegex = words.length > 0 && bareText(words.at(-1)!.parts) === '=~';
    const text = isRegex ? undefined : scanner.match(/&&|\|\||[()]|[<>](?!\()|!(?=[\s(])/y);
    const word: Word | undefined = text
      ? { parts: [{ type: 'text', text, quoted: false }], start, end: scanner.offset }
      : (isRegex ? readRegex : readWord)(scanner);
    if (!word) throw new Unreadable('a closing ]] is missing');
    words.push(word);
  }
  return { type: 'test', words };
}

function splitClauses(parts: Part[]): (Statement | undefined)[] {
  const clauses: Part[][] = [[]];
  for (const part of parts) {
    if (part.type !== 'text') clauses.at(-1)!.push(part);
    else {
      part.text.split(';').forEach((text, index) => {
        if (index > 0) clauses.push([]);
        if (text.trim()) clauses.at(-1)!.push({ ...part, text });
      });
    }
  }
  return clauses.map((expression) =>
    expression.length > 0 ? { type: 'arithmetic', expression } : undefined,
  );
}
