import { HOLE } from '../holes.ts';
import { parseExpandable } from '../syntax/parse.ts';
import { expandText } from './expand.ts';
import type { State } from './state.ts';
import { assign, readNamed } from './variables.ts';

/** Nothing, when the number is not known. */
type Value = bigint | undefined;

const TOKEN =
  /[\w#@\uFDD0-\uFDD7]+(?:\[(?:[^[\]]|\[[^\]]*\])*\])?|\*\*|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S/g;
const NAME = /^[A-Za-z_]\w*(?:\[.*\])?$/s;
const truth = (holds: boolean): bigint => (holds ? 1n : 0n);

const BINARY: Record<string, [precedence: number, apply: (a: bigint, b: bigint) => Value]> = {
  '|': [6, (a, b) => a | b],
  '^': [7, (a, b) => a ^ b],
  '&': [8, (a, b) => a & b],
  '==': [9, (a, b) => truth(a === b)],
  '!=': [9, (a, b) => truth(a !== b)],
  '<': [10, (a, b) => truth(a < b)],
  '>': [10, (a, b) => truth(a > b)],
  '<=': [10, (a, b) => truth(a <= b)],
  '>=': [10, (a, b) => truth(a >= b)],
  '<<': [11, (a, b) => a << (b & 63n)],
  '>>': [11, (a, b) => a >> (b & 63n)],
  '+': [12, (a, b) => a + b],
  '-': [12, (a, b) => a - b],
  '*': [13, (a, b) => a * b],
  '/': [13, (a, b) => (b ? a / b : undefined)],
  '%': [13, (a, b) => (b ? a % b : undefined)],
  '**': [14, (a, b) => (b >= 0n && b < 64n ? a ** b : undefined)],
};
const [COMMA, ASSIGNMENT, TERNARY, OR, AND, UNARY] = [1, 2, 3, 4, 5, 15];

function apply(operator: string, a: Value, b: Value): Value {
  const result = a === undefined || b === undefined ? undefined : BINARY[operator]![1](a, b);
  return result === undefined ? undefined : BigInt.asIntN(64, result);
}

function literal(token: string): Value {
  const [, base, digits] =
    /^(?:(\d+)#)?([\da-z]{1,64})$/i.exec(token.replace(/^0x/i, '16#').replace(/^0(?=\d)/, '8#')) ??
    [];
  const radix = Number(base ?? 10);
  const values = [...(digits ?? '')].map((digit) => parseInt(digit, 36));
  if (!digits || radix > 36 || values.some((value) => value >= radix)) return undefined;
  return BigInt.asIntN(
    64,
    values.reduce((sum, value) => sum * BigInt(radix) + BigInt(value), 0n),
  );
}

export const spellNumber = (value: Value): string => value?.toString() ?? HOLE.number;

/** Evaluates text that has already been expanded. A malformed expression is unknown. */
export function arithmetic(text: string, state: State): Value {
  if (/^(?:0|-?[1-9]\d{0,17})$/.test(text)) return BigInt(text);
  const { budget } = state.analysis;
  budget.spend('text', text.length * 16);
  // Bash expands a subscript again, so `x='a[$(cmd)]'; echo $((x))` runs the command.
  const expanded = /\[.*[$`]/s.test(text) ? expandText(parseExpandable(text, budget), state) : text;
  const tokens = expanded.replaceAll('"', '').match(TOKEN) ?? ['0'];
  let at = 0;
  let malformed = false;
  /** Whether the part being read is evaluated: `&&`, `||` and `?` skip one side. */
  let live: boolean | undefined = true;

  const read = (name: string): Value =>
    live === false ? 0n : budget.nested(() => arithmetic(readNamed(name, state), state));
  const write = (name: string, value: Value): Value => {
    if (live !== false) assign(name, spellNumber(live ? value : undefined), state);
    return value;
  };
  const when = (condition: boolean | undefined, precedence: number): Value => {
    const outer = live;
    live = outer === false || condition === false ? false : outer && condition;
    const value = expression(precedence);
    live = outer;
    return value;
  };
  const expect = (token: string): void => {
    if (tokens[at++] !== token) malformed = true;
  };

  function operand(precedence: number): Value {
    const token = tokens[at++] ?? '';
    const next = tokens[at] ?? '';
    if (token === '(') {
      const value = expression(COMMA);
      expect(')');
      return value;
    }
    if ((token === '++' || token === '--') && NAME.test(next))
      return write(tokens[at++]!, apply(token[0]!, read(next), 1n));
    if (/^(?:[-+]{1,2}|[!~])$/.test(token)) {
      const value = expression(UNARY);
      if (token === '!') return apply('==', value, 0n);
      return token === '~' ? apply('^', value, -1n) : apply(token === '-' ? '-' : '+', 0n, value);
    }
    if (!NAME.test(token)) return literal(token);
    if (next === '++' || next === '--') {
      const value = read(token);
      write(token, apply(tokens[at++]![0]!, value, 1n));
      return value;
    }
    if (precedence > ASSIGNMENT || !/^(?:[-+*/%&|^]|<<|>>)?=$/.test(next)) return read(token);
    at++;
    return write(
      token,
      next === '='
        ? expression(ASSIGNMENT)
        : apply(next.slice(0, -1), read(token), expression(ASSIGNMENT)),
    );
  }

  function expression(precedence: number): Value {
    return budget.nested(() => {
      let left = operand(precedence);
      for (;;) {
        const operator = tokens[at] ?? '';
        const binds =
          { ',': COMMA, '?': TERNARY, '||': OR, '&&': AND }[operator] ?? BINARY[operator]?.[0] ?? 0;
        if (!(binds >= precedence)) return left;
        at++;
        const holds = left === undefined ? undefined : left !== 0n;
        const fails = holds === undefined ? undefined : !holds;
        if (operator === ',') left = expression(ASSIGNMENT);
        else if (operator === '?') {
          const first = when(holds, COMMA);
          expect(':');
          const second = when(fails, TERNARY);
          left = holds === undefined ? undefined : holds ? first : second;
        } else if (operator === '&&' || operator === '||') {
          const goesOn = operator === '&&' ? holds : fails;
          const right = apply('!=', when(goesOn, binds + 1), 0n);
          left = goesOn === undefined ? undefined : goesOn ? right : truth(holds!);
        } else left = apply(operator, left, expression(operator === '**' ? binds : binds + 1));
      }
    });
  }

  const value = expression(COMMA);
  return malformed || at !== tokens.length ? undefined : value;
}
