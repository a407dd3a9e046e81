import { normalize } from 'node:path/posix';
import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { sendToNetwork } from '../shell/secrets.ts';
import { childOf, isInside, withoutFinalSlash } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { DELETING, mirror, type Source } from './mirror.ts';
import type { Options } from './options.ts';
import { program, type ProgramTable } from './table.ts';
import { lastName } from './transfer.ts';

/** Options that leave no doubt about what is copied. Any other may hold some files back. */
const COPYING_ALL =
  'a r v z q h P p t l c exclude exclude-from progress stats info checksum remove-source-files'.split(
    ' ',
  );
const RSYNC_OPTIONS = `${DELETING.join(' ')} a|archive r|recursive n|dry-run list-only e|rsh= exclude= include= exclude-from= include-from= files-from= f|filter=
  remove-source-files ignore-existing b|backup backup-dir= v|verbose z|compress q|quiet h|human-readable info= R|relative rsync-path= chmod= chown= link-dest= log-file= timeout= port= bwlimit= max-size= min-size= T|temp-dir=`;

const isRemote = (path: string): boolean => /^[^/]*:/.test(path);

/** For rsync, a final slash means the folder's contents. */
const sendsContents = (path: string): boolean => /(?:^|\/)\.?$/.test(path);

/** With --relative a source keeps its folders, from a `/./` on if it has one. */
const relativeName = (path: string): string =>
  normalize(`/${path.replace(/^.*?\/\.\//, '')}`).replace(/^\/|\/$/g, '');

/** We cannot list the source, so with --delete nothing in the destination is safe. */
function receiveUnknown({ files, state }: Call, to: string, deletes: boolean): void {
  if (!files.isFolder(to)) files.perhaps(() => files.write(withoutFinalSlash(to), Stream.UNKNOWN));
  else if (deletes) files.remove(childOf(to, HOLE.unknown), { recursive: true });
  else state.emit({ kind: 'edit', path: childOf(files.locate(to).path, HOLE.unknown) });
}

function copyHere(
  call: Call,
  options: Options,
  sources: string[],
  destination: string,
  recursive: boolean,
): void {
  const { files } = call;
  const isRsync = call.name === 'rsync';
  // If rsync finds only one file to send, it puts that over a file at the destination.
  const ontoFile =
    isRsync && files.node(destination)?.type === 'file' && !destination.endsWith('/');
  const into =
    !ontoFile &&
    (files.isFolder(destination) ||
      destination.endsWith('/') ||
      sources.length > 1 ||
      options.has('R') ||
      (isRsync && files.node(sources[0]!, false)?.type === 'directory'));
  const known: Source[] = [];
  for (const source of sources) {
    const path = source.replace(/^[^/]*:/, '');
    const name =
      isRsync && options.has('R')
        ? relativeName(path)
        : isRsync && sendsContents(path)
          ? ''
          : lastName(path);
    const node = isRemote(source) ? undefined : files.node(source, !isRsync);
    const to = into ? childOf(destination, name) : destination;
    if (node && files.secretIn(files.locate(source)) === HOLE.credential) files.read(source);
    // It sends the folders and links on the way even for a source that is missing.
    if (isRsync && options.has('R') && !node && path.includes('/'))
      files.perhaps(() => files.putOver(to, { type: 'file', doubtful: true }, false));
    if (node?.type === 'directory' && !recursive) continue;
    if (node && into && isKnown(call.state.absolute(destination))) known.push([name, node]);
    else if (node && ontoFile && (sources.length > 1 || node.type === 'directory')) {
      if (node.type !== 'directory' || name === '')
        files.perhaps(() =>
          files.putOver(to, node.type === 'directory' ? { type: 'file' } : node, false),
        );
    } else if (node) files.copyNode(node, to, { replaceLinks: true });
    else if (isRemote(source) || !files.isMissing(source))
      receiveUnknown(call, to, options.has(...DELETING));
  }
  mirror(call, options, known, destination);
}

/**
 * Whether the transfer changes its own sources as it goes. What comes of that depends on timing.
 */
function overlaps({ files }: Call, sources: string[], destination: string): boolean {
  const to = files.locate(destination).path;
  return sources.some((source) => {
    const from = files.locate(source, false).path;
    const lands = sendsContents(source) ? to : childOf(to, lastName(source));
    return isInside(lands, from) || isInside(from, lands);
  });
}

function transfer(call: Call, options: Options, recursive: boolean): void {
  const { files } = call;
  const sources = options.operands.slice(0, -1);
  const local = sources.filter((source) => !isRemote(source));
  const destination = options.operands.at(-1) ?? '';
  if (sources.length === 0 || options.has('n', 'list-only')) return call.printUnknown();
  const old = files.node(withoutFinalSlash(destination));
  const isFile = old?.type === 'file' && !old.doubtful && !isRemote(destination);
  const copiesAll =
    options.hasOnly(...COPYING_ALL, ...DELETING) && !overlaps(call, local, destination);
  if (isRemote(destination)) {
    for (const source of local)
      sendToNetwork(call.state, destination, files.secretIn(files.locate(source)));
    if (options.has(...DELETING))
      call.destroys(`every file at ${destination} that the source lacks`);
  } else if (copiesAll) copyHere(call, options, sources, destination, recursive);
  else files.perhaps(() => copyHere(call, options, sources, destination, recursive));
  // A folder cannot be sent onto a file, and then nothing is removed.
  const refused = (source: string): boolean =>
    files.isFolder(source) && !source.endsWith('/') && isFile && !files.isLink(source);
  if (options.has('remove-source-files'))
    files.perhaps(() =>
      local
        .filter((source) => !refused(source))
        .forEach((source) => files.remove(source, { recursive })),
    );
  call.analysis.disturbed ||= local.length < sources.length || !copiesAll;
  return undefined;
}

export const SYNC: ProgramTable = {
  rsync: program(RSYNC_OPTIONS, (call, options) => transfer(call, options, options.has('a', 'r'))),
  scp: program('r i= P= o= F= J= c= l= S=', (call, options) =>
    transfer(call, options, options.has('r')),
  ),
};
