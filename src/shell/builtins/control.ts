import { HOLE, isKnown } from '../../holes.ts';
import { childOf } from '../../world/paths.ts';
import { arithmetic } from '../arithmetic.ts';
import type { Call } from '../call.ts';
import { invoke } from '../command.ts';
import { testArguments } from '../conditions.ts';
import { isInstalled } from '../executables.ts';
import { join, merge } from '../join.ts';
import { runScript } from '../processes.ts';
import { withEntry, without, type State, type Status } from '../state.ts';
import { forgetVariables } from '../variables.ts';
import { builtinOptions, type Builtin } from './index.ts';

export const OPTION_LETTERS: Record<string, string> = {
  e: 'errexit',
  u: 'nounset',
  f: 'noglob',
  a: 'allexport',
};
/** Files that only prepare a shell, and that are often too large or too clever to follow. */
const SHELL_SET_UP =
  /(?:^|\/)(?:activate|\.(?:bashrc|zshrc|profile|bash_profile|zprofile|zshenv)|nvm\.sh|conda\.sh|asdf\.sh)$|^\/etc\//;

const statusOf = (code: string | undefined, state: State): Status =>
  code === undefined ? state.status : /^\d+$/.test(code) ? Number(code) % 256 === 0 : undefined;

const leave =
  (flow: 'exit' | 'return'): Builtin =>
  ({ args, state }) => {
    // Outside a function or a sourced file, `return` only complains.
    if (flow === 'return' && state.locals.length === 0 && !state.options.has('sourcing'))
      return undefined;
    state.flow = flow;
    return statusOf(args[0], state);
  };

const jump =
  (flow: 'break' | 'continue'): Builtin =>
  ({ args, state }) => {
    const levels = Math.min(Math.max(Number(args[0]) || 1, 1), state.loopDepth);
    if (levels > 0) Object.assign(state, { flow, levels });
    return true;
  };

function source(call: Call): State[] | Status {
  const { state } = call;
  const [file, ...parameters] = call.args[0] === '--' ? call.args.slice(1) : call.args;
  if (file === undefined) return false;
  const place = call.files.locate(file);
  const setsUp =
    !place.node?.content && (SHELL_SET_UP.test(file) || isInstalled(place.path, state));
  const script = setsUp ? undefined : call.readScript(file);
  if (!script) return (forgetVariables(state), undefined);
  const { positional } = state;
  const [wasSourcing, outer] = [state.options.has('sourcing'), state.variables.get('BASH_SOURCE')];
  if (parameters.length > 0) state.positional = parameters;
  state.setOption('sourcing', true);
  state.store('BASH_SOURCE', { text: file, flags: '' });
  return join(
    runScript(script, state).map((after) => {
      after.setOption('sourcing', wasSourcing);
      after.store('BASH_SOURCE', outer);
      return Object.assign(
        after,
        { flow: after.flow === 'return' ? undefined : after.flow },
        parameters.length > 0 && { positional },
      );
    }),
  );
}

function set({ args, state }: Call): Status {
  let at = 0;
  for (; /^[-+][a-zA-Z]+$/.test(args[at] ?? ''); at++) {
    const [sign, ...letters] = args[at]!;
    for (const letter of letters)
      state.setOption(
        letter === 'o' ? (args[++at] ?? '') : (OPTION_LETTERS[letter] ?? letter),
        sign === '-',
      );
  }
  if (at < args.length)
    state.positional = args.slice(args[at] === '--' || args[at] === '-' ? at + 1 : at);
  return true;
}

