import { basename, dirname, extname, normalize, resolve } from 'node:path/posix';
import { derivedHole, HOLE, isKnown, mapKnown } from '../holes.ts';
import { makeTemporary, temporaryFolder } from '../programs/file-tools.ts';
import { byName } from '../programs/table.ts';
import { glob } from '../world/glob.ts';
import { childOf } from '../world/paths.ts';
import { escapePattern } from '../world/pattern.ts';
import { COMMON, decoded, firstArgument, itself, onText } from './common-library.ts';
import type { Api, Arguments, Library } from './interpreter.ts';
import type { Runtime } from './runtime.ts';
import { joinRestarting, path, textOf, truthOf, type Value } from './values.ts';

export const PYTHON_EXECUTABLE = 'python3';
const MAX_WALKED_FOLDERS = 200;

/** The path that a function or a method of Path acts on, then the other arguments. */
const operands = ({ self, args, named }: Arguments): Value[] => [
  ...(self === undefined ? [] : [self]),
  ...args,
  ...['path', 'file', 'src', 'dst', 'target'].flatMap((name) =>
    named.has(name) ? [named.get(name)] : [],
  ),
];

/** Gives a Path to a method of Path, and a string to a function. */
const reshape =
  (change: (text: string, runtime: Runtime) => string): Api =>
  (runtime, given) => {
    const text = mapKnown(textOf(operands(given)[0]), (known) => change(known, runtime));
    return given.self === undefined ? text : path(text);
  };

const tool =
  (...command: string[]): Api =>
  (runtime, given) =>
    runtime.tool(
      command,
      ...operands(given).slice(
        0,
        command[0] === 'mkdir' || command[0] === 'touch' || command[0] === 'truncate' ? 1 : 2,
      ),
    );
const isType =
  (type?: string): Api =>
  (runtime, given) =>
    runtime.is(operands(given)[0], type);
const homeOf = (runtime: Runtime): string =>
  runtime.call.state.exported('HOME') ?? runtime.call.analysis.around.home;

function matches(
  runtime: Runtime,
  pattern: string,
  how: { deep: boolean; hidden: boolean },
): string[] | undefined {
  const { disk, cwd } = runtime.call.state;
  return isKnown(cwd + pattern)
    ? runtime.found(
        glob(disk, cwd, pattern.replaceAll('(', '\\('), {
          globstar: how.deep,
          dotglob: how.hidden,
        }),
      )
    : undefined;
}

const pathGlob =
  (prefix: string): Api =>
  (runtime, { self, args }) =>
    matches(runtime, childOf(escapePattern(textOf(self)), prefix + textOf(args[0])), {
      deep: true,
      hidden: true,
    })?.map(path);

const walk: Api = (runtime, given) => {
  const rounds: Value[] = [];
  const pending = [textOf(operands(given)[0])];
  for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
    const entries = runtime.list(folder);
    if (!entries || rounds.length >= MAX_WALKED_FOLDERS) return [...rounds, undefined];
    const names = (isFolder: boolean): string[] =>
      entries.filter((entry) => entry.isFolder === isFolder).map((entry) => entry.name);
    rounds.push([folder, names(true), names(false)]);
    // Programs usually prune these, in a way that we do not follow.
    pending.push(
      ...names(true)
        .filter((name) => name !== '.git' && name !== 'node_modules')
        .map((name) => childOf(folder, name)),
    );
  }
  return rounds;
};

const spawn =
  (shell?: boolean): Api =>
  (runtime, { args, named }) =>
    runtime.spawn(args[0] ?? named.get('args'), {
      shell: shell ?? truthOf(named.get('shell')),
      cwd: named.has('cwd') ? textOf(named.get('cwd')) : undefined,
      input: named.get('input'),
    });

