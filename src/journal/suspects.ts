import type { Call } from './calls.ts';

const MINUTE = 60_000;
/** A host may never say that a call is over, as when the user declines it there. */
const SUSPECTED = { call: 10 * MINUTE, job: 30 * MINUTE };

export const isRecent = ({ began, background }: Call): boolean =>
  Date.now() - began < (background ? SUSPECTED.job : SUSPECTED.call);

/** Calls run in parallel, so the next call's hook does not show that a young one is over. */
export const mayBeStarting = ({ began }: Call): boolean => Date.now() - began < MINUTE;

/**
 * The calls that may have made the changes which a look is about to find. A call that no look has
 * followed yet counts however old it is. One that its conversation has moved on from counts only
 * if no other does, and then as one that may never have run.
 */
export function suspectsAmong(calls: Call[], ended?: Call): Call[] {
  const others = calls.filter(({ id }) => id !== ended?.id);
  const running = others.filter((call) => !call.overdue);
  if (ended) return [ended, ...running];
  if (running.length > 0) return running;
  return others.filter(isRecent).map((call) => ({ ...call, state: 'asked' }));
}
