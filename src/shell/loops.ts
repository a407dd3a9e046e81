import { HOLE, isKnown } from '../holes.ts';
import type { Statement } from '../syntax/tree.ts';
import { expandFields } from './expand.ts';
import { join, mergeWhere, sameState, split } from './join.ts';
import { finish, runCondition, runEach } from './run.ts';
import type { State } from './state.ts';
import { assign } from './variables.ts';

/**
 * A loop is followed round by round up to these counts. After that, whatever it still changes
 * becomes unknown.
 */
const DECIDED_ROUNDS = 1000;
const UNDECIDED_ROUNDS = 4;
const WIDENED_ROUNDS = 3;

/** Takes the paths that leave the loop out of `states` and into `exits`. */
function goingOn(states: State[], exits: State[]): State[] {
  return states.filter((state) => {
    const { flow } = state;
    if ((flow === 'break' || flow === 'continue') && --state.levels === 0) state.flow = undefined;
    const leaves = flow === 'break' || state.flow !== undefined;
    if (leaves) exits.push(state);
    return !leaves;
  });
}

/** Repeats `round` until no path goes on, or the paths that do have been seen before. */
function repeat(start: State[], exits: State[], round: (states: State[]) => State[]): void {
  let live = start;
  for (let rounds = 0, undecided = 0, widened = 0; live.length > 0; rounds++) {
    const before = live.map((state) => state.fork());
    const exited = exits.length;
    // The second round always runs, so that output of unknown length shows as unknown.
    live = round(live).filter(
      (state) => rounds === 0 || !before.some((earlier) => sameState(earlier, state)),
    );
    if (exits.length > exited) undecided++;
    if (live.length === 0 || (undecided < UNDECIDED_ROUNDS && rounds < DECIDED_ROUNDS)) {
      // A loop that never ends here may still be ended from outside.
      if (live.length === 0 && exits.length === 0)
        exits.push(...before.flatMap((state) => finish(state, undefined)));
      continue;
    }
    live = mergeWhere([...live, ...before]);
    if (++widened > WIDENED_ROUNDS)
      return void exits.push(...live.flatMap((state) => finish(state, undefined)));
  }
}

export function runLoop(loop: Statement & { type: 'for' | 'while' }, state: State): State[] {
  const loopDepth = state.loopDepth++;
  return (loop.type === 'for' ? runFor(loop, state) : runWhile(loop, state)).map((after) =>
    Object.assign(after, { loopDepth }),
  );
}

function runWhile(
  { condition, until, body, step }: Statement & { type: 'while' },
  state: State,
): State[] {
  const exits: State[] = [];
  repeat([state], exits, (states) => {
    const { succeeded, failed, left } = split(runCondition(condition, states, until));
    exits.push(...(until ? succeeded : failed).flatMap((done) => finish(done, undefined)));
    const next = goingOn([...left, ...runEach(body, until ? failed : succeeded)], exits);
    return (step ? runEach(step, next) : next).flatMap((again) => finish(again, true));
  });
  return join(exits);
}

function runFor({ name, words, body, select }: Statement & { type: 'for' }, state: State): State[] {
  const values = words?.flatMap((word) => expandFields(word.parts, state)) ?? state.positional;
  let exits: State[] = [];
  let live = finish(state, true);
  for (const value of select ? [HOLE.unknown] : values) {
    const round = (states: State[]): State[] => {
      for (const each of states) assign(name, value, each);
      return goingOn(runEach(body, states), exits);
    };
    if (isKnown(value)) live = round(live);
    else {
      // An unknown word stands for any number of words.
      const passed: State[] = [];
      repeat(live, passed, (states) => {
        passed.push(...states.map((each) => each.fork()));
        return round(states);
      });
      live = join(passed);
    }
    exits = join(exits);
  }
  return join([...exits, ...live]);
}
