import type { NewEffect } from '../effects.ts';
import { fillHoles, firstHole, HOLE, isKnown } from '../holes.ts';
import { LimitError } from '../limits.ts';
import type { Place } from '../world/disk.ts';
import { glob } from '../world/glob.ts';
import { isTooLong } from '../world/paths.ts';
import { escapePattern } from '../world/pattern.ts';
import type { State } from './state.ts';

/** A path that an argument may name. */
export interface Target extends Place {
  certainty?: NewEffect['certainty'];
  /** It stands for some or all of what lies below it. */
  deep?: boolean;
  swept?: boolean;
}

export function locate(state: State, argument: string, follow = true): Place {
  if (argument === '') return { path: state.cwd, unreachable: true };
  // In the guard's own process these links would lead to the guard's folder.
  const absolute = state
    .absolute(argument)
    .replace(/^\/proc\/(?:self|\uFDD3)\/cwd(?=\/|$)/, () => state.cwd);
  if (!absolute.startsWith('/')) return { path: absolute };
  const place = state.disk.resolve(absolute, follow);
  if (place.loops) throw new LimitError('links');
  return place;
}

function matching(state: State, pattern: string, follow: boolean, dotglob: boolean): Place[] {
  if (state.machine) return [];
  return glob(state.disk, '/', pattern, { dotglob }).map((path) =>
    state.disk.resolve(path, follow),
  );
}

/**
 * What the argument names if every absent variable in it is empty, as it would be in a fresh shell.
 */
function whenEmpty(state: State, argument: string, follow: boolean): Target[] {
  const emptied = argument.replaceAll(HOLE.unset, '');
  const absolute = state.absolute(emptied);
  if (emptied === argument || emptied === '' || !isKnown(absolute.replaceAll(HOLE.wildcard, '')))
    return [];
  if (isKnown(absolute) || state.machine) return [locate(state, absolute, follow)];
  return matching(
    state,
    fillHoles(escapePattern(absolute), () => '*'),
    follow,
    false,
  ).map((place) => ({ ...place, swept: true }));
}

/**
 * The paths that an argument may name. A hole after a known folder is taken to stay inside that
 * folder, so
 * `dist/$name` may be anything in dist. With no such folder it may be anything at all.
 */
export function targetsOf(
  state: State,
  argument: string,
  use: { follow: boolean; removes: boolean },
): Target[] {
  const absolute = state.absolute(argument);
  if (argument === '' || isTooLong(absolute)) return [];
  if (isKnown(absolute)) return [locate(state, argument, use.follow)];
  const empty = use.removes ? whenEmpty(state, argument, use.follow) : [];
  if (!absolute.startsWith('/') || /\/\.\.(?:\/|$)/.test(absolute.slice(firstHole(absolute))))
    return [...empty, { path: absolute, certainty: 'unknown' }];
  const itself = locate(state, argument, use.follow);
  // A date or a process id makes a new name, but cleaning up by one may catch older files.
  if (!use.removes && isKnown(absolute.replaceAll(HOLE.number, ''))) return [itself];
  const pattern = fillHoles(escapePattern(absolute), (hole) =>
    hole === HOLE.number ? '[0-9]*' : '*',
  );
  const deep = use.removes && /[\uFDD0-\uFDD2]$/.test(absolute);
  const guesses = matching(state, pattern, use.follow, true).filter(
    (place) => place.path !== itself.path,
  );
  return [
    ...empty,
    ...guesses.map((place): Target => ({ ...place, certainty: 'guessed', deep, swept: true })),
    itself,
  ];
}
