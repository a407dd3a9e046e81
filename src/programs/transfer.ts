import { isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import type { Status } from '../shell/state.ts';
import { childOf, nameOf, parentOf, withoutFinalSlash } from '../world/paths.ts';
import type { Options } from './options.ts';
import { forAll } from './table.ts';

/** Puts one source at exactly one path, and gives false unless that surely works. */
type Act = (from: string, to: string) => boolean | void;

const MAX_LONE_SOURCES = 8;
/**
 * Options that we follow, or that hold no file back. Any other may make the program skip files or
 * refuse to run.
 */
const UNDERSTOOD =
  `t T S b backup f i u update v n r a L P p H c D m o g s l k X parents preserve no-preserve remove-destination reflink sparse
  strip-trailing-slashes`.split(/\s+/);

export const lastName = (path: string): string => nameOf(withoutFinalSlash(path));

export function makeFolder(call: Call, path: string, withParents: boolean): boolean {
  // `mkdir -p a/../b` makes `a` on its way.
  for (const { index } of withParents ? path.matchAll(/(?<=[^/.])\/+\.\.(?=\/|$)/g) : [])
    if (!call.files.isFolder(path.slice(0, index)))
      call.files.create(path.slice(0, index), { type: 'directory' }, true);
  return (
    (withParents && call.files.isFolder(path)) ||
    call.files.create(path, { type: 'directory' }, withParents)
  );
}

function transfer(
  call: Call,
  options: Options,
  act: Act,
  source: string,
  to: string,
): boolean | void {
  const { files } = call;
  const old = files.node(to, false);
  const backup = options.has('b', 'backup', 'S')
    ? to.replace(/\/*$/, () => options.value('S') ?? '~')
    : undefined;
  if (old && !options.has('symbolic') && files.areOneFile(source, to)) {
    // GNU mv may make the backup before it notices.
    if (backup !== undefined) files.perhaps(() => files.move(to, backup));
    // Programs differ on whether a link is the file that it leads to.
    if (old.type === 'link' || files.isLink(source)) files.perhaps(() => act(source, to));
    // install removes a file that has a second name before it notices.
    else if (call.name.endsWith('install') && files.mayBeLinked(old))
      files.perhaps(() => files.remove(to));
    return false;
  }
  if (old && old.type !== 'directory' && options.has('no-clobber') && !options.has('f')) {
    const { path } = files.locate(to, false);
    if (old.doubtful) files.perhaps(() => (call.state.disk.put(path, null), act(source, to)));
    return false;
  }
  // Whether it replaces a file depends on their dates, or on an answer.
  if (old && (options.has('u', 'update') || (options.has('i') && !options.has('f'))))
    return (files.perhaps(() => act(source, to)), false);
  const moved = files.node(source, false);
  // A merge into a folder leaves backups that we do not follow.
  call.analysis.disturbed ||=
    backup !== undefined && old?.type === 'directory' && !call.name.endsWith('mv');
  if (
    old &&
    moved &&
    backup !== undefined &&
    (old.type !== 'directory' || call.name.endsWith('mv'))
  ) {
    // cp may refuse a folder before it makes the backup.
    if (moved.doubtful || (moved.type === 'directory' && !call.name.endsWith('mv')))
      return (files.perhaps(() => (files.move(to, backup), act(source, to))), false);
    files.move(to, backup);
  }
  const makeParents = (): boolean => makeFolder(call, parentOf(call.state.absolute(to)), true);
  if (options.has('parents', 'D') && moved && !moved.doubtful && !to.endsWith('/')) makeParents();
  else if (options.has('parents', 'D')) files.perhaps(makeParents);
  return act(source, to);
}

/**
 * The sources that may turn out to be the only one, since a glob may match fewer files than we
 * found.
 */
function loneSources({ files, analysis }: Call, sources: string[]): string[] {
  const certain = sources.filter((source) => {
    const { path, node, doubtful } = files.locate(withoutFinalSlash(source), false);
    const matched =
      analysis.discovered.has(path) || analysis.discovered.has(files.locate(source, false).path);
    return !(
      matched &&
      (analysis.disturbed || doubtful || node?.doubtful || files.node(source)?.doubtful)
    );
  });
  return certain.length > 1
    ? []
    : (certain.length === 1 ? certain : sources).slice(0, MAX_LONE_SOURCES);
}

/** Works out where each source of `cp`, `mv`, `ln` or `install` goes. */
export function forEachTransfer(call: Call, options: Options, act: Act, followLast = true): Status {
  const { files, state } = call;
  const sources = [...options.operands];
  const folder = options.value('t');
  const destination = folder ?? sources.pop();
  if (!destination) return undefined;
  // One unknown word may be both the source and the destination.
  if (sources.length === 0 && !isKnown(destination)) sources.push(destination);
  const { path, node, doubtful, unreachable } = files.locate(destination, followLast);
  const isFolder = !options.has('T') && node?.type === 'directory' && !unreachable;
  const mayBeFolder =
    !options.has('T') &&
    !node &&
    (call.analysis.disturbed || !isKnown(state.absolute(destination)));
  const needsFolder = folder !== undefined || sources.length > 1 || options.has('parents');
  const lacksSource = !options.has('symbolic') && sources.some((source) => files.isMissing(source));

  // Where we cannot tell, the destination is also tried as the new name of a single source.
  if (
    folder === undefined &&
    !options.has('parents') &&
    (isFolder ? node.doubtful || doubtful : needsFolder)
  ) {
    for (const source of loneSources(call, sources)) {
      files.perhaps(() => {
        if (isFolder)
          state.disk.put(
            path,
            node.alternatives?.length
              ? { type: 'file', doubtful: true, alternatives: node.alternatives }
              : null,
          );
        transfer(call, options, act, source, destination);
      });
    }
  }
  if (needsFolder && !isFolder && !mayBeFolder) return undefined;
  const into = isFolder || needsFolder || (mayBeFolder && destination.endsWith('/'));
  // The folder is opened once, so it is still found after the way to it has been moved.
  const opened = isFolder && !doubtful ? path : destination;
  const understood =
    options.hasOnly(...UNDERSTOOD) && !(call.name.endsWith('install') && options.has('s'));
  const seen = new Set<string>();
  const status = forAll(sources, (source) => {
    const to = into
      ? childOf(opened, options.has('parents') ? source : lastName(source))
      : destination;
    const real = files.locate(source, false).path;
    const rebuildsWay =
      isFolder && real === withoutFinalSlash(state.absolute(source)).replaceAll('/./', '/');
    // cp may skip a source that it has met under another name, and --parents is sure only of a
    // plain way to one.
    const odd = !understood || seen.has(real) || (options.has('parents') && !rebuildsWay);
    seen.add(real);
    const run = (): boolean | void => transfer(call, options, act, source, to);
    return odd ? (files.perhaps(run), false) : run();
  });
  return lacksSource && !options.has('u', 'update', 'no-clobber', 'k')
    ? false
    : needsFolder && !isFolder
      ? undefined
      : status;
}
