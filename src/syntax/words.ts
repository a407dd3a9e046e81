import { decodeEscapes } from './escapes.ts';
import type { Scanner } from './scanner.ts';
import { Unreadable, type Parameter, type Part, type Word } from './tree.ts';

interface Context {
  /** Characters that end the text when they stand outside `pair`. */
  stops: string;
  /** Matches a run of characters that mean nothing here. */
  plain: RegExp;
  quoted: boolean;
  /** Brackets that nest, hiding the stops between them. */
  pair?: string;
  /** Quote marks are ordinary characters. */
  literalQuotes?: boolean;
}

function context(stops: string, quoted: boolean, more: Partial<Context> = {}): Context {
  const special = `${stops}${more.pair ?? ''}$\`\\${more.literalQuotes ? '' : '\'"<>'}`.replace(
    /[\\\]]/g,
    '\\$&',
  );
  return { stops, quoted, plain: new RegExp(`[^${special}]+`, 'y'), ...more };
}

const WORD = context(' \t\n;&|()<>', false);
const DOUBLE_QUOTES = context('"', true, { literalQuotes: true });
const HEREDOC = context('', true, { literalQuotes: true });
const GROUP = context(')', false, { pair: '()' });
const ARITHMETIC = context(')', true, { pair: '()' });
const SUBSCRIPT = context(']', false, { pair: '[]' });
const REGEX = context(' \t\n;&)', false, { pair: '()' });
const OPERAND = context('}', false);
const QUOTED_OPERAND = context('}', true);
const PATTERN = context('/}', false);
const OFFSET = context(':}', true, { pair: '()' });

function addText(parts: Part[], text: string, quoted: boolean): void {
  const last = parts.at(-1);
  if (last?.type === 'text' && last.quoted === quoted) last.text += text;
  else parts.push({ type: 'text', text, quoted });
}

function readParts(scanner: Scanner, where: Context, parts: Part[] = []): Part[] {
  let depth = 0;
  for (let next = scanner.peek(); next; next = scanner.peek()) {
    scanner.budget.spend('text', 16);
    const plain = scanner.match(where.plain);
    if (plain) addText(parts, plain, where.quoted);
    else if (next === '\\') readEscape(scanner, where, parts);
    else if (next === '$') scanner.budget.nested(() => readDollar(scanner, where, parts));
    else if (next === '`') parts.push(readBackticks(scanner, where));
    else if (!where.quoted && (scanner.eat('<(') || scanner.eat('>('))) {
      parts.push({
        type: 'process',
        quoted: true,
        writes: next === '>',
        body: scanner.readCommands(scanner, ')'),
      });
    } else if (next === '(' && where === WORD && opensExtglob(parts)) readExtglob(scanner, parts);
    else if (depth === 0 && where.stops.includes(next)) break;
    else if (next === "'") readSingleQuotes(scanner, where, parts);
    else if (next === '"') readDoubleQuotes(scanner, parts);
    else {
      if (next === where.pair?.[0]) depth++;
      if (next === where.pair?.[1]) depth--;
      scanner.position++;
      addText(parts, next, where.quoted);
    }
  }
  return parts;
}

function readEscape(scanner: Scanner, where: Context, parts: Part[]): void {
  const escaped = scanner.text[scanner.position + 1] ?? '';
  const special =
    !where.quoted ||
    '$`\\'.includes(escaped) ||
    (escaped === '"' && where !== HEREDOC) ||
    where.stops.includes(escaped);
  addText(parts, special && escaped ? escaped : `\\${escaped}`, true);
  scanner.position += 1 + escaped.length;
}

function readSingleQuotes(scanner: Scanner, where: Context, parts: Part[]): void {
  const start = scanner.position;
  const text = scanner.match(/'[^']*'/y);
  if (!text) throw new Unreadable("a closing ' is missing");
  // In "${x:-'…'}" and in arithmetic, single quotes hide a closing bracket but not a substitution.
  if (where.quoted) readParts(scanner.inner(text, start), HEREDOC, parts);
  else addText(parts, text.slice(1, -1), true);
}

function readDoubleQuotes(scanner: Scanner, parts: Part[]): void {
  scanner.position++;
  if (scanner.peek() === '"') addText(parts, '', true);
  readParts(scanner, DOUBLE_QUOTES, parts);
  scanner.expect('"');
}

function opensExtglob(parts: Part[]): boolean {
  const last = parts.at(-1);
  return last?.type === 'text' && !last.quoted && '?*+@!'.includes(last.text.at(-1)!);
}

