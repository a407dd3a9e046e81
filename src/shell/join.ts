import { HOLE } from '../holes.ts';
import type { State, Status, Variable } from './state.ts';
import { WorkingFolder } from './working-folder.ts';

/** Past this many paths, similar ones are merged, and what they disagree on becomes unknown. */
const MAX_PATHS = 12;
/** In a long command, precision gives way so that the work stays in step with its length. */
const LONG = { steps: 10_000, paths: 1 };
const NUMBER = new RegExp(`^-?[\\d${HOLE.number}]+$`);

function sameMap<V>(
  a: ReadonlyMap<string, V> | undefined,
  b: ReadonlyMap<string, V> | undefined,
  same: (a: V, b: V) => boolean = Object.is,
): boolean {
  if (a === b) return true;
  if (!a || !b || a.size !== b.size) return false;
  for (const [key, value] of a) if (!b.has(key) || !same(value, b.get(key)!)) return false;
  return true;
}

const sameList = (a: readonly string[], b: readonly string[]): boolean =>
  a === b || (a.length === b.length && a.every((item, index) => item === b[index]));

const sameVariable = (a?: Variable, b?: Variable): boolean =>
  a === b || (a?.text === b?.text && a?.flags === b?.flags && sameMap(a?.items, b?.items));

const sameFolder = ({ folder: a }: State, { folder: b }: State): boolean =>
  a === b ||
  (a.spelled === b.spelled && a.held?.path === b.held?.path && a.held?.origin === b.held?.origin);

/** What a merge could not express as an unknown value. */
function sameControl(a: State, b: State): boolean {
  return (
    a.flow === b.flow &&
    a.levels === b.levels &&
    sameMap(a.options, b.options) &&
    sameMap(a.aliases, b.aliases) &&
    sameMap(a.traps, b.traps) &&
    sameMap(a.functions, b.functions, (f, g) => f.body === g.body)
  );
}

function sameShell(a: State, b: State): boolean {
  a.analysis.budget.spend('text', 16 + (a.variables === b.variables ? 0 : a.variables.size * 2));
  return (
    sameFolder(a, b) &&
    sameControl(a, b) &&
    sameList(a.positional, b.positional) &&
    sameList(a.directories, b.directories) &&
    sameMap(a.variables, b.variables, sameVariable)
  );
}

export const sameState = (a: State, b: State): boolean =>
  a.disk.equals(b.disk) && a.input === b.input && sameShell(a, b);

function mergeText(a: string | undefined, b: string | undefined): string | undefined {
  if (a === b) return a;
  if (NUMBER.test(a ?? '') && NUMBER.test(b ?? '')) return HOLE.number;
  return (
    [HOLE.credential, HOLE.download].find((hole) => a?.includes(hole) || b?.includes(hole)) ??
    HOLE.unknown
  );
}

const mergeStatus = (a: Status, b: Status): Status => (a === b ? a : undefined);

/** Widens what another process can see of `into`, so that it also covers `other`. */
export function mergeOutside(into: State, other: State): State {
  into.status = mergeStatus(into.status, other.status);
  if (!into.disk.equals(other.disk)) into.disk = into.disk.merge(other.disk);
  into.input = into.input.or(other.input);
  into.output = other.output ? into.output?.or(other.output) : into.output;
  return into;
}

/** Widens `into` so that it also covers `other`. */
export function merge(into: State, other: State): State {
  if (into.variables !== other.variables) {
    for (const name of new Set([...into.variables.keys(), ...other.variables.keys()])) {
      const [a, b] = [into.variable(name), other.variable(name)];
      if (!sameVariable(a, b))
        into.store(name, {
          text: mergeText(a?.text, b?.text) ?? HOLE.unknown,
          flags: (a ?? b)!.flags.replace(/[rnA]/g, ''),
        });
    }
  }
  if (!sameFolder(into, other)) into.folder = WorkingFolder.UNKNOWN;
  if (into.lastArgument !== other.lastArgument) into.lastArgument = HOLE.unknown;
  if (!sameList(into.positional, other.positional)) into.positional = [HOLE.unknown];
  if (!sameList(into.directories, other.directories)) into.directories = [HOLE.unknown];
  return mergeOutside(into, other);
}

export function mergeWhere(
  states: State[],
  alike: (a: State, b: State) => boolean = sameControl,
): State[] {
  const kept: State[] = [];
  for (const state of states) {
    const twin = kept.find((other) => alike(other, state));
    if (twin) merge(twin, state);
    else kept.push(state);
  }
  return kept;
}

/** Brings paths together again, so that their number does not double at every branch. */
export function join(states: State[]): State[] {
  if (states.length < 2) return states;
  const most = states[0]!.analysis.budget.steps > LONG.steps ? LONG.paths : MAX_PATHS;
  let joined = mergeWhere(states, sameState);
  if (joined.length > most)
    joined = mergeWhere(joined, (a, b) => a.status === b.status && sameShell(a, b));
  if (joined.length > most)
    joined = mergeWhere(
      joined,
      (a, b) => sameFolder(a, b) && a.status === b.status && sameControl(a, b),
    );
  return joined.length > most
    ? mergeWhere(joined, (a, b) => a.status === b.status && sameControl(a, b))
    : joined;
}

/** Sorts paths by status. One whose status is unknown goes both ways. */
export function split(states: State[]): { succeeded: State[]; failed: State[]; left: State[] } {
  const sides = { succeeded: [] as State[], failed: [] as State[], left: [] as State[] };
  for (const state of states) {
    if (state.flow) sides.left.push(state);
    else if (state.status !== undefined) sides[state.status ? 'succeeded' : 'failed'].push(state);
    else {
      state.analysis.forks++;
      sides.failed.push(Object.assign(state.fork(), { status: false }));
      sides.succeeded.push(Object.assign(state, { status: true }));
    }
  }
  return sides;
}
