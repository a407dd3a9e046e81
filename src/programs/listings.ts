import { basename, dirname } from 'node:path/posix';
import { derivedHole, HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { childOf, withoutFinalSlash } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { textOf } from './filters.ts';
import { program, type ProgramTable } from './table.ts';

const MAX_SEQUENCE = 1000;

const ls = program('a|all A|almost-all d|directory 1 I|ignore=', (call, options) => {
  const { operands } = options;
  if (!call.isHeard) return undefined;
  const paths = (operands.length > 0 ? operands : ['.']).map((spelled) => ({
    spelled,
    absolute: call.state.absolute(spelled),
  }));
  if (
    !options.hasOnly('a', 'A', 'd', '1') ||
    !paths.every(({ absolute }) => isKnown(absolute)) ||
    call.state.machine
  )
    return call.print(HOLE.unknown);
  const disk = call.state.disk.fork();
  return call.print(
    new Stream(() => {
      // A link that leads nowhere is listed as itself.
      const present = paths
        .map(({ spelled, absolute }) => ({
          ...disk.resolve(absolute, !options.has('d') && disk.resolve(absolute).node !== undefined),
          spelled,
        }))
        .filter(({ node, unreachable }) => node && !unreachable);
      const folder = options.has('d')
        ? undefined
        : present.find(({ node }) => node!.type === 'directory');
      if (!folder) return textOf(present.map(({ spelled }) => spelled).toSorted());
      if (paths.length > 1) return HOLE.unknown;
      const names = disk
        .entries(folder.node!)
        .map(([name]) => name)
        .filter((name) => name[0] !== '.' || options.has('a', 'A'));
      for (const name of names) call.analysis.discovered.add(childOf(folder.path, name));
      return textOf([...(options.has('a') ? ['.', '..'] : []), ...names]);
    }),
  );
});

function printPaths(call: Call, paths: string[], change: (path: string) => string): void {
  if (call.isHeard) call.print(textOf(paths.map(change)));
}

export const LISTINGS: ProgramTable = {
  ls,
  dirname: program('', (call, { operands }) =>
    printPaths(call, operands, (path) =>
      isKnown(basename(path).replaceAll(HOLE.number, ''))
        ? withoutFinalSlash(dirname(path))
        : derivedHole(path),
    ),
  ),
  basename: program('s|suffix= a|multiple', (call, options) => {
    const several = options.has('a', 's');
    const suffix = several ? options.value('s') : options.operands[1];
    printPaths(call, several ? options.operands : options.operands.slice(0, 1), (path) =>
      basename(path) === suffix ? suffix : basename(path, suffix),
    );
  }),
  realpath: program('relative-to= relative-base=', (call, options) =>
    printPaths(call, options.operands, (path) =>
      options.has('relative-to', 'relative-base', 's')
        ? HOLE.unknown
        : call.files.locate(path).path,
    ),
  ),
  'readlink greadlink': program('f|e|m|canonicalize', (call, options) =>
    printPaths(call, options.operands, (path) => {
      if (options.has('f')) return call.files.locate(path).path;
      const node = call.files.node(path, false);
      return node?.type === 'link'
        ? call.state.disk.targetOf(node)
        : isKnown(path)
          ? ''
          : HOLE.unknown;
    }),
  ),
  seq(call) {
    const numbers = call.args.map((word) => (/^-?\d+$/.test(word) ? Number(word) : NaN));
    const [first = 1, step = 1] = numbers.slice(0, -1);
    const length = Math.floor((numbers.at(-1)! - first) / step) + 1;
    call.print(
      new Stream(() =>
        length <= MAX_SEQUENCE
          ? textOf(Array.from({ length }, (_, at) => String(first + at * step)))
          : `${HOLE.number}\n`,
      ),
    );
  },
  // Only a format that holds no blank or slash is safe to treat as one plain name.
  date: (call) =>
    call.print(
      /^\+%[^\s/]*$/.test(call.args.at(-1) ?? '') && !/%[Dxcn]/.test(call.args.at(-1)!)
        ? `${HOLE.number}\n`
        : HOLE.unknown,
    ),
  'uuidgen nproc': (call) => call.print(`${HOLE.number}\n`),
  whoami: (call) => call.print(`${call.state.environment.USER ?? HOLE.unknown}\n`),
  printenv: (call) =>
    call.print(
      call.args.length === 1
        ? `${call.state.exported(call.args[0]!) ?? HOLE.unset}\n`
        : HOLE.unknown,
    ),
  'sleep wait': () => undefined,
  // These change no files, so what is known about the disk still holds after them.
  'yes ps pgrep lsof du df stat file tree uname id hostname uptime cmp md5sum sha1sum sha256sum shasum expr bc tput clear umask ulimit jobs unalias':
    (call) => call.printUnknown(),
};
