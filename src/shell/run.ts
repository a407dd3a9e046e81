import type { CaseArm, Statement } from '../syntax/tree.ts';
import { arithmetic } from './arithmetic.ts';
import { runSimple } from './command.ts';
import { either, matches, not, testWords } from './conditions.ts';
import { expandPattern, expandText } from './expand.ts';
import { join, split } from './join.ts';
import { runLoop } from './loops.ts';
import { runBackground, runPipeline, runSubshell } from './processes.ts';
import { withRedirects } from './redirects.ts';
import { withEntry, type State, type Status } from './state.ts';

type Of<Type> = Statement & { type: Type };

export function finish(state: State, status: Status): State[] {
  state.status = status;
  return [state];
}

export function runEach(statement: Statement, states: State[], failureMatters = false): State[] {
  return join(
    states.flatMap((state) => (state.flow ? [state] : run(statement, state, failureMatters))),
  );
}

/** Runs a statement whose status is tested, which turns `set -e` off inside it. */
export function runCondition(
  statement: Statement,
  states: State[],
  failureMatters = false,
): State[] {
  const analysis = states[0]?.analysis;
  if (!analysis) return [];
  analysis.conditionDepth++;
  const results = runEach(statement, states, failureMatters);
  analysis.conditionDepth--;
  return results;
}

/**
 * Evaluates a statement on one path, and gives the paths that leave it. The state is used up.
 * `failureMatters` says that some code runs only if this fails, so even an unlikely failure is
 * followed.
 */
export function run(statement: Statement, state: State, failureMatters = false): State[] {
  state.analysis.budget.spend('steps');
  switch (statement.type) {
    case 'simple':
      return exitOnError(runSimple(statement, state, failureMatters));
    case 'pipeline':
      return exitOnError(runPipeline(statement.stages, state));
    case 'subshell':
      return exitOnError(runSubshell(statement.body, state));
    case 'background':
      return runBackground(statement.body, state);
    case 'sequence':
      return statement.statements.reduce(
        (states, next, index, all) =>
          runEach(next, states, failureMatters && index === all.length - 1),
        [state],
      );
    case 'chain':
      return runChain(statement, state, failureMatters);
    case 'not':
      return runCondition(statement.body, [state], true).flatMap((after) =>
        after.flow ? [after] : finish(after, not(after.status)),
      );
    case 'if':
      return runIf(statement, state);
    case 'case':
      return runCase(statement, state);
    case 'for':
    case 'while':
      return runLoop(statement, state);
    case 'test':
      return exitOnError(finish(state, testWords(statement.words, state)));
    case 'arithmetic': {
      const value = arithmetic(expandText(statement.expression, state), state);
      return finish(state, value === undefined ? undefined : value !== 0n);
    }
    case 'redirected':
      state.analysis.moveTo(statement);
      return withRedirects(statement.redirects, state, () =>
        run(statement.body, state, failureMatters),
      );
    case 'function':
      state.analysis.budget.spend('text', state.functions.size * 4);
      state.functions = withEntry(state.functions, statement.name, {
        body: statement.body,
        script: state.analysis.location.script,
      });
      return finish(state, true);
    case 'unreadable':
      state.analysis.moveTo(statement);
      state.emit({ kind: 'run-unknown', cause: 'syntax', detail: statement.reason });
      return finish(state, undefined);
  }
}

function exitOnError(states: State[]): State[] {
  return states.flatMap((state) => {
    if (
      state.flow ||
      state.status ||
      !state.options.has('errexit') ||
      state.analysis.conditionDepth > 0
    )
      return [state];
    const { succeeded, failed } = split([state]);
    return [
      ...succeeded,
      ...failed.map((ended) => Object.assign(ended, { flow: 'exit' as const })),
    ];
  });
}

function runChain({ first, rest }: Of<'chain'>, state: State, failureMatters: boolean): State[] {
  const lastFallback = rest.findLastIndex((link) => !link.onSuccess);
  let states = runCondition(first, [state], failureMatters || lastFallback >= 0);
  rest.forEach(({ onSuccess, statement }, index) => {
    const { succeeded, failed, left } = split(states);
    const runLink = index === rest.length - 1 ? runEach : runCondition;
    states = join([
      ...left,
      ...(onSuccess ? failed : succeeded),
      ...runLink(statement, onSuccess ? succeeded : failed, failureMatters || index < lastFallback),
    ]);
  });
  return states;
}

function runIf({ branches, otherwise }: Of<'if'>, state: State): State[] {
  const done: State[] = [];
  let waiting = [state];
  branches.forEach(({ condition, body }, index) => {
    const { succeeded, failed, left } = split(
      runCondition(condition, waiting, otherwise !== undefined || index < branches.length - 1),
    );
    done.push(...left, ...runEach(body, succeeded));
    waiting = failed;
  });
  return join([
    ...done,
    ...(otherwise
      ? runEach(otherwise, waiting)
      : waiting.flatMap((skipped) => finish(skipped, true))),
  ]);
}

function runCase({ subject, arms }: Of<'case'>, state: State): State[] {
  const text = expandText(subject.parts, state, true);
  const chooses = ({ patterns }: CaseArm, on: State): Status =>
    patterns.reduce(
      (status: Status, { parts }) =>
        status || either(status, matches(text, expandPattern(parts, on), on)),
      false,
    );
  const done: State[] = [];
  let waiting = [state];
  let fallingThrough: State[] = [];
  for (const arm of arms) {
    const { succeeded, failed, left } = split(
      waiting.flatMap((on) => finish(on, chooses(arm, on))),
    );
    const after = runEach(arm.body, [...fallingThrough, ...succeeded]);
    fallingThrough = arm.terminator === ';&' ? after : [];
    waiting = arm.terminator === ';;&' ? join([...failed, ...after]) : failed;
    done.push(...left, ...(arm.terminator === ';;' ? after : []));
  }
  return join([
    ...done,
    ...fallingThrough,
    ...waiting.flatMap((unmatched) =>
      finish(unmatched, arms.some((arm) => arm.terminator === ';;&') ? undefined : true),
    ),
  ]);
}
