import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { childOf, withoutFinalSlash } from '../world/paths.ts';
import { Stream, strongerTaint } from '../world/stream.ts';
import { makeFolder } from './transfer.ts';
import { linesOf, readAll } from './filters.ts';
import { parseOptions } from './options.ts';
import { program, type ProgramTable } from './table.ts';

const MAX_ARCHIVE_BYTES = 64 * 2 ** 20;

const inFolder = (folder: string | undefined, path: string): string =>
  folder === undefined || path.startsWith('/') ? path : childOf(folder, path);

/**
 * An archive is a file that carries copies of its members, so packing work `whole` counts as
 * keeping it.
 */
function pack(
  call: Call,
  archive: string,
  members: string[],
  how: { whole: boolean; updates: boolean; base?: string },
): void {
  const { files, state } = call;
  // tar packs a link as a link, even with a slash after its name.
  const places = members.map((member) =>
    files.locate(inFolder(how.base, withoutFinalSlash(member)), false),
  );
  for (const place of places) if (files.secretIn(place) === HOLE.credential) files.read(place.path);
  const content = new Stream(HOLE.unknown, {
    taint: places.map((place) => files.secretIn(place)).reduce(strongerTaint, undefined),
  });
  if (archive === '-') return call.print(content);
  files.write(archive, content, how.updates);
  const { path, node } = files.locate(archive);
  const children = new Map(
    places.flatMap((place, at) => (place.node ? [[`member${at}`, place.node] as const] : [])),
  );
  if (node?.type === 'file' && how.whole && !how.updates)
    state.disk.place(path, { ...node, children, members });
  return undefined;
}

function unpack(
  call: Call,
  archive: string,
  folder: string,
  how: { format: 'tar' | 'zip'; only: string[]; keep: boolean; strip: number },
): void {
  const { files, analysis, state } = call;
  const node = files.node(archive);
  const destination = (name: string): string =>
    childOf(folder, name.split('/').filter(Boolean).slice(how.strip).join('/'));
  if (files.isMissing(folder) && !folder.startsWith('/')) return;
  // Whatever it holds, it writes into the folder.
  call.emit({
    kind: 'edit',
    path: childOf(files.locate(folder).path, HOLE.unknown),
    certainty: isKnown(state.absolute(folder)) ? undefined : 'unknown',
  });
  if (node?.members && how.strip === 0 && how.only.length === 0) {
    node.members.forEach((name, at) =>
      files.copyNode(node.children?.get(`member${at}`) ?? { type: 'file' }, destination(name), {
        keepExisting: how.keep,
        replaceLinks: true,
      }),
    );
    return;
  }
  analysis.disturbed = true;
  const folderNode = files.node(folder);
  if (how.keep || !folderNode || state.disk.entries(folderNode).length === 0) return;
  const { facts } = analysis.around;
  const real = node?.type === 'file' && !node.content ? node.origin : undefined;
  const listed =
    real !== undefined && (facts.stat(real)?.size ?? 0) <= MAX_ARCHIVE_BYTES
      ? facts.world.listArchive?.(real, how.format)
      : undefined;
  const wanted = (name: string): boolean =>
    how.only.length === 0 ||
    how.only.some((member) => name.startsWith(member) || member.includes('*'));
  for (const name of listed?.filter(wanted) ?? how.only)
    if (files.node(destination(name), false)?.type === 'file')
      files.putOver(destination(name), { type: 'file' }, false);
}

const TAR_OPTIONS = `c|create x|extract|get r|u|append|update t|list f|file= C|directory= T|files-from= X|exclude-from= exclude= remove-files k|keep-old-files|skip-old-files
  h|dereference O|to-stdout strip-components= to-command= I|use-compress-program= checkpoint checkpoint-action= delete transform= owner= group= mode= mtime= b=`;

/**
 * Options that hold no file back. Following links is not one: it may lead tar round in a loop until
 * it dies.
 */
const PACKING_ALL =
  `c f C T I z j J a v p P b gzip bzip2 xz zstd auto-compress verbose preserve-permissions owner group mode mtime numeric-owner sort format
  remove-files`.split(/\s+/);

