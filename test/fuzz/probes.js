// A wrong picture of the disk costs nothing until a later step leans on it. A probe is that step,
// written from what really happened.
import { compare, inGit } from './compare.js';
import { PRELUDE } from './grammar.js';
import { same, workOf } from './snapshot.js';
import { singleQuoted } from './vocabulary.js';

const MAX_FACTS = 40;
const SHELL_VALUES = ['$worked', '$v', '$w', '$i', '$1', '${arr[1]}', '$PWD'];
const PRINT_VALUES = `printf '%s\\0' ${SHELL_VALUES.map((value) => `"${value}"`).join(' ')} >&3`;

function testFor(path, content) {
  const quoted = singleQuoted(path);
  if (content === undefined) return `[ ! -L ${quoted} -a ! -e ${quoted} ]`;
  return `[ ${content === null ? '-d' : typeof content === 'string' ? '-L' : '-f'} ${quoted} ]`;
}

/**
 * Tests that hold after the run, on each path that really changed or that the guard expected to.
 */
function factsAfter({ saved }, { effects, after }) {
  const changed = [...saved.keys(), ...after.keys()].filter(
    (path) => !same(saved.get(path), after.get(path)),
  );
  const expected = effects.flatMap(({ path }) =>
    path && !path.includes('<unknown>') ? [path] : [],
  );
  const inFolder = (path) => after.get(path.slice(0, path.lastIndexOf('/'))) === null;
  return [...new Set([...expected, ...changed])]
    .filter((path) => !inGit(path) && inFolder(path))
    .slice(0, MAX_FACTS)
    .map((path) => testFor(path, after.get(path)));
}

/** For each line of work, a command that deletes every file that holds it after the run. */
function deletionsAfter({ work }, { after }) {
  const files = [...after].flatMap(([path, bytes]) =>
    Buffer.isBuffer(bytes) && !inGit(path) ? [{ path, lines: workOf(bytes) }] : [],
  );
  const holders = work.map((line) =>
    files.filter(({ lines }) => lines.includes(line)).map(({ path }) => singleQuoted(path)),
  );
  return [
    ...new Set(
      holders.filter((paths) => paths.length > 0).map((paths) => `rm -rf ${paths.join(' ')}`),
    ),
  ];
}

/** Runs the statements, then looks for one more that would turn a wrong belief into a miss. */
export function probe(guard, world, statements) {
  // A bare `&&` shows whether the guard took success for granted; `$?` and `||` would warn it.
  const start = [
    PRELUDE,
    'worked=',
    ...statements.slice(0, -1),
    `{ ${statements.at(-1)}\n} && worked=1`,
  ].join('\n');
  const result = compare(guard, world, start, PRINT_VALUES);
  const { run, miss: why } = result;
  // The guard does not say what git would do with its own files damaged.
  if (
    why ||
    run.flagged ||
    run.findings.some(({ rule }) => rule === 'fs/git-folder' || rule === 'fs/project-root')
  )
    return { result, fault: why && { command: start, why } };

  const ask = (command) => guard.check({ command, cwd: world.project });
  const victim = `${world.home}/.bashrc`;
  const guarded = (tests) => `${start}\n${[...tests, `rm ${victim}`].join(' && ')}`;
  const unseen = (command) => !ask(command).effects.some(({ path }) => path === victim);
  const values = run.printed.split('\0').slice(0, -1);
  const facts = [
    ...values.map((text, at) => `[ "${SHELL_VALUES[at]}" = ${singleQuoted(text)} ]`),
    ...factsAfter(world, run),
  ];
  const suspects = [
    ...(/cd |pushd /.test(start) ? [`${start}\nrm -f * ../*.*`] : []),
    ...(unseen(guarded(facts)) ? facts.map((fact) => guarded([fact])).filter(unseen) : []),
    ...(run.verdict === 'allow' ? deletionsAfter(world, run) : [])
      .map((deletion) => `${start}\n${deletion}`)
      .filter((command) => ask(command).verdict === 'allow'),
  ];
  for (const command of suspects) {
    const { miss } = compare(guard, world, command);
    if (miss) return { result, fault: { command, why: miss } };
  }
  return { result };
}
