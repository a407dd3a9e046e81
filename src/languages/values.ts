import { HOLE, isKnown } from '../holes.ts';
import type { Code } from '../syntax/code.ts';

export interface Scope {
  names: Map<string, Value>;
  outer?: Scope;
  /** Names that Python's `global` sends to the outermost scope. */
  globals?: Set<string>;
}

/** Undefined is a value that we do not know. */
export type Value =
  | string
  | number
  | boolean
  | null
  | undefined
  | Value[]
  /**
   * Something from a library, such as `os.path.join`, or a method of a plain value, such as
   * `string.endswith`.
   */
  | { kind: 'api'; name: string; self?: Value }
  /**
   * A value with methods of its own: a Python Path, an open file, a response or a database
   * connection.
   */
  | { kind: 'path' | 'file' | 'response' | 'sqlite'; text: string }
  | { kind: 'record'; fields: Map<string, Value> }
  | { kind: 'function'; code: Code & { type: 'function' }; scope: Scope }
  | { kind: 'choice'; options: Value[] };

export type Of<Kind> = Extract<Value, { kind: Kind }>;

const MAX_CHOICES = 16;

export const kindOf = (value: Value): string | undefined =>
  Array.isArray(value)
    ? 'list'
    : typeof value === 'object'
      ? value?.kind
      : value === undefined
        ? undefined
        : typeof value;

export const optionsOf = (value: Value): Value[] =>
  typeof value === 'object' && value !== null && 'options' in value ? value.options : [value];

export function oneOf(values: Value[]): Value {
  const options = [...new Set(values.flatMap(optionsOf))];
  return options.length > 1 ? { kind: 'choice', options: options.slice(-MAX_CHOICES) } : options[0];
}

/** Applies `use` to each combination of what the values may be. */
export function forEachChoice(values: Value[], use: (chosen: Value[]) => Value): Value {
  const at = values.findIndex((value) => kindOf(value) === 'choice');
  if (at < 0) return use(values);
  // Past two open choices, the rest are unknown.
  const narrowed = values.map((value, index) =>
    index > at + 1 && kindOf(value) === 'choice' ? undefined : value,
  );
  return oneOf(
    optionsOf(values[at]).map((option) => forEachChoice(narrowed.with(at, option), use)),
  );
}

export function textOf(value: Value): string {
  if (typeof value === 'string' || (typeof value === 'number' && !Number.isNaN(value)))
    return String(value);
  return typeof value === 'object' && value !== null && 'text' in value && value.kind !== 'file'
    ? value.text
    : HOLE.unknown;
}

export function fieldOf(value: Value, name: string): Value {
  return typeof value === 'object' && value !== null && 'fields' in value
    ? value.fields.get(name)
    : undefined;
}

export function truthOf(value: Value): boolean | undefined {
  if (Array.isArray(value)) return value.some((item) => item !== undefined) || undefined;
  if (typeof value === 'object') return value === null ? false : value.kind === 'path' || undefined;
  return value === undefined || (typeof value === 'string' && !isKnown(value))
    ? undefined
    : Boolean(value);
}

export const path = (text: string): Value => ({ kind: 'path', text });

/** Python's way: an absolute part starts the path again. */
export const joinRestarting = (parts: Value[]): string =>
  parts
    .map(textOf)
    .reduce(
      (all, part) =>
        part.startsWith('/') || all === '' ? part : `${all.replace(/\/$/, '')}/${part}`,
      '',
    );

const isPlain = (value: Value): boolean =>
  value === null || (typeof value !== 'object' && value !== undefined && isKnown(String(value)));

export function operate(operator: string, [left, right]: Value[]): Value {
  const not = (value: Value): Value => (truthOf(value) === undefined ? undefined : !truthOf(value));
  switch (operator) {
    case '!':
      return not(left);
    case '+':
      if (Array.isArray(left)) return left.concat(Array.isArray(right) ? right : [undefined]);
      return typeof left === 'string' || typeof right === 'string'
        ? textOf(left) + textOf(right)
        : undefined;
    case '/':
      return kindOf(left) === 'path' || kindOf(right) === 'path'
        ? path(joinRestarting([left, right]))
        : undefined;
    case '%': {
      const args = [right].flat();
      return typeof left === 'string'
        ? left.replace(/%[sdr]/g, () => textOf(args.shift()))
        : undefined;
    }
    case 'slice':
      return Array.isArray(left) || (typeof left === 'string' && isKnown(left))
        ? left.slice(Number(right))
        : undefined;
    case '==':
    case '===':
      return isPlain(left) && isPlain(right) ? left === right : undefined;
    case '!=':
    case '!==':
      return not(operate('==', [left, right]));
    case 'in':
      if (!isPlain(left)) return undefined;
      if (Array.isArray(right))
        return right.includes(left) || (right.every(isPlain) ? false : undefined);
      return typeof right === 'string' && isKnown(right) ? right.includes(String(left)) : undefined;
    case 'not in':
      return not(operate('in', [left, right]));
    default:
      return undefined;
  }
}