function readExtglob(scanner: Scanner, parts: Part[]): void {
  scanner.position++;
  if (
    scanner.sees(
      /(?:#q)?[^|()]{0,40}?(?:e[^\w\s|)*?.-][^|]{0,200}[^\w\s|*?.-][A-Za-z./@]*\)|\+\w+\))/y,
    )
  )
    throw new Unreadable('zsh would run this glob qualifier as code');
  addText(parts, '(', false);
  scanner.budget.nested(() => readParts(scanner, GROUP, parts));
  scanner.expect(')');
  addText(parts, ')', false);
}

/** Text up to an unescaped `closer`, which is consumed. */
function readRaw(scanner: Scanner, closer: string): string {
  const start = scanner.position;
  let end = start;
  while (end < scanner.text.length && scanner.text[end] !== closer)
    end += scanner.text[end] === '\\' ? 2 : 1;
  if (end >= scanner.text.length) throw new Unreadable(`a closing ${closer} is missing`);
  scanner.position = end + 1;
  return scanner.text.slice(start, end);
}

function readBackticks(scanner: Scanner, where: Context): Part {
  const start = ++scanner.position;
  const text = readRaw(scanner, '`').replace(
    where === DOUBLE_QUOTES ? /\\([$`\\"])/g : /\\([$`\\])/g,
    '$1',
  );
  return {
    type: 'command',
    quoted: where.quoted,
    body: scanner.readCommands(scanner.inner(text, start)),
  };
}

function readName(scanner: Scanner): string | undefined {
  let name = scanner.match(/[A-Za-z_]\w*/y);
  // A line continuation may split a name.
  while (name && /\w/.test(scanner.peek())) name += scanner.match(/\w+/y)!;
  return name;
}

function readDollar(scanner: Scanner, where: Context, parts: Part[]): void {
  const { quoted } = where;
  scanner.position++;
  const next = scanner.peek();
  const expression = readArithmetic(scanner);
  if (expression) parts.push({ type: 'arithmetic', quoted, expression });
  else if (scanner.eat('('))
    parts.push({ type: 'command', quoted, body: scanner.readCommands(scanner, ')') });
  else if (scanner.eat('['))
    parts.push({ type: 'arithmetic', quoted, expression: readSubscript(scanner) });
  else if (scanner.eat('{')) parts.push(readBraced(scanner, quoted));
  else if (!where.literalQuotes && scanner.eat("'"))
    addText(parts, decodeEscapes(readRaw(scanner, "'"), 'string').split('\0')[0]!, true);
  else if (!where.literalQuotes && next === '"') readDoubleQuotes(scanner, parts);
  else {
    const name = readName(scanner) ?? scanner.match(/[\d@*#?$!-]/y);
    if (name)
      parts.push({
        type: 'parameter',
        quoted,
        name,
        bare: true,
        zshModifiers: scanner.match(/(?::[htreaA](?!\w))+/y),
      });
    else addText(parts, '$', quoted);
  }
}

const OPERATORS = [
  ':-',
  ':=',
  ':?',
  ':+',
  '-',
  '=',
  '?',
  '+',
  '##',
  '#',
  '%%',
  '%',
  '//',
  '/#',
  '/%',
  '/',
  '^^',
  '^',
  ',,',
  ',',
  '~~',
  '~',
  '@',
  ':',
  '*',
];

function readBraced(scanner: Scanner, quoted: boolean): Parameter {
  scanner.peek();
  const prefix = scanner.match(/[#!](?=[\w@*]|[#?$!]\})/y) as Parameter['prefix'];
  const name = readName(scanner) ?? scanner.match(/\d+|[@*#?$!-]/y);
  if (!name) throw new Unreadable('this ${…} form is not plain bash');
  const parameter: Parameter = { type: 'parameter', quoted, name, prefix };
  if (scanner.eat('[')) parameter.index = readSubscript(scanner);
  const operator = (parameter.operator = scanner.eatOneOf(OPERATORS));
  if (operator === ':' || operator?.[0] === '/') {
    // In ${x////y} the pattern is a slash.
    const slash: Part[] =
      operator === '//' && scanner.eat('/') ? [{ type: 'text', text: '/', quoted: true }] : [];
    parameter.operand = readParts(scanner, operator === ':' ? OFFSET : PATTERN, slash);
    if (scanner.eat(operator[0]!)) parameter.second = readParts(scanner, OPERAND);
  } else if (operator) {
    parameter.operand = readParts(
      scanner,
      quoted && /[-=?+]/.test(operator) ? QUOTED_OPERAND : OPERAND,
    );
  }
  scanner.expect('}');
  return parameter;
}

/** Reads what follows an opening `[`, and the closing one. */
export function readSubscript(scanner: Scanner): Part[] {
  const parts = readParts(scanner, SUBSCRIPT);
  scanner.expect(']');
  return parts;
}

/**
 * Reads `((…))`. Nothing is consumed if the brackets turn out to open two subshells, as in `((a) |
 * b)`.
 */
export function readArithmetic(scanner: Scanner): Part[] | undefined {
  const start = scanner.position;
  if (!scanner.eat('((')) return undefined;
  const parts = readParts(scanner, ARITHMETIC);
  if (scanner.eat('))')) return parts;
  scanner.position = start;
  return undefined;
}

function wordIn(scanner: Scanner, where: Context): Word | undefined {
  scanner.budget.spend('tokens');
  const start = scanner.offset;
  const parts = readParts(scanner, where);
  return parts.length > 0 ? { parts, start, end: scanner.offset } : undefined;
}

export const readWord = (scanner: Scanner): Word | undefined => wordIn(scanner, WORD);

/** The right side of `=~`, where brackets and bars belong to the word. */
export const readRegex = (scanner: Scanner): Word | undefined => wordIn(scanner, REGEX);

/** All remaining text, read as the body of an unquoted heredoc. */
export const readExpandable = (scanner: Scanner): Part[] => readParts(scanner, HEREDOC);

export function requireWord(scanner: Scanner, after: string): Word {
  scanner.skipBlanks();
  const word = readWord(scanner);
  if (!word) throw new Unreadable(`a word is missing after ${after}`);
  return word;
}
