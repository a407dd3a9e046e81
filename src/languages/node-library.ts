import { basename, dirname, extname, join, resolve } from 'node:path/posix';
import { derivedHole, HOLE, isKnown, mapKnown } from '../holes.ts';
import { makeTemporary, temporaryFolder } from '../programs/file-tools.ts';
import { byName } from '../programs/table.ts';
import { nodeGlob } from '../world/node-glob.ts';
import { childOf } from '../world/paths.ts';
import { COMMON, decoded, firstArgument, onText } from './common-library.ts';
import type { Api, Library } from './interpreter.ts';
import { fieldOf, kindOf, textOf, truthOf, type Value } from './values.ts';

const MODULES: Record<string, string> = {
  'fs/promises': 'fs',
  'fs-extra': 'fs',
  'graceful-fs': 'fs',
  path: 'paths',
  'path/posix': 'paths',
  'fast-glob': 'glob',
  globby: 'glob',
  tinyglobby: 'glob',
  bun: 'Bun',
};

function moduleName(spelled: string): string {
  const name = spelled.replace(/^node:/, '');
  return Object.hasOwn(MODULES, name) ? MODULES[name]! : name;
}

/** The same function under its plain and its `Sync` name. */
const fs = (names: string): string =>
  names
    .split(' ')
    .map((name) => `fs.${name} fs.${name}Sync Deno.${name} Deno.${name}Sync`)
    .join(' ');

const tool =
  (count: number, ...command: string[]): Api =>
  (runtime, { args }) =>
    runtime.tool(command, ...args.slice(0, count));
const onPath =
  (change: (...parts: string[]) => string): Api =>
  (_, { args }) =>
    mapKnown(args.map(textOf).join(''), () => change(...args.map(textOf)));

const spawn =
  (shell: boolean): Api =>
  (runtime, { args: [program, ...rest] }) => {
    const options = rest.find((value) => kindOf(value) === 'record');
    const words =
      shell || kindOf(rest[0]) === 'record' || rest.length === 0 ? [] : [rest[0]].flat();
    // A folder that is given but not known must not be taken for ours.
    const hasFolder =
      options !== undefined && (options as { fields: Map<string, Value> }).fields.has('cwd');
    runtime.spawn([program, words].flat(), {
      shell: shell || truthOf(fieldOf(options, 'shell')),
      cwd: hasFolder ? textOf(fieldOf(options, 'cwd')) : undefined,
      input: fieldOf(options, 'input'),
    });
  };

const load: Api = (_, { args }, interpreter) => interpreter.api(moduleName(textOf(args[0])));

