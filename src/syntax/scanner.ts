import type { Budget } from '../limits.ts';
import { Unreadable, type Statement } from './tree.ts';

/** Parses commands from the scanner's position, up to `closer` or the end of the text. */
export type CommandReader = (scanner: Scanner, closer?: ')') => Statement;

/** A position in shell text. */
export class Scanner {
  position = 0;
  /** Reads the bodies of heredocs whose first line has not ended yet. */
  heredocs: ((inSubstitution: boolean) => void)[] = [];

  constructor(
    readonly text: string,
    readonly budget: Budget,
    readonly readCommands: CommandReader,
    private readonly base = 0,
  ) {}

  /** A scanner for text that is read a second time, such as the inside of backticks. */
  inner(text: string, position: number): Scanner {
    return new Scanner(text, this.budget, this.readCommands, this.base + position);
  }

  get offset(): number {
    return this.base + this.position;
  }

  get done(): boolean {
    return this.position >= this.text.length;
  }

  /** The next character. Bash drops a backslash-newline before it looks at anything else. */
  peek(): string {
    while (this.text.startsWith('\\\n', this.position)) this.position += 2;
    return this.text[this.position] ?? '';
  }

  /** Steps over `expected` if it comes next, even when a line continuation splits it. */
  eat(expected: string): boolean {
    const start = this.position;
    for (const character of expected) {
      if (this.peek() !== character) {
        this.position = start;
        return false;
      }
      this.position++;
    }
    return true;
  }

  eatOneOf(choices: readonly string[]): string | undefined {
    const next = this.peek();
    return choices.find((choice) => choice[0] === next && this.eat(choice));
  }

  /** Steps over a match of the sticky `pattern`. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    if (!pattern.test(this.text)) return undefined;
    const start = this.position;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    return pattern.test(this.text);
  }

  expect(expected: string): void {
    if (!this.eat(expected)) throw new Unreadable(`a closing ${expected} is missing`);
  }

  skipBlanks(): void {
    for (let next = this.peek(); next === ' ' || next === '\t'; next = this.peek()) this.position++;
    if (this.text[this.position] === '#') this.match(/[^\n]*/y);
  }

  /** Steps over a newline and the heredoc bodies that start after it. */
  eatNewline(inSubstitution: boolean): boolean {
    if (!this.eat('\n')) return false;
    for (const readBody of this.heredocs.splice(0)) readBody(inSubstitution);
    return true;
  }

  skipBlankLines(inSubstitution = false): void {
    do this.skipBlanks();
    while (this.eatNewline(inSubstitution));
  }
}
