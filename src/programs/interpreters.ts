import { derivedHole } from '../holes.ts';
import { findLiteralCalls } from '../languages/literal-calls.ts';
import { PYTHON_EXECUTABLE } from '../languages/python-library.ts';
import { runProgram } from '../languages/run-program.ts';
import type { Language } from '../languages/runtime.ts';
import type { Script } from '../shell/analysis.ts';
import { Call } from '../shell/call.ts';
import { isInstalled } from '../shell/executables.ts';
import { isOutputFolder, isToolFolder } from '../world/file-kinds.ts';
import { nameOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { readAll } from './filters.ts';
import { parseOptions, type Options } from './options.ts';
import { reportResources, resourceRows } from './resources.ts';
import { program, type ProgramTable } from './table.ts';

const BUNDLE_BYTES = 100_000;

/** A large file in a build folder is a compiler's output, and no more readable than a binary. */
const isBundle = (call: Call, path: string): boolean =>
  path.split('/').some((name) => isOutputFolder(name, false) || isToolFolder(name)) &&
  (call.analysis.around.facts.stat(path)?.size ?? 0) > BUNDLE_BYTES;

/** The program that an interpreter is given: inline, on its input, or as the first operand. */
function scriptOf(
  call: Call,
  inline: string[],
  operands: string[],
): { script?: Script; args: string[] } {
  if (inline.length > 0)
    return { script: { name: `${call.name} code`, source: inline.join('\n') }, args: operands };
  const [file = '-', ...args] = operands;
  if (file === '-')
    return {
      script: call.state.input === Stream.TERMINAL ? undefined : call.readScript('-'),
      args,
    };
  const name = nameOf(file);
  // Some tools are started through their interpreter, as in `python manage.py flush`.
  const rows = resourceRows(name);
  if (rows) reportResources(new Call(call.state, name, args), rows);
  const { path, node } = call.files.locate(file);
  if (call.analysis.around.isGuardProgram(node?.origin ?? path)) call.exec(['lookfirst', ...args]);
  else if (!rows && (node?.content || !(isInstalled(path, call.state) || isBundle(call, path))))
    return { script: call.readScript(file), args };
  else if (path.includes('/node_modules/') && file.includes('/.bin/')) call.exec([name, ...args]);
  return { args };
}

function python(call: Call): undefined {
  // Options end at -c and at -m.
  const end = call.args.findIndex((word) => /^-[a-zA-Z]*[cm]$|^-[cm]/.test(word));
  const own =
    end >= 0 &&
    parseOptions(call.args.slice(0, end), 'W= X=', { inOrder: true }).operands.length === 0
      ? end + (/^-[cm]./.test(call.args[end]!) ? 1 : 2)
      : call.args.length;
  const options = parseOptions(call.args.slice(0, own), 'c= m= W= X= V|version h|help', {
    inOrder: true,
  });
  const operands = [...options.operands, ...call.args.slice(own)];
  if (options.value('m') === 'django') call.exec(['django-admin', ...operands]);
  const { script, args } = options.has('m', 'V', 'h')
    ? { script: undefined, args: [] }
    : scriptOf(call, options.values('c'), operands);
  const first = script?.file === undefined ? '-c' : script.name;
  const printed = script ? runProgram(call, 'python', script, [first, ...args]) : [];
  // Output is not followed, except that a one-liner may name its interpreter for a later step to
  // run.
  if (options.has('c') && printed.join() === PYTHON_EXECUTABLE) {
    call.capture(() => call.runsUnseen());
    call.print(`${PYTHON_EXECUTABLE}\n`);
    return undefined;
  }
  return call.runsUnseen();
}

function dialectOf({ name }: Call, { file = '' }: Script): Language {
  if (file.endsWith('.tsx')) return 'tsx';
  if (/\.[cm]?jsx?$/.test(file)) return 'javascript';
  return /\.[cm]?ts$/.test(file) || !name.startsWith('node') ? 'typescript' : 'javascript';
}

function javascript(call: Call, options: Options): undefined {
  const [first, ...rest] = options.operands;
  const verb =
    /^(?:deno|tsx)$/.test(call.name) && /^(?:run|eval|watch)$/.test(first ?? '')
      ? first
      : undefined;
  const operands = verb ? parseOptions(rest, '', { inOrder: true }).operands : options.operands;
  const inline = [
    ...options.values('e'),
    ...(verb === 'eval' || (options.has('p') && !options.has('e')) ? operands.splice(0, 1) : []),
  ];
  if (options.has('run')) call.exec(['npm', 'run', options.value('run')!, '--', ...operands]);
  const { script, args } = options.has('c', 'v', 'h', 'run')
    ? { script: undefined, args: [] }
    : scriptOf(call, inline, operands);
  if (script)
    runProgram(call, dialectOf(call, script), script, [
      ...(inline.length > 0 ? [] : [script.name]),
      ...args,
    ]);
  return call.runsUnseen();
}

const scripting = (description: string): ProgramTable[string] =>
  program(
    description,
    (call, options) => {
      const { script, args } = options.has('c', 'v')
        ? { script: undefined, args: [] }
        : scriptOf(call, options.values('code'), options.operands);
      if (script) findLiteralCalls(call, script);
      if (options.has('i')) for (const path of args) call.files.edit(path);
      else if (options.has('n', 'p')) call.print(readAll(call, args).through(derivedHole));
      return call.runsUnseen();
    },
    { inOrder: true },
  );

const awk = program(
  'F= v= f|file= i|include=',
  (call, options) => {
    const { script, args } = options.has('f')
      ? scriptOf(call, [], [options.value('f')!, ...options.operands])
      : scriptOf(call, options.operands.slice(0, 1), options.operands.slice(1));
    const paths = args.filter((word) => !/^\w+=/.test(word));
    if (script) findLiteralCalls(call, script);
    if (options.value('i') === 'inplace') for (const path of paths) call.files.edit(path);
    else call.print(readAll(call, paths).through(derivedHole));
  },
  { inOrder: true },
);

export const INTERPRETERS: ProgramTable = {
  'python pypy': python,
  'node nodejs tsx ts-node deno zx jiti vite-node': program(
    'e|eval= p|print r|require= import= loader= input-type= env-file= C|conditions= c|check v|version h|help run= P|project= tsconfig=',
    javascript,
    { inOrder: true },
  ),
  perl: scripting('e|E|code= i=? I= M= m= F=? n p c v'),
  ruby: scripting('e|code= i=? I= r= C= F=? n p c v|version'),
  php: scripting('r|code= d= l|c v|version'),
  'awk gawk mawk nawk': awk,
};
