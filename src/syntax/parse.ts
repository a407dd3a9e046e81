import { within, type Budget } from '../limits.ts';
import { lower } from './lower.ts';
import { Outline } from './outline.ts';
import { Scanner } from './scanner.ts';
import { shapeOf } from './shape.ts';
import { NOTHING, Unreadable, type Part, type Statement } from './tree.ts';
import { readExpandable } from './words.ts';

function parseOutline(outline: Outline, length: number, budget: Budget): Statement {
  return length === 0
    ? NOTHING
    : lower(shapeOf(outline.text.slice(0, length), budget), outline, length);
}

function unreadable(error: unknown, start: number, end: number): Statement {
  if (!(error instanceof Unreadable)) throw error;
  return { type: 'unreadable', reason: error.message, start, end };
}

function readCommands(scanner: Scanner, closer?: ')'): Statement {
  const start = scanner.offset;
  const outline = new Outline(scanner, closer);
  // A newline inside $(…) does not start the body of a heredoc opened before it.
  const outerHeredocs = scanner.heredocs.splice(0);
  try {
    scanner.budget.nested(() => outline.read());
    scanner.heredocs.unshift(...outerHeredocs);
    return parseOutline(outline, outline.text.length, scanner.budget);
  } catch (error) {
    if (closer) throw error;
    const rest = unreadable(error, start, start + scanner.text.length);
    try {
      return {
        type: 'sequence',
        statements: [rest, parseOutline(outline, outline.wholeLines, scanner.budget)],
      };
    } catch (again) {
      return unreadable(again, start, start + scanner.text.length);
    }
  }
}

/** Parses shell text. What cannot be read becomes an `unreadable` statement, never a gap. */
export function parseShell(text: string, budget: Budget): Statement {
  within('source', text.length);
  budget.spend('text', text.length);
  if (!text.includes('\0')) return readCommands(new Scanner(text, budget, readCommands));
  // Bash drops a NUL from a script, but an argument ends at one.
  return {
    type: 'sequence',
    statements: [
      unreadable(new Unreadable('it holds a NUL byte'), 0, text.length),
      parseShell(text.replaceAll('\0', ''), budget),
    ],
  };
}

/** Parses text that bash expands a second time, such as an array subscript held in a variable. */
export function parseExpandable(text: string, budget: Budget): Part[] {
  try {
    return readExpandable(new Scanner(text, budget, readCommands));
  } catch (error) {
    return [{ type: 'command', quoted: true, body: unreadable(error, 0, text.length) }];
  }
}
