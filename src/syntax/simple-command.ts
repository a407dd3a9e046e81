import type { Scanner } from './scanner.ts';
import {
  bareText,
  Unreadable,
  type Assignment,
  type Redirect,
  type Simple,
  type Word,
} from './tree.ts';
import { readExpandable, readSubscript, readWord, requireWord } from './words.ts';

const REDIRECTS = ['<<<', '<<-', '<<', '<>', '<&', '<', '&>>', '&>', '>>', '>|', '>&', '>'];
const DECLARATIONS = new Set(['declare', 'typeset', 'local', 'export', 'readonly']);

export function readRedirect(scanner: Scanner): Redirect | undefined {
  if (!scanner.sees(/(?:\d+|\{\w+\})?[<>](?!\()|&>/y)) return undefined;
  const descriptor = scanner.match(/\d+|\{\w+\}/y);
  const operator = scanner.eatOneOf(REDIRECTS)!;
  // zsh's `>! file` overwrites the file, where bash would make one named `!`.
  if (operator.endsWith('>')) scanner.match(/!(?=[ \t]+[^\s;&|])/y);
  const redirect: Redirect = { operator, descriptor, target: requireWord(scanner, operator).parts };
  if (operator === '<<' || operator === '<<-') awaitHeredoc(scanner, redirect);
  return redirect;
}

function awaitHeredoc(scanner: Scanner, redirect: Redirect): void {
  const quoted = redirect.target.some((part) => part.quoted);
  const delimiter = redirect.target
    .map((part) => {
      if (part.type !== 'text') throw new Unreadable('a heredoc delimiter holds an expansion');
      return part.text;
    })
    .join('');
  redirect.target = [];
  scanner.heredocs.push((inSubstitution) => {
    const start = scanner.position;
    const text = readHeredocBody(scanner, {
      delimiter,
      quoted,
      inSubstitution,
      stripTabs: redirect.operator === '<<-',
    });
    redirect.target = quoted
      ? [{ type: 'text', text, quoted }]
      : readExpandable(scanner.inner(text, start));
  });
}

function readHeredocBody(
  scanner: Scanner,
  form: { delimiter: string; quoted: boolean; stripTabs: boolean; inSubstitution: boolean },
): string {
  let body = '';
  while (!scanner.done) {
    if (form.stripTabs) scanner.match(/\t+/y);
    const start = scanner.position;
    let piece = scanner.match(/[^\n]*/y)!;
    let line = '';
    while (!form.quoted && endsInEscape(piece) && !scanner.done) {
      scanner.position++;
      line += piece.slice(0, -1);
      piece = scanner.match(/[^\n]*/y)!;
    }
    line += piece;
    scanner.position++;
    if (line === form.delimiter) break;
    // Inside $(…), a line that starts with the delimiter and holds the closing bracket also ends
    // the body.
    if (
      form.inSubstitution &&
      line.startsWith(form.delimiter) &&
      line.includes(')', form.delimiter.length)
    ) {
      scanner.position = start + form.delimiter.length;
      break;
    }
    body += `${line}\n`;
  }
  return body;
}

function endsInEscape(line: string): boolean {
  let backslashes = 0;
  while (line[line.length - 1 - backslashes] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

function readAssignment(scanner: Scanner): Assignment | undefined {
  const start = scanner.position;
  const name = scanner
    .match(/[A-Za-z_](?:\w|\\\n)*(?=\+?=|\[[^\n]*?\]\+?=)/y)
    ?.replaceAll('\\\n', '');
  if (!name) return undefined;
  const index = scanner.eat('[') ? readSubscript(scanner) : undefined;
  const operator = scanner.eatOneOf(['+=', '=']);
  if (!operator) {
    scanner.position = start;
    return undefined;
  }
  const assignment: Assignment = { name, index, append: operator === '+=', value: [] };
  if (scanner.eat('(')) assignment.elements = readElements(scanner);
  const value = readWord(scanner);
  if (value && assignment.elements) throw new Unreadable('text follows an array');
  assignment.value = value?.parts ?? [];
  return assignment;
}

function readElements(scanner: Scanner): Assignment['elements'] {
  const elements: Assignment['elements'] = [];
  for (scanner.skipBlankLines(); !scanner.eat(')'); scanner.skipBlankLines()) {
    const key = scanner.match(/\[(?=[^\]\n]*\]=)/y) ? readSubscript(scanner) : undefined;
    if (key) scanner.expect('=');
    elements.push({
      key,
      value: key ? (readWord(scanner)?.parts ?? []) : requireWord(scanner, '(').parts,
    });
  }
  return elements;
}

/**
 * Reads assignments, words and redirections, in whatever order they stand, up to the next operator.
 */
export function readSimple(scanner: Scanner): Simple {
  const command: Simple = {
    type: 'simple',
    assignments: [],
    words: [],
    redirects: [],
    start: scanner.offset,
    end: scanner.offset,
  };
  let declares = false;
  for (;;) {
    const start = scanner.offset;
    const redirect = readRedirect(scanner);
    const assignment =
      !redirect && (declares || command.words.length === 0) ? readAssignment(scanner) : undefined;
    if (redirect) command.redirects.push(redirect);
    else if (assignment && !declares) command.assignments.push(assignment);
    else {
      const word: Word | undefined = assignment
        ? { parts: [], assignment, start, end: scanner.offset }
        : readWord(scanner);
      if (!word) return command;
      if (command.words.push(word) === 1) declares = DECLARATIONS.has(bareText(word.parts) ?? '');
    }
    command.end = scanner.offset;
    scanner.skipBlanks();
  }
}
