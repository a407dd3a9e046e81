import { normalize } from 'node:path/posix';
import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { sendToNetwork } from '../shell/secrets.ts';
import type { Node } from '../world/disk.ts';
import { remembered } from '../remembered.ts';
import { childOf, isInside, withoutFinalSlash } from '../world/paths.ts';
import { Pattern } from '../world/pattern.ts';
import { Stream } from '../world/stream.ts';
import { lastName } from './transfer.ts';
import type { Options } from './options.ts';
import { program, type ProgramTable } from './table.ts';

const DELETING = ['delete', 'del', 'delete-before', 'delete-during', 'delete-delay', 'delete-after', 'delete-excluded'];
/** Options that leave no doubt about what is copied. Any other may hold some files back. */
const COPYING_ALL = 'a r v z q h P p t l c exclude exclude-from progress stats info checksum remove-source-files'.split(' ');
const RSYNC_OPTIONS = `${DELETING.join(' ')} a|archive r|recursive n|dry-run list-only e|rsh= exclude= include= exclude-from= include-from= files-from= f|filter=
  remove-source-files ignore-existing b|backup backup-dir= v|verbose z|compress q|quiet h|human-readable info= R|relative rsync-path= chmod= chown= link-dest= log-file= timeout= port= bwlimit= max-size= min-size= T|temp-dir=`;

const isRemote = (path: string): boolean => /^[^/]*:/.test(path);

/** With --relative a source keeps its folders, from a `/./` on if it has one. */
const relativeName = (path: string): string => normalize(`/${path.replace(/^.*?\/\.\//, '')}`).replace(/^\/|\/$/g, '');

/** Whether rsync skips a path. An include rule may bring anything back, so then nothing counts as excluded. */
function exclusions(call: Call, options: Options): (relative: string) => boolean {
  const listed = options.values('exclude-from').flatMap((file) => call.files.read(file).text.split(/\r?\n/));
  const rules = options.has('include', 'include-from')
    ? []
    : [...options.values('exclude'), ...listed].filter((rule) => rule && isKnown(rule));
  const patterns = rules.map((rule) => ({
    anchored: rule.startsWith('/'),
    pattern: new Pattern(rule.replace(/^\/|\/$/g, ''), call.analysis.budget),
  }));
  return (relative) =>
    relative !== '' &&
    patterns.some(({ anchored, pattern }) => pattern.matches(relative) || (!anchored && pattern.matches(lastName(relative))));
}

function mirror(call: Call, options: Options, sources: [name: string, node: Node][], destination: string): void {
  const { files, state } = call;
  const excluded = exclusions(call, options);
  const keepExisting = options.has('ignore-existing', 'b', 'backup-dir');
  const deletes = options.has(...DELETING) && !options.has('b', 'backup-dir');
  const filtered = options.has('exclude', 'exclude-from');

  /** Brings entries into a folder. Several sources may bring the same name. */
  const syncAll = (folder: string, entries: [string, Node][]): void => {
    const incoming = new Map<string, Node[]>();
    for (const [name, node] of entries) remembered(incoming, folder ? `${folder}/${name}` : name, () => []).push(node);
    for (const [relative, nodes] of incoming) if (!excluded(relative)) sync(relative, nodes);
  };
  const sync = (relative: string, nodes: Node[]): void => {
    const path = childOf(destination, relative);
    const old = files.node(path, relative === '');
    const node = nodes[0]!;
    if (old && (old.type === 'directory') !== (node.type === 'directory') && (deletes || old.type !== 'directory'))
      files.remove(path, { recursive: true });
    if (node.type !== 'directory' || (!old && !filtered && nodes.length === 1))
      return void files.copyNode(node, path, { replaceLinks: true, keepExisting });
    if (old?.type !== 'directory') files.putOver(path, { type: 'directory' }, true);
    const entries = nodes.flatMap((folder) => state.disk.entries(folder));
    const arriving = new Set(entries.map(([name]) => name));
    // rsync deletes in a folder before it copies into it.
    for (const [name] of deletes && old?.type === 'directory' ? state.disk.entries(old) : []) {
      if (excluded(relative ? `${relative}/${name}` : name) ? options.has('delete-excluded') : !arriving.has(name))
        files.remove(childOf(path, name), { recursive: true });
    }
    syncAll(relative, entries);
    return undefined;
  };
  state.disk.freeze();
  // Whether rsync replaces a link that leads nowhere depends on what it copies.
  if (sources.length > 0 && !files.node(destination) && files.isLink(destination))
    return files.perhaps(() => files.remove(withoutFinalSlash(destination)) && mirror(call, options, sources, destination));
  // rsync makes the last folder of the destination, and may do so even with nothing to send.
  const makeFolder = (): boolean => files.create(withoutFinalSlash(destination), { type: 'directory' });
  const isNew = call.name === 'rsync' && !files.node(destination, false);
  if (isNew) {
    if (sources.some(([name]) => name !== '')) makeFolder();
    else if (sources.length === 0) files.perhaps(makeFolder);
  }
  syncAll('', sources);
  // A folder that is the only thing sent becomes the new destination itself.
  const { path, node } = files.locate(childOf(destination, sources[0]?.[0] ?? ''));
  if (
    isNew &&
    sources.length === 1 &&
    sources[0]![0] !== '' &&
    node?.type === 'directory' &&
    state.disk.entries(node).every(([, entry]) => entry.doubtful)
  )
    state.disk.put(path, { ...node, doubtful: true });
}

