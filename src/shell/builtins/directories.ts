import { resolve } from 'node:path/posix';
import { firstHole, HOLE, isKnown } from '../../holes.ts';
import { childOf } from '../../world/paths.ts';
import type { Call } from '../call.ts';
import { finish } from '../run.ts';
import type { State } from '../state.ts';
import { builtinOptions, type Builtin } from './index.ts';

function enter(state: State, path: string): State[] {
  state.store('OLDPWD', { text: state.folder.spelled, flags: '' });
  state.store('PWD', undefined);
  state.enter(path);
  return finish(state, true);
}

/**
 * The paths on which `cd` succeeds or fails. A failed `cd` leaves the next command in the old
 * folder.
 */
function changeDirectory(
  { state, analysis, files }: Call,
  argument: string,
  physical: boolean,
): State[] {
  if (argument === '') return finish(state, true);
  const searched = /^\.{0,2}(?:\/|$)/.test(argument)
    ? undefined
    : state
        .text('CDPATH')
        ?.split(':')
        .map((folder) => childOf(folder || '.', argument))
        .find((path) => files.isFolder(path));
  const wanted = (searched ?? argument).replaceAll(HOLE.unset, HOLE.unknown);
  // Bash goes by the name in `$PWD` while that names a folder, even one that was removed and made
  // again.
  const { spelled } = state.folder;
  const byName =
    !wanted.startsWith('/') && isKnown(wanted[0]!) && !physical && files.isFolder(spelled);
  const absolute = (byName ? childOf(spelled, wanted) : state.absolute(wanted)).replaceAll(
    HOLE.unset,
    HOLE.unknown,
  );
  if (!absolute.startsWith('/') || absolute.slice(firstHole(absolute) >>> 0).includes('/..'))
    return [...finish(state.fork(), false), ...enter(state, HOLE.unknown)];
  const real = files.locate(absolute);
  // Without -P, `..` undoes the last name even if that was a link.
  const logical =
    !physical && (files.isFolder(resolve(absolute)) || !real.node) ? resolve(absolute) : real.path;
  const place = files.locate(logical);
  const { node } = place;
  const doubtful = place.doubtful || node?.doubtful || state.gitMayHaveRemoved(place);
  if (node?.type === 'directory' && !doubtful && !real.unreachable) return enter(state, logical);
  if (
    isKnown(absolute) &&
    !doubtful &&
    ((node && !real.unreachable) || !(analysis.disturbed || state.machine))
  )
    return finish(state, false);
  const failed = finish(state.fork(), false);
  if (!node && isKnown(absolute)) state.disk.put(place.path, { type: 'directory', opaque: true });
  return [...failed, ...enter(state, logical)];
}

const cd: Builtin = (call) => {
  const { state } = call;
  const { options, operands } = builtinOptions(call.args);
  if (operands.length > 1)
    return operands.every(isKnown) ? false : changeDirectory(call, HOLE.unknown, false);
  const [argument = state.text('HOME') ?? ''] = operands;
  if (argument === '-') call.print(HOLE.unknown);
  const named =
    state.options.has('cdable_vars') && !call.files.isFolder(argument)
      ? state.text(argument)
      : undefined;
  return changeDirectory(
    call,
    argument === '-' ? (state.text('OLDPWD') ?? HOLE.unknown) : (named ?? argument),
    options.has('P') || state.options.has('physical'),
  );
};

/** Runs `cd` and, where it succeeds, sets the stack of folders. */
function moveWithStack(call: Call, argument: string, directories: readonly string[]): State[] {
  call.print(HOLE.unknown);
  const rotates = call.args.some((word) => /^[-+](?:\d|n$)/.test(word));
  return changeDirectory(call, rotates ? HOLE.unknown : argument, false).map((after) =>
    Object.assign(after, after.status && { directories: rotates ? [HOLE.unknown] : directories }),
  );
}

export const DIRECTORIES: Record<string, Builtin> = {
  cd,
  chdir: cd,
  pushd(call) {
    const { folder, directories } = call.state;
    const [argument, ...extra] = builtinOptions(call.args).operands;
    if (extra.length > 0 && extra.every(isKnown) && isKnown(argument!)) return false;
    if (argument === undefined && directories.length === 0) return false;
    return moveWithStack(call, argument ?? directories[0]!, [
      folder.spelled,
      ...directories.slice(argument === undefined ? 1 : 0),
    ]);
  },
  popd(call) {
    const [top, ...rest] = call.state.directories;
    return top !== undefined && moveWithStack(call, top, top === HOLE.unknown ? [top] : rest);
  },
  pwd(call) {
    const { cwd, folder } = call.state;
    call.print(`${call.args.includes('-P') ? cwd : folder.spelled}\n`);
    return true;
  },
};
