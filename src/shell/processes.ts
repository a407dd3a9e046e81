import { HOLE, isKnown } from '../holes.ts';
import { parseShell } from '../syntax/parse.ts';
import type { Statement } from '../syntax/tree.ts';
import { Stream } from '../world/stream.ts';
import type { Script } from './analysis.ts';
import { join, mergeOutside } from './join.ts';
import { finish, run } from './run.ts';
import type { State } from './state.ts';
import { forgetVariables } from './variables.ts';

const NO_TRAPS: ReadonlyMap<string, string> = new Map();
/**
 * Text that sets variables and nothing more: an `.env` file, or the output of `ssh-agent` and its
 * like.
 */
const SETS_VARIABLES = new RegExp(`(?<=^|\\s)[${HOLE.setup}${HOLE.dotenv}](?=\\s|$)`, 'g');

/** Evaluates text in the current shell, as `eval` and `source` do. */
export function runScript(script: Script, state: State): State[] {
  const { analysis } = state;
  const source = script.source.replace(SETS_VARIABLES, ':');
  if (source !== script.source) forgetVariables(state);
  // A hole among a program's arguments is judged there, as a value. A download is never taken on
  // such trust.
  const downloaded = source.includes(HOLE.download);
  const onlyHole = source.trim().length === 1 && !isKnown(source);
  if (downloaded || onlyHole) {
    state.emit({
      kind: 'run-unknown',
      cause: downloaded ? 'download' : 'unknown',
      detail: `the code given to ${script.name}`,
    });
    analysis.disturbed = true;
    forgetVariables(state);
  }
  return onlyHole
    ? finish(state, undefined)
    : analysis.inside(script, () => run(parseShell(source, analysis.budget), state));
}

/**
 * Runs the traps of a shell that is ending. Any signal may have come, and in a pipeline bash does
 * not always run the EXIT trap.
 */
export function endShell(states: State[], inPipeline = false): State[] {
  return join(
    states.flatMap((state) => {
      const { traps, status } = state;
      Object.assign(state, { flow: undefined, levels: 0, traps: NO_TRAPS });
      let ends = [state];
      for (const [signal, source] of traps) {
        ends = ends.flatMap((end) => [
          ...(signal === 'EXIT' && !inPipeline ? [] : [end.fork()]),
          ...runScript({ name: 'trap', source }, end),
        ]);
        ends = join(
          ends.map((end) =>
            Object.assign(end, {
              status: end.flow ? undefined : status,
              flow: undefined,
              levels: 0,
            }),
          ),
        );
      }
      return ends;
    }),
  );
}

/**
 * Takes over what a finished process leaves behind: the disk, its output, unread input and its
 * status.
 */
export function adopt(state: State, ended: State): State {
  return Object.assign(state, {
    disk: ended.disk,
    output: ended.output,
    input: ended.input,
    status: ended.status,
  });
}

export const asOne = (states: State[]): State => states.reduce(mergeOutside);

function inSubshell(
  body: Statement,
  state: State,
  how: { prepare?(subshell: State): void; inPipeline?: boolean } = {},
): State[] {
  const subshell = state.fork();
  subshell.traps = NO_TRAPS;
  subshell.loopDepth = 0;
  how.prepare?.(subshell);
  const { analysis } = state;
  const { location } = analysis;
  const ends = analysis.budget.nested(() => endShell(run(body, subshell), how.inPipeline));
  analysis.location = location;
  return ends;
}

export function runSubshell(body: Statement, state: State): State[] {
  return join(inSubshell(body, state).map((ended) => adopt(state.fork(), ended)));
}

/** Runs a background job or one stage of a pipeline. */
function inParallel(body: Statement, state: State): State {
  state.analysis.parallelDepth++;
  const ended = asOne(inSubshell(body, state, { inPipeline: true }));
  state.analysis.parallelDepth--;
  return ended;
}

/** The next command may run before or after the job's work is done, so both disks count. */
export function runBackground(body: Statement, state: State): State[] {
  state.analysis.leavesJob = true;
  return finish(mergeOutside(state, inParallel(body, state)), true);
}

export function runPipeline(stages: Statement[], state: State): State[] {
  const { input, output, status, options, analysis } = state;
  let ends = [state];
  stages.forEach((stage, index) => {
    const isLast = index === stages.length - 1;
    // Every stage starts with the `$?` from before the pipeline.
    state.status = status;
    if (index > 0) state.input = state.output ?? Stream.UNKNOWN;
    state.output = isLast ? output : Stream.EMPTY;
    // zsh runs the last stage in the shell itself, so what it sets stays set.
    if (isLast && (options.has('zsh') || options.has('lastpipe')))
      return void (ends = run(stage, state));
    const ended = inParallel(stage, state);
    if (isLast && (ended.variables !== state.variables || ended.folder !== state.folder))
      analysis.zshDiffers ??= 'maybe';
    return void adopt(state, ended);
  });
  // Any stage but the last may die of a closed pipe.
  return ends.flatMap((end) =>
    finish(
      Object.assign(end, { input }),
      options.has('pipefail') && end.status ? undefined : end.status,
    ),
  );
}

/** Runs the body of `$(…)` or `<(…)`, and gives what it prints. */
export function captureOutput(body: Statement, state: State, input: Stream): Stream {
  const prepare = (subshell: State): void => {
    subshell.output = Stream.EMPTY;
    subshell.input = input;
    if (!subshell.options.has('inherit_errexit')) subshell.setOption('errexit', false);
  };
  const ended = asOne(inSubshell(body, state, { prepare }));
  state.disk = ended.disk;
  state.status = ended.status;
  return ended.output ?? Stream.UNKNOWN;
}