function trap({ args, state }: Call): Status {
  const {
    options,
    operands: [action = '-', ...signals],
  } = builtinOptions(args);
  if (options.size > 0) return true;
  for (const spelled of signals.length > 0 ? signals : [action]) {
    const signal = spelled.toUpperCase().replace(/^SIG/, '').replace(/^0$/, 'EXIT');
    state.traps =
      action === '-' || signals.length === 0
        ? without(state.traps, signal)
        : withEntry(state.traps, signal, action);
    // These fire while the command runs, so they may see the variables as they are now.
    if (signal === 'EXIT' || action === '-' || signals.length === 0) continue;
    const ends = runScript({ name: 'trap', source: action }, state.fork());
    // These two fire as a matter of course, and what they set stays set.
    if (signal === 'DEBUG' || signal === 'RETURN') for (const end of ends) merge(state, end);
  }
  return true;
}

/** Says where programs are without running them. */
function locatePrograms(call: Call, names: string[]): undefined {
  call.print(
    names.map((name) => `${name.includes('/') ? name : childOf('/usr/bin', name)}\n`).join(''),
  );
  return undefined;
}

export const CONTROL: Record<string, Builtin> = {
  ':': () => true,
  true: () => true,
  false: () => false,
  test: ({ args, state }) => testArguments(args, state),
  '[': ({ args, state }) =>
    args.at(-1) === ']' ? testArguments(args.slice(0, -1), state) : undefined,
  exit: leave('exit'),
  return: leave('return'),
  break: jump('break'),
  continue: jump('continue'),
  eval: ({ args, state }) =>
    runScript(
      { name: 'eval', source: (args[0] === '--' ? args.slice(1) : args).join(' ') },
      Object.assign(state, args.join('').trim() === '' && { status: true }),
    ),
  source,
  '.': source,
  set,
  trap,
  let({ args, state }) {
    const value = args.map((text) => arithmetic(text, state)).at(-1);
    return value === undefined ? undefined : value !== 0n;
  },
  shift({ args: [count = '1'], state }) {
    const uncertain =
      !isKnown(count) || state.positional.slice(0, Number(count)).includes(HOLE.unknown);
    if (uncertain) return ((state.positional = [HOLE.unknown]), undefined);
    if (!(Number(count) <= state.positional.length)) return false;
    state.positional = state.positional.slice(Number(count));
    return true;
  },
  enable({ args, state }) {
    if (builtinOptions(args).operands.length > 0)
      state.emit({ kind: 'run-unknown', cause: 'unknown', detail: 'commands after enable' });
  },
  shopt({ args, state }) {
    const { options, operands } = builtinOptions(args);
    if (options.has('s') || options.has('u'))
      for (const name of operands) state.setOption(name, options.has('s'));
  },
  setopt({ args, state }) {
    if (args.some((name) => /^glob_?dots$/i.test(name))) state.setOption('dotglob', true);
  },
  alias({ args, state }) {
    for (const [, name, text] of args.map((argument) => /^([^=]+)=(.*)$/s.exec(argument) ?? []))
      if (name) state.aliases = withEntry(state.aliases, name, text!);
  },
  hash({ args, state }) {
    const { options, operands } = builtinOptions(args, 'p');
    if (options.has('p'))
      for (const name of operands)
        state.aliases = withEntry(state.aliases, name, options.get('p')!);
  },
  exec(call) {
    const { options, operands } = builtinOptions(call.args, 'a');
    if (operands.length === 0) return true;
    const status = call.exec(operands, { clearEnv: options.has('c') });
    // The shell is replaced, so its traps never run.
    Object.assign(call.state, { flow: 'exit', traps: without(call.state.traps, 'EXIT') });
    return status;
  },
  command(call) {
    const { options, operands } = builtinOptions(call.args);
    if (options.has('v') || options.has('V')) return locatePrograms(call, operands);
    return (
      operands.length === 0 ||
      call.analysis.budget.nested(() => invoke(operands, call.state, false))
    );
  },
  builtin: ({ args, state, analysis }) =>
    args.length === 0 || analysis.budget.nested(() => invoke(args, state, false)),
  which: (call) => locatePrograms(call, builtinOptions(call.args).operands),
  type: (call) =>
    /^-[pP]$/.test(call.args[0] ?? '')
      ? locatePrograms(call, call.args.slice(1))
      : call.printUnknown(),
};