const FUNCTIONS: Record<string, Api> = {
  'require import process.getBuiltinModule': load,
  'module.createRequire': (_, __, interpreter) => interpreter.api('require'),
  // `import('fs').then((fs) => …)`
  'fs.then child_process.then': (_, { args }, interpreter) =>
    ['fs', 'child_process'].forEach((name) =>
      interpreter.invoke(args[0], { args: [interpreter.api(name)], named: new Map() }),
    ),
  'util.promisify Promise.all Array.from': firstArgument,
  [fs('rm rmdir unlink')]: (runtime, { args }) =>
    runtime.remove(args[0], truthOf(fieldOf(args[1], 'recursive')) === true),
  [`${fs('remove')} rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync del del.deleteSync del.deleteAsync`]:
    (runtime, { args }) => [args[0]].flat().forEach((path) => runtime.remove(path, true)),
  [fs('emptyDir')]: (runtime, { args }) =>
    runtime
      .list(args[0])
      ?.forEach(({ name }) => runtime.remove(childOf(textOf(args[0]), name), true)),
  [`${fs('writeFile writeTextFile outputFile writeJson')} Bun.write`]: (runtime, { args }) =>
    runtime.write(args[0], args[1], textOf(fieldOf(args[2], 'flag') ?? 'w')),
  [fs('appendFile')]: (runtime, { args }) => runtime.write(args[0], args[1], 'a'),
  [fs('open')]: (runtime, { args }) => runtime.open(args[0], textOf(args[1] ?? 'r')),
  'fs.createWriteStream': (runtime, { args }) =>
    runtime.write(args[0], undefined, textOf(fieldOf(args[1], 'flags') ?? 'w')),
  [`${fs('readFile readTextFile')} fs.createReadStream`]: (runtime, { args }) =>
    runtime.read(args[0]),
  [fs('truncate')]: tool(1, 'truncate', '-s', '0'),
  [fs('rename move')]: tool(2, 'mv', '-T'),
  [fs('copyFile cp copy')]: tool(2, 'cp', '-RT'),
  [fs('symlink')]: tool(2, 'ln', '-s'),
  [fs('mkdir ensureDir')]: tool(1, 'mkdir', '-p'),
  [fs('chmod chown')]: tool(1, 'chmod', 'mode'),
  [fs('mkdtemp')]: ({ call }, { args }) =>
    isKnown(textOf(args[0])) ? makeTemporary(call, textOf(args[0]), true) : undefined,
  [fs('exists')]: (runtime, { args }) => runtime.is(args[0]),
  [fs('readdir')]: (runtime, { args }) =>
    args.length > 1 ? undefined : runtime.list(args[0])?.map(({ name }) => name),
  [`${fs('glob')} glob glob.sync glob.glob glob.globSync glob.globby`]: (runtime, { args }) => {
    const { disk, cwd } = runtime.call.state;
    const patterns = [args[0]].flat().map(textOf);
    return args.length === 1 && isKnown(cwd + patterns.join(''))
      ? runtime.found(nodeGlob(disk, cwd, patterns))
      : undefined;
  },
  'child_process.exec child_process.execSync shelljs.exec $ zx.$ Bun.$ execa.$ execa.execaCommand execa.execaCommandSync':
    spawn(true),
  'child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync execa execa.execa execa.execaSync Bun.spawn Bun.spawnSync':
    spawn(false),
  'shelljs.rm': (runtime, { args }) => runtime.spawn(['rm', ...args.flat()], {}),
  'process.chdir Deno.chdir': (runtime, { args }) => runtime.changeFolder(args[0]),
  'process.cwd Deno.cwd': ({ call }) => call.state.cwd,
  'os.homedir': ({ call }) => call.state.exported('HOME') ?? call.analysis.around.home,
  'os.tmpdir': ({ call }) => temporaryFolder(call),
  'paths.join': onPath(join),
  'paths.resolve': (runtime, given, interpreter) =>
    onPath(resolve)(
      runtime,
      { ...given, args: [runtime.call.state.cwd, ...given.args] },
      interpreter,
    ),
  'paths.dirname': onPath(dirname),
  'paths.basename': onPath(basename),
  'paths.extname': onPath(extname),
  'url.fileURLToPath': onPath((url) => url.replace(/^file:\/\//, '')),
  URL: onPath((relative, base = '') =>
    base.startsWith('file://')
      ? resolve(dirname(base.slice('file://'.length)), relative)
      : relative,
  ),
  'string.replace': onText((text, old, replacement) =>
    text.replace(textOf(old), () => textOf(replacement)),
  ),
  'string.replaceAll': onText((text, old, replacement) =>
    text.replaceAll(textOf(old), () => textOf(replacement)),
  ),
  'Buffer.from': (_, { args: [text, encoding] }) =>
    encoding === 'base64' || encoding === 'hex' ? decoded(text, encoding) : text,
  atob: (_, { args }) => decoded(args[0], 'base64'),
  'JSON.stringify btoa': (_, { args }) => derivedHole(textOf(args[0])),
  'fetch axios.get axios.post axios.put': (runtime, { args: [url, ...rest] }) =>
    runtime.request(url, rest),
  'response.then string.then': (_, { self, args }, interpreter) =>
    interpreter.invoke(args[0], { args: [self], named: new Map() }),
};

const PROPERTIES: Record<string, Api> = {
  '__filename import.meta.filename': (runtime) => runtime.file,
  '__dirname import.meta.dirname import.meta.dir': ({ file, call }) =>
    file === undefined ? call.state.cwd : dirname(file),
  'import.meta.url': ({ file }) => `file://${file ?? HOLE.unknown}`,
  'process.argv': (runtime) => ['node', ...runtime.argv],
  'paths.sep': () => '/',
  // Inline code has Node's own modules as globals.
  path: (_, __, interpreter) => interpreter.api('paths'),
};

export const NODE_LIBRARY: Library = {
  call: byName(COMMON, FUNCTIONS),
  property: byName(PROPERTIES),
  moduleName,
};