/** We cannot list the source, so with --delete nothing in the destination is safe. */
function receiveUnknown({ files, state }: Call, to: string, deletes: boolean): void {
  if (!files.isFolder(to)) files.perhaps(() => files.write(withoutFinalSlash(to), Stream.UNKNOWN));
  else if (deletes) files.remove(childOf(to, HOLE.unknown), { recursive: true });
  else state.emit({ kind: 'edit', path: childOf(files.locate(to).path, HOLE.unknown) });
}

function copyHere(call: Call, options: Options, sources: string[], destination: string, recursive: boolean): void {
  const { files } = call;
  const isRsync = call.name === 'rsync';
  // If rsync finds only one file to send, it puts that over a file at the destination.
  const ontoFile = isRsync && files.node(destination)?.type === 'file' && !destination.endsWith('/');
  const into =
    !ontoFile &&
    (files.isFolder(destination) ||
      destination.endsWith('/') ||
      sources.length > 1 ||
      options.has('R') ||
      (isRsync && files.node(sources[0]!, false)?.type === 'directory'));
  const known: [string, Node][] = [];
  for (const source of sources) {
    // For rsync, a final slash means the folder's contents.
    const path = source.replace(/^[^/]*:/, '');
    const name = isRsync && options.has('R') ? relativeName(path) : isRsync && /(?:^|\/)\.?$/.test(path) ? '' : lastName(path);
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
        files.perhaps(() => files.putOver(to, node.type === 'directory' ? { type: 'file' } : node, false));
    } else if (node) files.copyNode(node, to, { replaceLinks: true });
    else if (isRemote(source) || !files.isMissing(source)) receiveUnknown(call, to, options.has(...DELETING));
  }
  mirror(call, options, known, destination);
}

/** Whether the transfer changes its own sources as it goes. What comes of that depends on timing. */
function overlaps({ files }: Call, sources: string[], destination: string): boolean {
  const to = files.locate(destination).path;
  return sources.some((source) => {
    const from = files.locate(source, false).path;
    const lands = /(?:^|\/)\.?$/.test(source) ? to : childOf(to, lastName(source));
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
  const copiesAll = options.hasOnly(...COPYING_ALL, ...DELETING) && !overlaps(call, local, destination);
  if (isRemote(destination)) {
    for (const source of local) sendToNetwork(call.state, destination, files.secretIn(files.locate(source)));
    if (options.has(...DELETING)) call.emit({ kind: 'destroy-resource', detail: `every file at ${destination} that the source lacks` });
  } else if (copiesAll) copyHere(call, options, sources, destination, recursive);
  else files.perhaps(() => copyHere(call, options, sources, destination, recursive));
  // A folder cannot be sent onto a file, and then nothing is removed.
  const refused = (source: string): boolean => files.isFolder(source) && !source.endsWith('/') && isFile && !files.isLink(source);
  if (options.has('remove-source-files'))
    files.perhaps(() => local.filter((source) => !refused(source)).forEach((source) => files.remove(source, { recursive })));
  call.analysis.disturbed ||= local.length < sources.length || !copiesAll;
  return undefined;
}

export const SYNC: ProgramTable = {
  rsync: program(RSYNC_OPTIONS, (call, options) => transfer(call, options, options.has('a', 'r'))),
  scp: program('r i= P= o= F= J= c= l= S=', (call, options) => transfer(call, options, options.has('r'))),
};
