import { relative } from 'node:path/posix';
import { fillHoles, HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { nodeGlob } from '../world/node-glob.ts';
import { childOf, parentOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { forAll, program, type ProgramTable } from './table.ts';
import { forEachTransfer, makeFolder } from './transfer.ts';

const TARGETING =
  't|target-directory= T|no-target-directory S|suffix= b backup=? f|force i|interactive u update=? v|verbose';

export function makeTemporary(call: Call, template: string, folder: boolean): string {
  // A name that nothing on the disk has, and the same one on every run.
  const path = template.replace(/X{3,}(?!.*XXX)|$/, `lookfirst${call.analysis.serial++}`);
  call.files.create(
    path,
    folder ? { type: 'directory' } : { type: 'file', content: Stream.EMPTY },
    true,
  );
  return path;
}

export const temporaryFolder = (call: Call): string => call.state.exported('TMPDIR') || '/tmp';

const link = program(`${TARGETING} s|symbolic r|relative n|h|no-dereference`, (call, options) => {
  const { files } = call;
  if (options.operands.length === 1 && !options.has('t')) options.operands.push('.');
  return forEachTransfer(
    call,
    options,
    (from, to) => {
      const old = files.node(to, false);
      if (from === '' || (old && (old.type === 'directory' || !options.has('f', 'i'))))
        return false;
      const { path } = files.locate(to, false);
      if (options.has('s')) {
        // Only some versions of ln refuse to replace a file with a link to itself.
        const target = options.has('r') ? relative(parentOf(path), files.locate(from).path) : from;
        const replace = (): boolean =>
          files.putOver(
            to,
            { type: 'link', target, doubtful: fillHoles(from, () => '') === '' },
            false,
          );
        return old && [false, true].some((follow) => files.locate(from, follow).path === path)
          ? (files.perhaps(replace), false)
          : replace();
      }
      const source = files.locate(from, false);
      if (source.node?.type === 'directory' || source.path === path || files.isMissing(from))
        return false;
      // Through its second name the file can be changed from anywhere.
      call.emit({ kind: 'permissions', path: source.path });
      // It cannot cross file systems.
      files.putOver(
        to,
        {
          ...source.node,
          type: source.node?.type ?? 'file',
          hardLinkTo: source.path,
          doubtful: true,
        },
        false,
      );
      return false;
    },
    !options.has('n'),
  );
});

const copy = program(
  `${TARGETING} n|no-clobber r|R|recursive a|archive L|dereference P|d|no-dereference s|symbolic-link l|link parents remove-destination preserve=? no-preserve=`,
  (call, options) => {
    const recursive = options.has('r', 'a');
    const { operands } = options;
    // On macOS, `cp -R folder/ there` copies what the folder holds.
    if (call.analysis.around.platform === 'darwin')
      operands
        .slice(0, -1)
        .forEach((path, at) => (operands[at] = path.endsWith('/') ? `${path}.` : path));
    const how = {
      recursive,
      follow: options.has('L') || !(recursive || options.has('P')),
      keepExisting: options.has('n'),
      replaceLinks: options.has('remove-destination', 'l'),
      hardLinks: options.has('l'),
    };
    return forEachTransfer(call, options, (from, to) =>
      options.has('s')
        ? call.files.putOver(to, { type: 'link', target: from }, false)
        : call.files.copy(from, to, how),
    );
  },
);

const permissions = program('R|recursive reference= from= h|no-dereference', (call, options) => {
  // A mode such as -x looks like an option.
  const modeIsOption =
    call.name === 'chmod' && call.args.some((word) => /^-[rwxXst]+(?:,|$)/.test(word));
  for (const path of options.operands.slice(options.has('reference') || modeIsOption ? 0 : 1))
    call.files.changePermissions(path, options.has('R'));
});

const tee = program('a|append', (call, options) => {
  const input = call.files.takeInput();
  // tee empties its files while the pipeline may still be reading them; sponge waits.
  const emptied =
    call.name === 'tee' ? options.operands.map((path) => call.files.locate(path).path) : [];
  const sources = input.sources.filter((origin) => !emptied.includes(origin));
  const written =
    input === Stream.EMPTY
      ? input
      : new Stream(() => input.text, { authored: input.authored, taint: input.taint, sources });
  for (const path of options.operands) call.files.write(path, written, options.has('a'));
  if (call.name === 'tee') call.print(input);
});

function dd(call: Call): void {
  const operand = (name: string): string | undefined =>
    call.args.findLast((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
  const input = operand('if');
  const refused =
    (input !== undefined && call.files.isMissing(input)) ||
    call.args.some((word) => isKnown(word) && /^[^-=][^=]*$/.test(word));
  if (refused && !operand('of')?.startsWith('/dev/')) return;
  const whole = call.args.every((word) => /^(?:if|of|bs|status)=/.test(word));
  const text = call.files.read(input ?? '-').through((read) => (whole ? read : HOLE.unknown));
  const output = operand('of') ?? call.args.find((word) => !isKnown(word[0] ?? ''));
  if (output === undefined) call.print(text);
  else
    call.files.write(
      output,
      output === input ? Stream.UNKNOWN : text,
      /append/.test(operand('oflag') ?? '') && /notrunc/.test(operand('conv') ?? ''),
    );
}

export const FILE_TOOLS: ProgramTable = {
  'rm grm srm': program('r|R|recursive d|dir f|force interactive=?', ({ files }, options) => {
    const fails = !options.has('f') && options.operands.some((path) => files.isMissing(path));
    const status = forAll(
      options.operands,
      (path) =>
        files.remove(path, { recursive: options.has('r'), emptyFolder: options.has('d') }) ||
        (options.has('f') && files.isMissing(path)),
    );
    return fails ? false : status;
  }),
  unlink: program('', ({ files }, { operands }) => forAll(operands, (path) => files.remove(path))),
  rmdir: program('p|parents', ({ files }, { operands }) =>
    forAll(
      operands,
      (path) =>
        files.node(path, false)?.type === 'directory' && files.remove(path, { emptyFolder: true }),
    ),
  ),
  'rimraf del-cli premove': program(
    'g|glob no-glob dry-run impl= tmp=',
    ({ files, state }, options) => {
      const matches = (path: string): string[] =>
        /[*?{[]/.test(path) && isKnown(state.absolute(path)) && !options.has('no-glob')
          ? nodeGlob(state.disk, state.cwd, [path])
          : [path];
      if (!options.has('dry-run'))
        for (const path of options.operands.flatMap(matches))
          files.remove(path, { recursive: true });
    },
  ),
  'shred gshred': program(
    'n|iterations= s|size= u remove=? random-source=',
    ({ files }, options) => {
      for (const path of options.operands) {
        if (
          files.isMissing(path) ||
          files.isFolder(path) ||
          (files.isLink(path) && !files.node(path))
        )
          continue;
        files.write(path, Stream.UNKNOWN);
        if (options.has('u', 'remove')) files.remove(path);
      }
    },
  ),
  'mv gmv': program(`${TARGETING} n|no-clobber`, (call, options) =>
    forEachTransfer(call, options, (from, to) => call.files.move(from, to)),
  ),
  'cp gcp': copy,
  ditto: program('', (call, options) =>
    forEachTransfer(call, options, (from, to) =>
      call.files.copy(from, call.files.isFolder(from) ? options.operands.at(-1)! : to, {
        recursive: true,
      }),
    ),
  ),
  'install ginstall': program(
    `${TARGETING} d|directory D m|mode= o|owner= g|group=`,
    (call, options) => {
      if (options.has('d')) return forAll(options.operands, (path) => makeFolder(call, path, true));
      if (options.has('D') && options.has('t')) makeFolder(call, options.value('t')!, true);
      return forEachTransfer(call, options, (from, to) =>
        call.files.copy(from, to, { replaceLinks: true }),
      );
    },
  ),
  'ln gln link': link,
  'mkdir mkdirp': program('p|parents m|mode=', (call, options) =>
    forAll(options.operands, (path) =>
      makeFolder(call, path, options.has('p') || call.name === 'mkdirp'),
    ),
  ),
  touch: program('c|no-create d|date= r|reference= t=', ({ files }, options) =>
    forAll(
      options.operands,
      (path) =>
        (!options.has('c') && files.create(path, { type: 'file', content: Stream.EMPTY })) ||
        files.node(path) !== undefined,
    ),
  ),
  mkfifo: program('m|mode=', ({ files }, { operands }) =>
    forAll(operands, (path) => files.create(path, { type: 'other' })),
  ),
  mktemp: program('d|directory u|dry-run p= tmpdir=? t suffix= q|quiet', (call, options) => {
    const [template] = options.operands;
    const folder = options.value('p') || options.value('tmpdir') || temporaryFolder(call);
    const inFolder = template === undefined || options.has('p', 'tmpdir', 't');
    const path = makeTemporary(
      call,
      (inFolder ? childOf(folder, template ?? 'tmp.XXXXXX') : template) +
        (options.value('suffix') ?? ''),
      options.has('d'),
    );
    if (options.has('u')) call.state.disk.put(call.files.locate(path).path, null);
    call.print(`${path}\n`);
    return true;
  }),
  'tee sponge': tee,
  'truncate gtruncate': program('s|size= r|reference= c|no-create', ({ files }, options) => {
    const size = options.value('s') ?? '';
    for (const path of options.operands)
      if (!options.has('c') || files.node(path) || !isKnown(path))
        files.write(path, size === '0' ? Stream.EMPTY : Stream.UNKNOWN, /^[+>%]/.test(size));
  }),
  'chmod chown chgrp chattr chflags': permissions,
  setfacl: program('R|recursive m|modify= x|remove= set=', ({ files }, options) =>
    options.operands.forEach((path) => files.changePermissions(path, options.has('R'))),
  ),
  'dd gdd dcfldd': dd,
};