function tar(call: Call): void {
  const [first = '', ...rest] = call.args;
  // In the old style, `tar xfC a.tar dir`, the letters come first and their values follow in order.
  const args = first.startsWith('-')
    ? call.args
    : [
        ...[...first].flatMap((letter) =>
          'fCTXIb'.includes(letter) ? [`-${letter}`, rest.shift() ?? ''] : [`-${letter}`],
        ),
        ...rest,
      ];
  const options = parseOptions(args, TAR_OPTIONS);
  const [archive = '-', base] = [options.value('f'), options.value('C')];
  const actions = options
    .values('checkpoint-action')
    .flatMap((action) => action.match(/(?<=^exec=).*/s) ?? []);
  for (const text of [...options.values('to-command'), ...options.values('I'), ...actions])
    call.shell(text, { input: Stream.UNKNOWN });
  if (options.has('c', 'r')) {
    const members = [
      ...options.operands,
      ...options.values('T').flatMap((list) => linesOf(call.files.read(list).text)),
    ];
    const whole = options.hasOnly(...PACKING_ALL) && options.values('C').length < 2;
    pack(call, archive, members, { whole, updates: options.has('r'), base });
    if (options.has('remove-files'))
      for (const member of members) call.files.remove(inFolder(base, member), { recursive: true });
  } else if (options.has('x') && !options.has('O', 'to-command')) {
    unpack(call, archive, base ?? '.', {
      format: 'tar',
      only: options.operands,
      keep: options.has('k'),
      strip: Number(options.value('strip-components') ?? 0),
    });
  } else if (options.has('delete')) call.files.edit(archive);
  else call.printUnknown();
}

const compressor = (suffix: string): ProgramTable[string] =>
  program(
    'd|decompress|uncompress c|stdout|to-stdout k|keep f|force t|test l|list S|suffix= o= T= rm v|verbose q|quiet n|no-name best fast 1|2|3|4|5|6|7|8|9|0',
    (call, options) => {
      const { files, name } = call;
      if (options.has('t', 'l')) return call.printUnknown();
      if (options.has('c') || options.operands.length === 0)
        return call.printUnknown(readAll(call, options.operands));
      for (const path of options.operands) {
        const result =
          options.value('o') ??
          (options.has('d') || name.includes('un') ? path.replace(/\.\w+$/, '') : path + suffix);
        const node = files.node(path, false);
        const needsForce = files.node(result, false) ?? node?.hardLinkTo ?? node?.type === 'link';
        if (files.isFolder(path) || (needsForce && !options.has('f'))) continue;
        if (options.has('k') || (name === 'zstd' && !options.has('rm')))
          files.copy(path, result, {});
        // Through a link it packs what the link leads to, if that is a file.
        else if (node?.type === 'link')
          files.perhaps(
            () => files.copy(path, result, { replaceLinks: true }) && files.remove(path),
          );
        // It leaves a file that has a second name.
        else if (!options.allKnown || files.mayBeLinked(node))
          files.perhaps(() => files.move(path, result));
        else files.move(path, result);
      }
      return undefined;
    },
  );

export const ARCHIVES: ProgramTable = {
  'tar gtar bsdtar': tar,
  'gzip gunzip pigz': compressor('.gz'),
  'bzip2 bunzip2': compressor('.bz2'),
  'xz unxz': compressor('.xz'),
  zstd: compressor('.zst'),
  zip: program('r|recurse-paths m|move x|exclude= i|include= d|delete P=', (call, options) => {
    const [name, ...members] = options.operands;
    if (name === undefined) return;
    const archive = name === '-' || /\.\w+$/.test(name) ? name : `${name}.zip`;
    const whole =
      options.hasOnly(...'rmqvyXTP0123456789', 'quiet', 'symlinks') &&
      (options.has('r') || !members.some((path) => call.files.isFolder(path)));
    pack(call, archive, members, { whole, updates: call.files.node(archive) !== undefined });
    if (options.has('m'))
      for (const member of members) call.files.remove(member, { recursive: options.has('r') });
  }),
  unzip: program('d= x= P= o n l t p v Z', (call, options) => {
    const [archive, ...only] = options.operands;
    if (options.has('l', 't', 'p', 'v', 'Z', 'c') || archive === undefined)
      return call.printUnknown();
    if (options.has('d')) makeFolder(call, options.value('d')!, true);
    return unpack(call, archive, options.value('d') ?? '.', {
      format: 'zip',
      only,
      keep: !options.has('o'),
      strip: 0,
    });
  }),
};
