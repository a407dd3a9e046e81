import { HOLE, isKnown } from '../../holes.ts';
import { runScript } from '../processes.ts';
import { withEntry, without, type State, type Status } from '../state.ts';
import { bind, forgetVariables, itemsOf, keyOf, resolveName, type Binding } from '../variables.ts';
import { builtinOptions, type Builtin } from './index.ts';

const IMPLIED_FLAGS: Record<string, string> = { export: 'x', readonly: 'r' };

function toBinding(operand: string): Binding {
  const [, name = operand, append, text] = /^(\w+(?:\[.*?\])?)(\+?)=(.*)$/s.exec(operand) ?? [];
  return { name, append: append === '+', text };
}

/** Hides a variable until the running function returns. */
function makeLocal(name: string, state: State): void {
  const frame = state.locals.at(-1);
  if (!frame || frame.has(name)) return;
  state.locals = [...state.locals.slice(0, -1), withEntry(frame, name, state.variables.get(name))];
  state.store(name, { flags: state.variable(name)?.flags.includes('x') ? 'x' : '' });
}

/** `declare`, `typeset`, `local`, `export` and `readonly`. */
export function declare(builtin: string, operands: (string | Binding)[], state: State): Status {
  let added = IMPLIED_FLAGS[builtin] ?? '';
  let removed = '';
  if (builtin === 'local' && state.locals.length === 0) return false;
  for (const operand of operands) {
    if (typeof operand === 'string' && /^[-+]/.test(operand)) {
      if (builtin === 'export' && operand.includes('n')) [added, removed] = ['', 'x'];
      else if (operand[0] === '-') added += operand.slice(1);
      else removed += operand.slice(1);
      continue;
    }
    const binding = typeof operand === 'string' ? toBinding(operand) : operand;
    const { name } = binding;
    const definition = state.functions.get(name);
    if (!isKnown(name)) forgetVariables(state);
    else if (/[fFp]/.test(added)) {
      if (definition && added.includes('x'))
        state.functions = withEntry(state.functions, name, { ...definition, exported: true });
      state.print(HOLE.unknown);
    } else {
      if (!IMPLIED_FLAGS[builtin] && !added.includes('g')) makeLocal(name, state);
      declareOne(binding, added, removed, state);
    }
  }
  return !/[fFp]/.test(added) || undefined;
}

function declareOne(binding: Binding, added: string, removed: string, state: State): void {
  const { name, text } = binding;
  const setFlags = (letters: string): void => {
    const old = state.variable(name);
    const flags = [...new Set((old?.flags ?? '') + letters)]
      .filter((flag) => 'xrilunA'.includes(flag) && !removed.includes(flag))
      .join('');
    // Exporting a variable that nobody set leaves it as unknown as it was.
    if (!name.includes('['))
      state.store(name, {
        ...(old ?? { text: /^[xr]*$/.test(added) && added ? HOLE.unset : undefined }),
        flags,
      });
  };
  if (added.includes('n')) return state.store(name, { text, flags: 'n' });
  setFlags(added.replaceAll('r', ''));
  // `declare -a list='(a b)'` parses the text again.
  if (/[aA]/.test(added) && text?.startsWith('('))
    runScript({ name: 'declare', source: `${name}=${text}` }, state);
  else if (text !== undefined || binding.elements) bind(binding, state);
  setFlags(added);
}

const unset: Builtin = ({ args, state }) => {
  const { options, operands } = builtinOptions(args);
  for (const operand of operands) {
    const { name, index } = options.has('n')
      ? { name: operand, index: undefined }
      : resolveName(operand, state);
    const variable = state.variable(name);
    if (options.has('f') || (!variable && state.functions.has(name)))
      state.functions = without(state.functions, name);
    else if (variable?.flags.includes('r')) return false;
    else if (index === undefined || index === '@') state.store(name, { flags: '' });
    else
      state.store(name, {
        flags: variable?.flags ?? '',
        items: without(itemsOf(variable), keyOf(variable, index, state)),
      });
  }
  return true;
};

const declaration: Builtin = ({ name, args, state }) => declare(name, args, state);

export const DECLARATIONS: Record<string, Builtin> = {
  declare: declaration,
  typeset: declaration,
  local: declaration,
  export: declaration,
  readonly: declaration,
  unset,
};
