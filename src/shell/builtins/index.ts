import type { Call } from '../call.ts';
import type { State, Status } from '../state.ts';
import { CONTROL } from './control.ts';
import { DECLARATIONS } from './declare.ts';
import { DIRECTORIES } from './directories.ts';
import { PRINTING } from './printing.ts';
import { READING } from './reading.ts';

/** Unlike a program, a builtin changes its own shell, and so may leave several paths. */
export type Builtin = (call: Call) => Status | State[] | void;

let table: Map<string, Builtin> | undefined;

/** Gathered on first use, because the evaluator and its builtins import each other. */
export const BUILTINS = {
  get: (name: string): Builtin | undefined =>
    (table ??= new Map(
      Object.entries({ ...CONTROL, ...DECLARATIONS, ...DIRECTORIES, ...PRINTING, ...READING }),
    )).get(name),
};

/**
 * Splits a builtin's leading options from its operands. `valued` lists the letters that take a
 * value.
 */
export function builtinOptions(
  args: string[],
  valued = '',
): { options: Map<string, string>; operands: string[] } {
  const options = new Map<string, string>();
  let at = 0;
  for (; /^-./.test(args[at] ?? ''); at++) {
    const word = args[at]!;
    if (word === '--') return { options, operands: args.slice(at + 1) };
    for (let index = 1; index < word.length; index++) {
      const takesValue = valued.includes(word[index]!);
      options.set(word[index]!, takesValue ? word.slice(index + 1) || (args[++at] ?? '') : '');
      if (takesValue) break;
    }
  }
  return { options, operands: args.slice(at) };
}
