import { derivedHole } from '../holes.ts';
import { Stream } from '../world/stream.ts';
import { parseOptions } from './options.ts';
import { applyPatch } from './patch.ts';
import { fromRows, program, type ProgramTable } from './table.ts';

/** Programs of which we know only that an option names a file to write. */
const WRITERS: Record<string, { option: string; singleDash?: boolean; only?: RegExp }> = {
  'pandoc gpg': { option: 'o|output' },
  'pg_dump pg_dumpall': { option: 'f|file' },
  mysqldump: { option: 'r|result-file' },
  // Replacing last time's binary is a compiler's job; replacing a source file is a slip.
  'cc gcc g++ c++ clang clang++ rustc': {
    option: 'o',
    singleDash: true,
    only: /\.(?:[ch](?:c|pp|xx)?|rs|go|py|[jt]s|md)$/,
  },
};

export const WRITING: ProgramTable = {
  ...fromRows(WRITERS, (call, { option, singleDash, only }) => {
    const paths = parseOptions(call.args, `${option}=`, { singleDash }).values(option);
    for (const path of paths)
      if (path !== '-' && only?.test(path) !== false) call.files.write(path, Stream.UNKNOWN);
    return call.runsUnseen();
  }),
  openssl: program(
    'in= out= keyout= pubout noout',
    (call, options) => {
      const showsInput =
        /^(?:rsa|ec|pkey|base64|enc)$/.test(options.operands[0] ?? '') &&
        !options.has('pubout', 'noout');
      const output = showsInput
        ? call.files.read(options.value('in') ?? '-').through(derivedHole)
        : Stream.UNKNOWN;
      for (const path of [...options.values('out'), ...options.values('keyout')])
        call.files.write(path, output);
      if (!options.has('out')) call.print(output);
    },
    { singleDash: true },
  ),
  'ssh-keygen': program('f= t= b= C= N= P= m= R= F= y l', (call, options) => {
    if (options.has('f') && !options.has('y', 'l', 'R', 'F', 'e', 'p', 'Y', 'L'))
      call.files.write(options.value('f')!, Stream.UNKNOWN);
    return call.runsUnseen();
  }),
  'ed ex vi vim nvim nano dos2unix unix2dos': program('c= s u= S=', ({ files }, { operands }) => {
    for (const path of operands) if (path[0] !== '+' && files.node(path)) files.edit(path);
  }),
  patch: program('i|input= p|strip= d|directory= o|output= dry-run|check|C', (call, options) => {
    const [target, file = options.value('i') ?? '-'] = options.operands;
    if (options.has('dry-run')) return;
    const stripped = (path: string): string =>
      path
        .split('/')
        .slice(Number(options.value('p') ?? 0))
        .join('/');
    const named =
      target === undefined
        ? (call.files.read(file).text.match(/(?<=^\+\+\+ )[^\t\r\n]+/gm) ?? []).map(stripped)
        : [target];
    for (const path of named)
      if (!path.endsWith('dev/null'))
        call.files.edit(
          options.has('d') && path[0] !== '/' ? `${options.value('d')}/${path}` : path,
        );
    call.analysis.disturbed = true;
  }),
  crontab: program('u= l e r', (call, { operands: [file] }) => {
    // A table that is spelled out whole has not kept the old jobs.
    if (file !== undefined && call.files.read(file).authored)
      call.destroys('every scheduled job that the new table lacks');
    call.printUnknown();
  }),
  'apply_patch applypatch': (call) =>
    void applyPatch(call.files, call.args[0] ?? call.files.takeInput().text),
};
