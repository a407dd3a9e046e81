import { HOLE, isKnown } from '../holes.ts';
import { parseExpandable } from '../syntax/parse.ts';
import type { Assignment } from '../syntax/tree.ts';
import { arithmetic, spellNumber } from './arithmetic.ts';
import { expandAssigned, expandFields, expandText } from './expand.ts';
import type { State, Variable } from './state.ts';

/** An assignment after expansion. */
export interface Binding {
  name: string;
  index?: string;
  append?: boolean;
  text?: string;
  elements?: { key?: string; text: string }[];
}

const MAX_REFERENCES = 8;

/** What a variable that nobody set expands to. */
export const absent = (state: State): string =>
  state.analysis.variablesUncertain || state.options.has('nounset') ? HOLE.unknown : HOLE.unset;

/** Splits `a[i]`, following `declare -n` references. */
export function resolveName(spelled: string, state: State): { name: string; index?: string } {
  let target = spelled;
  for (let hops = 0; hops < MAX_REFERENCES; hops++) {
    const variable = state.variables.get(target);
    if (!variable?.flags.includes('n') || !variable.text) break;
    target = variable.text;
  }
  const [, name, index] = /^(\w+)\[(.*)\]$/s.exec(target) ?? [];
  if (name === undefined) return { name: target };
  return {
    name: resolveName(name === spelled ? '' : name, state).name,
    index: expandText(parseExpandable(index!, state.analysis.budget), state),
  };
}

export function itemsOf(variable: Variable | undefined): ReadonlyMap<string, string> {
  return variable?.items ?? new Map(variable?.text === undefined ? [] : [['0', variable.text]]);
}

const nextIndex = (items: ReadonlyMap<string, string>): number =>
  [...items.keys()].reduce((next, key) => Math.max(next, Number(key) + 1 || 0), 0);

/** The key that a subscript names: text for an associative array, arithmetic otherwise. */
export function keyOf(variable: Variable | undefined, index: string, state: State): string {
  if (variable?.flags.includes('A')) return index;
  const value = arithmetic(index, state);
  if (value === undefined) return HOLE.number;
  if (value < 0n) return String(BigInt(nextIndex(itemsOf(variable))) + value);
  state.analysis.zshDiffers ??= 'maybe';
  return String(state.options.has('zsh') && value > 0n ? value - 1n : value);
}

export function itemAt(variable: Variable | undefined, key: string): string | undefined {
  const items = itemsOf(variable);
  if (!isKnown(key)) return HOLE.unknown;
  if (variable?.flags.includes('A'))
    return [...items.keys()].every(isKnown) ? items.get(key) : HOLE.unknown;
  // An item that is one unknown word may really be several, which shifts all that follow.
  for (const [other, text] of items)
    if (!isKnown(other) || (Number(other) < Number(key) && text === HOLE.unknown))
      return HOLE.unknown;
  return items.get(key);
}

/** The text of `a` or `a[i]`. */
export function readNamed(spelled: string, state: State): string {
  const { name, index } = resolveName(spelled, state);
  const variable = state.variable(name);
  if (!variable) return absent(state);
  return (
    (index === undefined ? state.text(name) : itemAt(variable, keyOf(variable, index, state))) ?? ''
  );
}

export function expandAssignment(
  { name, index, append, value, elements }: Assignment,
  state: State,
): Binding {
  return {
    name,
    append,
    index: index && expandText(index, state),
    text: elements ? undefined : expandAssigned(value, state),
    elements: elements?.flatMap(({ key, value: parts }) =>
      key
        ? [{ key: expandText(key, state), text: expandAssigned(parts, state) }]
        : expandFields(parts, state).map((text) => ({ text })),
    ),
  };
}

export function assign(name: string, text: string, state: State): void {
  bind({ name, text }, state);
}

export function bind(binding: Binding, state: State): void {
  const { name, index = binding.index } = resolveName(binding.name, state);
  if (!isKnown(name)) return forgetVariables(state);
  const old = state.variable(name);
  if (old?.flags.includes('r')) return;
  const flags =
    (old?.flags ?? '') + (state.options.has('allexport') && !old?.flags.includes('x') ? 'x' : '');
  const combine = (before: string | undefined, text: string): string => {
    const start = binding.append && !binding.elements ? (before ?? (old ? '' : absent(state))) : '';
    if (flags.includes('i'))
      return spellNumber(arithmetic(`(${start || 0})+(${text || 0})`, state));
    return (
      start +
      (flags.includes('l') ? text.toLowerCase() : flags.includes('u') ? text.toUpperCase() : text)
    );
  };
  if (!binding.elements && index === undefined && !old?.items)
    return state.store(name, { text: combine(old?.text, binding.text ?? ''), flags });

  const items = new Map(binding.elements && !binding.append ? [] : itemsOf(old));
  state.analysis.budget.spend('text', items.size * 4);
  let next = nextIndex(items);
  for (const element of binding.elements ?? [{ key: index ?? '0', text: binding.text ?? '' }]) {
    const key = element.key === undefined ? String(next) : keyOf(old, element.key, state);
    items.set(key, combine(items.get(key), element.text));
    next = Number(key) + 1 || next;
  }
  state.store(name, {
    items: flags.includes('A')
      ? items
      : new Map([...items].toSorted(([a], [b]) => Number(a) - Number(b))),
    flags,
  });
}

/** Code that we could not read has run in this shell, and may have set variables. */
export function forgetVariables(state: State): void {
  state.analysis.variablesUncertain = true;
}
