import { HOLE, isKnown, showHoles } from '../holes.ts';
import { within } from '../limits.ts';
import { quote } from '../syntax/escapes.ts';
import { bareText, type Simple } from '../syntax/tree.ts';
import { nameOf } from '../world/paths.ts';
import { BUILTINS } from './builtins/index.ts';
import { declare } from './builtins/declare.ts';
import { Call } from './call.ts';
import { expandFields } from './expand.ts';
import { runExecutable } from './executables.ts';
import { join } from './join.ts';
import { runScript } from './processes.ts';
import { withRedirects } from './redirects.ts';
import { finish, run } from './run.ts';
import { without, type ShellFunction, type State } from './state.ts';
import { bind, expandAssignment, type Binding } from './variables.ts';

/**
 * After this many rounds of a function calling itself on a condition we cannot decide, more would
 * show nothing new.
 */
const UNDECIDED_RECURSIONS = 2;
const NOT_FOUND = 'command_not_found_handle';

export function runSimple(command: Simple, state: State, failureMatters: boolean): State[] {
  const { analysis } = state;
  const { words, assignments, redirects } = command;
  analysis.moveTo(command);
  if (words.some((word) => word.assignment)) {
    const operands = words
      .slice(1)
      .flatMap((word): (string | Binding)[] =>
        word.assignment
          ? [expandAssignment(word.assignment, state)]
          : expandFields(word.parts, state),
      );
    return withRedirects(redirects, state, () =>
      finish(state, declare(bareText(words[0]!.parts)!, operands, state)),
    );
  }
  const argv = words.flatMap((word) => expandFields(word.parts, state));
  within('fields', argv.length);
  if (argv.length === 0) {
    for (const assignment of assignments) bind(expandAssignment(assignment, state), state);
    const substitutes = [...words, ...assignments.map(({ value }) => ({ parts: value }))].some(
      ({ parts }) => parts.some((part) => part.type !== 'text'),
    );
    // `$(<file)` prints the file.
    const prints =
      assignments.length === 0 && redirects.length === 1 && redirects[0]!.operator === '<';
    return withRedirects(redirects, state, () => {
      if (prints) state.print(state.input);
      return finish(state, substitutes ? state.status || undefined : true);
    });
  }

  const unchanged = failureMatters ? state.fork() : undefined;
  const results = withRedirects(
    redirects,
    state,
    () => withVariables(command, state, () => withAliases(command, argv, state)),
    argv.length === 1 && argv[0] === 'exec',
  );
  for (const after of results) after.lastArgument = argv.at(-1)!;
  // Any change to the disk can fail, for want of space or permission, and then the disk is as it
  // was.
  if (unchanged && results.some((after) => !after.disk.equals(unchanged.disk)))
    return [...results, ...finish(unchanged, false)];
  return results;
}

/** `X=1 command` sets X for that command alone, and after its arguments have been expanded. */
function withVariables({ assignments }: Simple, state: State, action: () => State[]): State[] {
  const hidden = assignments.map(({ name }) => [name, state.variables.get(name)] as const);
  for (const assignment of assignments) {
    bind(expandAssignment(assignment, state), state);
    const variable = state.variable(assignment.name);
    if (variable) state.store(assignment.name, { ...variable, flags: `${variable.flags}x` });
  }
  const results = action();
  for (const after of results) for (const [name, variable] of hidden) after.store(name, variable);
  return results;
}

/** Whether an alias applies depends on the shell and on line breaks, so both readings count. */
function withAliases(command: Simple, argv: string[], state: State): State[] {
  const name = bareText(command.words[0]!.parts) ?? '';
  const alias = state.aliases.get(name);
  if (alias === undefined) return invoke(argv, state);
  const { aliases } = state;
  const aliased = Object.assign(state.fork(), { aliases: without(aliases, name) });
  const results = runScript(
    { name: `alias ${name}`, source: [alias, ...argv.slice(1).map(quote)].join(' ') },
    aliased,
  );
  return join([
    ...results.map((after) => Object.assign(after, { aliases })),
    ...invoke(argv, state),
  ]);
}

/** Runs a function, a builtin or a program. */
export function invoke(argv: string[], state: State, withFunctions = true): State[] {
  const { analysis } = state;
  const caller = analysis.running;
  analysis.running = { argv, caller };
  try {
    return dispatch(argv, state, withFunctions);
  } finally {
    analysis.running = caller;
  }
}

function dispatch(argv: string[], state: State, withFunctions: boolean): State[] {
  const { analysis } = state;
  const [spelled = '', ...args] = argv;
  analysis.budget.spend('steps');
  analysis.calls.push({ argv, location: analysis.location });
  const definition = withFunctions ? state.functions.get(spelled) : undefined;
  if (definition) return callFunction(definition, argv, state);

  const builtin = BUILTINS.get(spelled);
  // In zsh, `=rm` is the path of rm.
  const name = nameOf(spelled).replace(/^=(?=\w)/, '');
  const call = new Call(state, name, args);
  if (!isKnown(name)) return runUnknownProgram(call, spelled);
  // We cannot tell which programs are installed.
  if (
    !builtin &&
    state.functions.has(NOT_FOUND) &&
    !analysis.activeFunctions.some(({ key }) => key.includes(`\0${NOT_FOUND}\0`))
  )
    invoke([NOT_FOUND, ...argv], state.fork());
  const outcome = builtin ? builtin(call) : runExecutable(call, spelled);
  return Array.isArray(outcome) ? outcome : finish(state, outcome ?? undefined);
}

function runUnknownProgram(call: Call, spelled: string): State[] {
  // Whichever program it is, this only makes it describe itself.
  const describesItself = /^(?:-V|--version|--help)$/.test(call.args.join(' '));
  if (describesItself && !spelled.includes(HOLE.download))
    return finish(call.state, call.runsUnseen());
  call.emit({
    kind: 'run-unknown',
    cause: spelled.includes(HOLE.download) ? 'download' : 'unknown',
    detail: `the program ${showHoles(spelled)}`,
  });
  // `$SUDO rm …` runs rm when the variable is empty.
  if (spelled.length === 1) call.exec(call.args);
  return finish(call.state, call.runsUnseen());
}

function callFunction(definition: ShellFunction, argv: string[], state: State): State[] {
  const { analysis, positional, loopDepth } = state;
  const { activeFunctions, parallelDepth, forks } = analysis;
  const key = [state.cwd, ...argv].join('\0');
  const earlier = activeFunctions.filter((active) => active.key === key);
  if (
    earlier.length > 0 &&
    earlier[0]!.parallelDepth < parallelDepth &&
    earlier[0]!.forks === forks
  ) {
    state.emit({
      kind: 'halt-machine',
      detail: `a fork bomb: ${argv[0]} starts copies of itself without end`,
    });
    return finish(state, undefined);
  }
  if (earlier.length >= UNDECIDED_RECURSIONS && earlier[0]!.forks < forks)
    return finish(state, undefined);

  activeFunctions.push({ key, parallelDepth, forks });
  state.positional = argv.slice(1);
  state.loopDepth = 0;
  state.locals = [...state.locals, new Map()];
  const results = analysis.inside(definition.script, () => run(definition.body, state));
  activeFunctions.pop();
  for (const after of results) {
    // An EXIT trap still sees the locals of the function that exited.
    if (after.flow === 'exit') continue;
    for (const [name, variable] of after.locals.at(-1) ?? []) after.store(name, variable);
    Object.assign(after, {
      locals: after.locals.slice(0, -1),
      positional,
      loopDepth,
      flow: undefined,
    });
  }
  return join(results);
}
