import { fillHoles, HOLE, isKnown } from '../holes.ts';
import { bareText, type Word } from '../syntax/tree.ts';
import { Pattern } from '../world/pattern.ts';
import { arithmetic } from './arithmetic.ts';
import { expandPattern, expandText } from './expand.ts';
import type { State, Status } from './state.ts';
import { assign, readNamed } from './variables.ts';

/** An argument of `[` or `[[`. The latter expands a word only if the test gets to it. */
interface Operand {
  operator?: string;
  text(): string;
  pattern?(): string;
}

const COMPARISONS: Record<string, (a: bigint, b: bigint) => boolean> = {
  '-eq': (a, b) => a === b,
  '-ne': (a, b) => a !== b,
  '-lt': (a, b) => a < b,
  '-le': (a, b) => a <= b,
  '-gt': (a, b) => a > b,
  '-ge': (a, b) => a >= b,
};
const BINARY = new Set([
  '=',
  '==',
  '!=',
  '<',
  '>',
  '=~',
  '-nt',
  '-ot',
  '-ef',
  ...Object.keys(COMPARISONS),
]);

export const not = (status: Status): Status => (status === undefined ? undefined : !status);
export const both = (a: Status, b: Status): Status => (a === false || b === false ? false : a && b);
export const either = (a: Status, b: Status): Status => not(both(not(a), not(b)));

function isNonEmpty(text: string, state: State): Status {
  if (text.includes(HOLE.unset)) state.analysis.variablesUncertain = true;
  return fillHoles(text, () => '') !== '' || (text === '' ? false : undefined);
}

function testFile(letter: string, path: string, state: State): Status {
  if (path === '') return false;
  if (path.includes(HOLE.unset)) state.analysis.variablesUncertain = true;
  if (!isKnown(state.absolute(path)) || state.analysis.disturbed || state.machine) return undefined;
  const place = state.disk.resolve(state.absolute(path), letter !== 'L' && letter !== 'h');
  const { node, unreachable, doubtful } = place;
  if (doubtful || node?.doubtful) return undefined;
  if (!node || unreachable) return false;
  const type = { f: 'file', d: 'directory', L: 'link', h: 'link' }[letter];
  const holds = type ? node.type === type : letter === 'e' || letter === 'a' || undefined;
  return holds && state.gitMayHaveRemoved(place) ? undefined : holds;
}

function unary(operator: string, text: string, state: State): Status {
  if (operator === '-n' || operator === '-z')
    return operator === '-n' ? isNonEmpty(text, state) : not(isNonEmpty(text, state));
  if (operator === '-v') return isNonEmpty(readNamed(text, state), state) || undefined;
  return /^-[toR]$/.test(operator) ? undefined : testFile(operator[1]!, text, state);
}

export function matches(text: string, pattern: string, state: State): Status {
  if (pattern === '*') return true;
  if (text.includes(HOLE.unset)) state.analysis.variablesUncertain = true;
  return isKnown(text + pattern)
    ? new Pattern(pattern, state.analysis.budget, state.options.has('nocasematch')).matches(text)
    : undefined;
}

function binary(left: string, operator: string, right: Operand, state: State): Status {
  if (/^[=!]?=$/.test(operator) && right.pattern)
    return (operator === '!=' ? not : (status: Status) => status)(
      matches(left, right.pattern(), state),
    );
  const text = right.text();
  const compare = COMPARISONS[operator];
  if (compare) {
    // `[[` evaluates both sides as arithmetic, while `[` wants plain integers.
    const [a, b] = [left, text].map((side) =>
      right.pattern ? arithmetic(side, state) : /^-?\d+$/.test(side) ? BigInt(side) : undefined,
    );
    return a === undefined || b === undefined ? undefined : compare(a, b);
  }
  if (operator === '=~') assign('BASH_REMATCH', HOLE.unknown, state);
  if ((left + text).includes(HOLE.unset)) state.analysis.variablesUncertain = true;
  return /^[=!]?=$/.test(operator) && isKnown(left + text)
    ? (left === text) === (operator !== '!=')
    : undefined;
}

function evaluate(operands: Operand[], [and, or]: [string, string], state: State): Status {
  let at = 0;
  const next = (ahead = 0): string => operands[at + ahead]?.operator ?? '';
  const shortCircuits = and === '&&';

  function primary(live: boolean): Status {
    const left = operands.length - at;
    if (left <= 0) return ((at = Infinity), undefined);
    if (left >= 3 && BINARY.has(next(1))) {
      at += 3;
      return live
        ? binary(operands[at - 3]!.text(), next(-2), operands[at - 1]!, state)
        : undefined;
    }
    if (left >= 2 && next() === '!')
      return (at++, not(state.analysis.budget.nested(() => primary(live))));
    if (left >= 3 && next() === '(') {
      at++;
      const inner = state.analysis.budget.nested(() => disjunction(live));
      at = next() === ')' ? at + 1 : Infinity;
      return inner;
    }
    const operator = left >= 2 && /^-[a-zA-Z]$/.test(next()) ? operands[at++]!.operator! : '-n';
    const operand = operands[at++]!;
    return live ? unary(operator, operand.text(), state) : undefined;
  }

  function conjunction(live: boolean): Status {
    let status = primary(live);
    while (next() === and)
      status = both(status, (at++, primary(live && !(shortCircuits && status === false))));
    return status;
  }

  function disjunction(live: boolean): Status {
    let status = conjunction(live);
    while (next() === or)
      status = either(status, (at++, conjunction(live && !(shortCircuits && status === true))));
    return status;
  }

  const status = operands.length > 0 && disjunction(true);
  return at === operands.length ? status : undefined;
}

export function testArguments(args: string[], state: State): Status {
  const status = evaluate(
    args.map((text) => ({ operator: text, text: () => text })),
    ['-a', '-o'],
    state,
  );
  // An unknown word may vanish or split, which changes what the whole test says.
  return args.includes(HOLE.unknown) || args.includes(HOLE.unset) ? undefined : status;
}

export function testWords(words: Word[], state: State): Status {
  return evaluate(
    words.map(({ parts }) => ({
      operator: bareText(parts),
      text: () => expandText(parts, state, true),
      pattern: () => expandPattern(parts, state),
    })),
    ['&&', '||'],
    state,
  );
}