const FUNCTIONS: Record<string, Api> = {
  'os.remove os.unlink os.rmdir os.removedirs path.unlink path.rmdir': (runtime, given) =>
    runtime.remove(operands(given)[0]),
  'shutil.rmtree distutils.dir_util.remove_tree': (runtime, given) =>
    runtime.remove(operands(given)[0], true),
  'shutil.move': tool('mv'),
  'os.rename os.replace os.renames path.rename path.replace': tool('mv', '-T'),
  'shutil.copy shutil.copy2 shutil.copyfile': tool('cp'),
  'shutil.copytree': tool('cp', '-RT'),
  'os.symlink': tool('ln', '-s'),
  'os.mkdir os.makedirs path.mkdir': tool('mkdir', '-p'),
  'path.touch': tool('touch'),
  'os.truncate': tool('truncate', '-s', '0'),
  'os.chmod os.chown path.chmod': (runtime, given) =>
    runtime.tool(['chmod', 'mode'], operands(given)[0]),
  'open io.open codecs.open path.open gzip.open': (runtime, given) => {
    const [file, mode = given.named.get('mode') ?? 'r'] = operands(given);
    return runtime.open(file, textOf(mode));
  },
  'path.write_text path.write_bytes': (runtime, { self, args }) => runtime.write(self, args[0]),
  'path.read_text path.read_bytes': (runtime, { self }) => runtime.read(self),
  'os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell':
    spawn(true),
  'subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen pty.spawn':
    spawn(),
  'os.execv os.execvp os.execve os.execvpe': (runtime, { args: [program, argv] }, interpreter) =>
    runtime.spawn([program, ...interpreter.items(argv).slice(1)], {}),
  'os.execl os.execlp': (runtime, { args: [program, , ...rest] }) =>
    runtime.spawn([program, ...rest], {}),
  'asyncio.create_subprocess_exec': (runtime, { args }) => runtime.spawn(args, {}),
  'os.chdir': (runtime, { args }) => runtime.changeFolder(args[0]),

  'pathlib.Path pathlib.PurePath pathlib.PosixPath': (_, { args }) =>
    path(joinRestarting(args) || '.'),
  'path.joinpath': (_, given) => path(joinRestarting(operands(given))),
  'os.path.join': (_, { args }) => joinRestarting(args),
  'pathlib.Path.home': (runtime) => path(homeOf(runtime)),
  'pathlib.Path.cwd': (runtime) => path(runtime.call.state.cwd),
  'os.getcwd': (runtime) => runtime.call.state.cwd,
  'os.path.expanduser path.expanduser': reshape((text, runtime) =>
    text.replace(/^~(?=\/|$)/, () => homeOf(runtime)),
  ),
  'os.path.expandvars': reshape((text, runtime) =>
    text.replace(
      /\$\{?(\w+)\}?/g,
      (_, name: string) => runtime.call.state.exported(name) ?? HOLE.unknown,
    ),
  ),
  'os.path.abspath path.absolute': reshape((text, runtime) =>
    mapKnown(runtime.call.state.absolute(text), resolve),
  ),
  'os.path.realpath path.resolve': reshape((text, runtime) => runtime.call.files.locate(text).path),
  'os.path.normpath': reshape(normalize),
  'os.path.dirname': reshape((text) => (text.includes('/') ? dirname(text) : '')),
  'os.path.basename': reshape((text) => basename(text)),
  'path.as_posix': (_, { self }) => textOf(self),
  'os.path.exists path.exists': isType(),
  'os.path.isdir path.is_dir': isType('directory'),
  'os.path.isfile path.is_file': isType('file'),
  'os.path.islink path.is_symlink': isType('link'),
  'os.listdir': (runtime, { args }) =>
    runtime.list(args.length > 0 ? args[0] : '.')?.map(({ name }) => name),
  'path.iterdir': (runtime, { self }) =>
    runtime.list(self)?.map(({ name }) => path(childOf(textOf(self), name))),
  'os.walk': walk,
  'glob.glob glob.iglob': (runtime, { args, named }) =>
    matches(runtime, textOf(args[0]), { deep: named.has('recursive'), hidden: false }),
  'path.glob': pathGlob(''),
  'path.rglob': pathGlob('**/'),
  'tempfile.mkdtemp tempfile.TemporaryDirectory': ({ call }) =>
    makeTemporary(call, childOf(temporaryFolder(call), 'tmp'), true),
  'tempfile.gettempdir': ({ call }) => temporaryFolder(call),
  'os.getenv': ({ call }, { args }) => call.state.exported(textOf(args[0])) ?? args[1],

  'list sorted tuple set reversed iter compile': firstArgument,
  map: (_, { args: [callback, items] }, interpreter) =>
    interpreter
      .items(items)
      .map((item) => interpreter.invoke(callback, { args: [item], named: new Map() })),
  'string.replace': onText((text, old, replacement, count) =>
    text[count === 1 ? 'replace' : 'replaceAll'](textOf(old), () => textOf(replacement)),
  ),
  print: (runtime, { args }) => void runtime.printed.push(args.map(textOf).join(' ')),
  'shlex.split': (_, { args }) => ['sh', '-c', textOf(args[0])],
  'shlex.quote': (_, { args }) => `'${textOf(args[0]).replaceAll("'", "'\\''")}'`,
  getattr: (_, { args }, interpreter) => interpreter.member(args[0], args[1]),
  '__import__ importlib.import_module': (_, { args }, interpreter) =>
    interpreter.api(textOf(args[0])),
  'base64.b64decode': (_, { args }) => decoded(args[0], 'base64'),
  'bytes.fromhex': (_, { args }) => decoded(args[0], 'hex'),
  'base64.b64encode json.dumps': (_, { args }) => derivedHole(textOf(args[0])),
  'urllib.request.urlopen urllib.request.Request requests.get requests.post requests.put httpx.get httpx.post httpx.put':
    (runtime, { args: [url, ...rest], named }) =>
      runtime.request(url, [
        ...rest,
        ...['data', 'json', 'files', 'params', 'content'].map((name) => named.get(name)),
      ]),
  'sqlite3.connect': (_, { args }) => ({ kind: 'sqlite', text: textOf(args[0]) }),
  'sqlite.cursor': itself,
  'sqlite.execute sqlite.executescript': (runtime, { self, args }) =>
    runtime.spelled(self) === undefined ? undefined : runtime.spawn(['sqlite3', self, args[0]], {}),
};

const PROPERTIES: Record<string, Api> = {
  __name__: () => '__main__',
  __file__: (runtime) => runtime.file,
  'sys.argv': (runtime) => [...runtime.argv],
  'sys.executable': () => PYTHON_EXECUTABLE,
  'os.sep os.path.sep': () => '/',
  'os.curdir': () => '.',
  'os.pardir': () => '..',
  'path.parent': reshape((text) => dirname(text)),
  'path.parents': (_, { self }) =>
    isKnown(textOf(self))
      ? [1, 2, 3, 4, 5].map((levels) => path(normalize(textOf(self) + '/..'.repeat(levels))))
      : undefined,
  'path.name': onText((text) => basename(text)),
  'path.suffix': onText((text) => extname(text)),
  'response.text response.content': () => HOLE.download,
};

export const PYTHON_LIBRARY: Library = {
  call: byName(COMMON, FUNCTIONS),
  property: byName(PROPERTIES),
  moduleName: (spelled) => spelled.replace(/^posixpath\b/, 'os.path').replace(/^posix\b/, 'os'),
};
