import { isKnown } from '../holes.ts';
import { remembered } from '../remembered.ts';
import type { Call } from '../shell/call.ts';
import type { Node } from '../world/disk.ts';
import { childOf, withoutFinalSlash } from '../world/paths.ts';
import { Pattern } from '../world/pattern.ts';
import type { Options } from './options.ts';
import { lastName } from './transfer.ts';

/**
 * What is sent, with its name in the destination. A folder that sends only what it holds has no
 * name.
 */
export type Source = [name: string, node: Node];

export const DELETING = [
  'delete',
  'del',
  'delete-before',
  'delete-during',
  'delete-delay',
  'delete-after',
  'delete-excluded',
];

/**
 * Whether rsync skips a path. An include rule may bring anything back, so then nothing counts as
 * excluded.
 */
function exclusions(call: Call, options: Options): (relative: string) => boolean {
  const listed = options
    .values('exclude-from')
    .flatMap((file) => call.files.read(file).text.split(/\r?\n/));
  const rules = options.has('include', 'include-from')
    ? []
    : [...options.values('exclude'), ...listed].filter((rule) => rule && isKnown(rule));
  const patterns = rules.map((rule) => ({
    anchored: rule.startsWith('/'),
    pattern: new Pattern(rule.replace(/^\/|\/$/g, ''), call.analysis.budget),
  }));
  return (relative) =>
    relative !== '' &&
    patterns.some(
      ({ anchored, pattern }) =>
        pattern.matches(relative) || (!anchored && pattern.matches(lastName(relative))),
    );
}

function syncInto(call: Call, options: Options, sources: Source[], destination: string): void {
  const { files, state } = call;
  const excluded = exclusions(call, options);
  const keepExisting = options.has('ignore-existing', 'b', 'backup-dir');
  const deletes = options.has(...DELETING) && !options.has('b', 'backup-dir');
  const filtered = options.has('exclude', 'exclude-from');

  /** Brings entries into a folder. Several sources may bring the same name. */
  const syncAll = (folder: string, entries: Source[]): void => {
    const incoming = new Map<string, Node[]>();
    for (const [name, node] of entries)
      remembered(incoming, folder ? `${folder}/${name}` : name, () => []).push(node);
    for (const [relative, nodes] of incoming) if (!excluded(relative)) sync(relative, nodes);
  };
  const sync = (relative: string, nodes: Node[]): void => {
    const path = childOf(destination, relative);
    const old = files.node(path, relative === '');
    const node = nodes[0]!;
    if (
      old &&
      (old.type === 'directory') !== (node.type === 'directory') &&
      (deletes || old.type !== 'directory')
    )
      files.remove(path, { recursive: true });
    if (node.type !== 'directory' || (!old && !filtered && nodes.length === 1))
      return void files.copyNode(node, path, { replaceLinks: true, keepExisting });
    if (old?.type !== 'directory') files.putOver(path, { type: 'directory' }, true);
    const entries = nodes.flatMap((folder) => state.disk.entries(folder));
    const arriving = new Set(entries.map(([name]) => name));
    // rsync deletes in a folder before it copies into it.
    for (const [name] of deletes && old?.type === 'directory' ? state.disk.entries(old) : []) {
      if (
        excluded(relative ? `${relative}/${name}` : name)
          ? options.has('delete-excluded')
          : !arriving.has(name)
      )
        files.remove(childOf(path, name), { recursive: true, swept: true });
    }
    syncAll(relative, entries);
    return undefined;
  };
  state.disk.freeze();
  syncAll('', sources);
}

/** Brings sources into a folder as rsync does, making the folder if need be. */
export function mirror(call: Call, options: Options, sources: Source[], destination: string): void {
  const { files, state } = call;
  // Whether rsync replaces a link that leads nowhere depends on what it copies.
  if (sources.length > 0 && !files.node(destination) && files.isLink(destination))
    return files.perhaps(
      () =>
        files.remove(withoutFinalSlash(destination)) && mirror(call, options, sources, destination),
    );
  if (call.name !== 'rsync' || files.node(destination, false))
    return syncInto(call, options, sources, destination);

  // rsync makes the last folder of the destination, and may do so even with nothing to send.
  const makeFolder = (): boolean =>
    files.create(withoutFinalSlash(destination), { type: 'directory' });
  const named = sources.map(([name]) => name).filter(Boolean);
  if (named.length > 0) makeFolder();
  else if (sources.length === 0) files.perhaps(makeFolder);
  syncInto(call, options, sources, destination);
  // A folder that is the only thing sent becomes the new destination itself.
  const only =
    sources.length === 1 && named.length === 1
      ? files.locate(childOf(destination, named[0]!))
      : undefined;
  if (
    only?.node?.type === 'directory' &&
    state.disk.entries(only.node).every(([, entry]) => entry.doubtful)
  )
    state.disk.put(only.path, { ...only.node, doubtful: true });
  return undefined;
}
