import type { Call, Program } from '../shell/call.ts';
import type { Status } from '../shell/state.ts';
import { parseOptions, type Options, type Syntax } from './options.ts';

/** Programs by name. One key may hold several names, with spaces between. */
export type ProgramTable = Record<string, Program>;

export function program(
  description: string,
  run: (call: Call, options: Options) => Status | void,
  syntax?: Syntax,
): Program {
  return (call) => run(call, parseOptions(call.args, description, syntax));
}

/** Makes a program of each row of data. */
export function fromRows<Row>(
  rows: Record<string, Row>,
  run: (call: Call, row: Row) => Status | void,
): ProgramTable {
  return Object.fromEntries(
    Object.entries(rows).map(([names, row]) => [names, (call: Call) => run(call, row)]),
  );
}

/**
 * Acts on every item. A step that we expect to fail may yet succeed, so the answer is never a
 * certain failure.
 */
export function forAll<T>(items: T[], act: (item: T) => boolean | void): Status {
  return (items.length > 0 && items.map(act).every((worked) => worked !== false)) || undefined;
}

/** Looks a name up in tables whose keys may hold several names. */
export function byName<T>(...tables: Record<string, T>[]): (name: string) => T | undefined {
  let index: Map<string, T> | undefined;
  return (name) => {
    index ??= new Map(
      tables
        .flatMap((table) => Object.entries(table))
        .flatMap(([names, value]) => names.split(/\s+/).map((each) => [each, value] as const)),
    );
    return index.get(name);
  };
}
