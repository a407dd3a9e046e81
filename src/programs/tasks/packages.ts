import { HOLE, isKnown } from '../../holes.ts';
import type { Call } from '../../shell/call.ts';
import type { Status } from '../../shell/state.ts';
import { quote } from '../../syntax/escapes.ts';
import { nodeGlob } from '../../world/node-glob.ts';
import { childOf, isInside, nameOf, parentOf } from '../../world/paths.ts';
import { Pattern } from '../../world/pattern.ts';
import { parseOptions, type Options } from '../options.ts';
import { program, type ProgramTable } from '../table.ts';
import { scaffold } from './scaffolders.ts';
import { findTaskFile, scriptIn, type TaskFile } from './task-file.ts';

interface Package {
  manifest: TaskFile;
  name?: string;
  scripts: Record<string, unknown>;
  workspaces: string[];
}

const COMMON_OPTIONS =
  'C|dir|prefix|cwd= workspaces|ws|recursive|r ignore-scripts registry= loglevel= reporter= g|global';
const OPTIONS: Record<string, string> = {
  npm: `${COMMON_OPTIONS} w|workspace|filter= c|call= p|package=`,
  pnpm: `${COMMON_OPTIONS} F|filter= w|workspace-root c|shell-mode package=`,
  yarn: `${COMMON_OPTIONS} p|package=`,
  bun: `${COMMON_OPTIONS} F|filter= e|eval= p|print= preload= env-file=`,
};
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const NPM_SHORTCUTS = new Map(
  Object.entries({
    test: 'test',
    t: 'test',
    tst: 'test',
    start: 'start',
    stop: 'stop',
    restart: 'restart',
  }),
);
/** The manager's own command wins over a script of the same name. */
const BUILT_IN =
  /^(?:add|remove|rm|update|upgrade|list|ls|why|outdated|audit|publish|unpublish|pack|link|unlink|config|init|info|view|cache|store|prune)$/;

function readPackage(call: Call, folder: string, upwards: boolean): Package | undefined {
  const manifest = findTaskFile(call, folder, ['package.json'], upwards);
  if (!manifest) return undefined;
  try {
    const { name, scripts, workspaces } = JSON.parse(manifest.source) as {
      name?: string;
      scripts?: Package['scripts'];
      workspaces?: string[] & { packages?: string[] };
    };
    return {
      manifest,
      name,
      scripts: scripts ?? {},
      workspaces: [workspaces?.packages ?? workspaces ?? []]
        .flat()
        .filter((pattern) => typeof pattern === 'string'),
    };
  } catch {
    // The package manager stops at the same error, before it runs anything.
    return undefined;
  }
}

function workspacesOf(call: Call, start: Package): Package[] {
  for (
    let root: Package | undefined = start;
    root;
    root =
      root.manifest.folder === '/'
        ? undefined
        : readPackage(call, parentOf(root.manifest.folder), true)
  ) {
    const { folder } = root.manifest;
    const listed =
      /^packages:.*\n((?:[ \t#-].*\n?|\n)*)/m.exec(
        findTaskFile(call, folder, ['pnpm-workspace.yaml'], false)?.source ?? '',
      )?.[1] ?? '';
    const patterns = [
      ...root.workspaces,
      ...[...listed.matchAll(/^[ \t]*-[ \t]*['"]?([^'"\s]+)/gm)].map(([, pattern]) => pattern!),
    ];
    if (patterns.length === 0) continue;
    const manifests = nodeGlob(
      call.state.disk,
      folder,
      patterns.map((pattern) => `${pattern.replace(/\/$/, '')}/package.json`),
      ['**/node_modules/**'],
    );
    return manifests.flatMap(
      (path) => readPackage(call, parentOf(childOf(folder, path)), false) ?? [],
    );
  }
  return [start];
}

/**
 * The packages that a command is aimed at. A filter that we cannot work out may mean any of them.
 */
function targetsOf(call: Call, folder: string, filters: string[], all: boolean): Package[] {
  const nearest = readPackage(call, folder, true);
  if (!nearest || (filters.length === 0 && !all)) return nearest ? [nearest] : [];
  const fits = (filter: string, { name = '', manifest }: Package): boolean => {
    if (/\.\.\.|^[![{]/.test(filter) || !isKnown(filter)) return true;
    const pattern = new Pattern(filter, call.analysis.budget);
    return (
      pattern.matches(name) ||
      pattern.matches(nameOf(name)) ||
      isInside(
        manifest.folder,
        call.files.locate(childOf(folder, filter.replace(/\/\*+$/, ''))).path,
      )
    );
  };
  return workspacesOf(call, nearest).filter(
    (member) => filters.length === 0 || filters.some((filter) => fits(filter, member)),
  );
}

function runScripts(
  call: Call,
  { manifest, scripts, name: packageName = '' }: Package,
  names: string[],
  main?: { name: string; args: string[] },
): void {
  for (const name of names) {
    const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
    if (typeof text !== 'string') continue;
    const key = manifest.source.indexOf(JSON.stringify(name), manifest.source.indexOf('"scripts"'));
    const source = [text, ...(name === main?.name ? main.args.map(quote) : [])].join(' ');
    const env = {
      INIT_CWD: call.state.cwd,
      npm_package_name: packageName,
      npm_package_version: HOLE.number,
      npm_lifecycle_event: name,
      npm_execpath: call.name,
    };
    call.shell(
      scriptIn(
        manifest,
        `package.json script "${name}"`,
        source,
        manifest.source.slice(0, key).split('\n').length,
      ),
      { cwd: manifest.folder, env },
    );
  }
}

function runScript(call: Call, target: Package, name: string, args: string[], hooks = true): void {
  if (!isKnown(name))
    call.emit({ kind: 'run-unknown', cause: 'unknown', detail: 'the name of the script' });
  if (name in target.scripts)
    runScripts(call, target, hooks ? [`pre${name}`, name, `post${name}`] : [name], { name, args });
}

/** Runs the program of an npm package, named with or without its scope and version. */
export function runPackage(call: Call, [spec = '', ...args]: string[], cwd?: string): void {
  const name = nameOf(spec.replace(/(?<=.)@[^/]*$/, ''));
  if (name.startsWith('create-')) scaffold(call, args);
  else if (spec !== '')
    call.exec([spec.startsWith('.') || spec.startsWith('/') ? spec : name, ...args], { cwd });
}

function execute(call: Call, options: Options, command: string[], cwd: string | undefined): void {
  const text = options.value('call') ?? (options.has('shell-mode') ? command.join(' ') : undefined);
  if (text === undefined) runPackage(call, command, cwd);
  else call.shell(text, { cwd });
}

/**
 * Reads options on both sides of the verb. npm also takes them after the script's name, up to `--`.
 */
function parseCommand(
  call: Call,
  args: string[],
): { options: Options; verb: string; rest: string[] } {
  const description = OPTIONS[call.name]!;
  const { operands } = parseOptions(args, description, { inOrder: true });
  const [verb = 'install', ...after] = operands;
  const inOrder = call.name !== 'npm';
  const reorders = !inOrder || /^(?:run|run-script|exec|dlx|x|foreach)$/.test(verb);
  const before = args.slice(0, args.length - operands.length);
  const options = parseOptions([...before, ...(reorders ? after : [])], description, { inOrder });
  return { options, verb, rest: reorders ? options.operands : after };
}

function packageManager(
  call: Call,
  args = call.args,
  outer: { filters: string[]; all: boolean } = { filters: [], all: false },
): Status {
  const { options, verb, rest } = parseCommand(call, args);
  const { name } = call;
  const folder = options.value('C') ?? '.';
  const filters = [...outer.filters, ...options.values('filter')];
  const all = outer.all || options.has('workspaces');
  const targets = (): Package[] => targetsOf(call, folder, filters, all);
  const hooks = !options.has('ignore-scripts');
  if (name === 'yarn' && verb === 'workspace')
    return packageManager(call, rest.slice(1), { filters: rest.slice(0, 1), all });
  if (name === 'yarn' && (verb === 'workspaces' || verb === 'foreach'))
    return packageManager(call, rest, { filters: [], all: true });
  if (name === 'bun' && options.has('e', 'p'))
    return call.exec(['tsx', '-e', options.value('e') ?? options.value('p')!]);

  if (/^(?:exec|x|dlx)$/.test(verb)) {
    for (const cwd of filters.length > 0 || all
      ? targets().map((target) => target.manifest.folder)
      : [options.value('C')])
      execute(call, options, rest, cwd);
  } else if (verb === 'create' || (verb === 'init' && rest.length > 0))
    scaffold(call, [...rest.slice(1), ...args.filter((word) => word.startsWith('--'))]);
  else if (/^(?:install|i|ci)$/.test(verb)) {
    if (hooks && !options.has('g') && rest.every((word) => word.startsWith('-')))
      for (const target of targets()) runScripts(call, target, INSTALL_SCRIPTS);
  } else {
    const explicit = /^(?:run|run-script|rum|urn)$/.test(verb);
    const builtIn =
      name === 'npm'
        ? !NPM_SHORTCUTS.has(verb)
        : BUILT_IN.test(verb) || (name === 'bun' && /^(?:test|build)$/.test(verb));
    const [script, ...words] = explicit
      ? rest
      : builtIn
        ? []
        : [NPM_SHORTCUTS.get(verb) ?? verb, ...rest];
    const having =
      script === undefined
        ? []
        : targets().filter((target) => script in target.scripts || !isKnown(script));
    for (const target of having)
      runScript(call, target, script!, words[0] === '--' ? words.slice(1) : words, hooks);
    // With no such script, the others run a file or an installed program of that name.
    if (script !== undefined && having.length === 0 && name !== 'npm')
      runPackage(
        call,
        [...(/\.[cm]?[jt]sx?$/.test(script) ? ['tsx'] : []), script, ...words],
        options.value('C'),
      );
  }
  return call.runsUnseen();
}

/** Runners whose operands are script names, for this package or for every workspace. */
const scriptRunner = (everywhere: boolean): ProgramTable[string] =>
  program('F|filter|scope= concurrency= log-order= output-logs= dry-run|dry=?', (call, options) => {
    for (const target of options.has('dry-run')
      ? []
      : targetsOf(call, '.', options.values('F'), everywhere)) {
      // In a single package there are no workspaces, and its own script is the one that called us.
      if (everywhere && call.analysis.location.script?.file === target.manifest.file) continue;
      for (const wanted of options.operands.slice(0, options.dashes)) {
        const [spelled = '', ...args] = wanted.split(' ');
        const pattern = new Pattern(spelled, call.analysis.budget);
        for (const name of Object.keys(target.scripts))
          if (pattern.matches(name))
            runScript(
              call,
              target,
              name,
              args.filter((word) => word !== '--'),
            );
      }
    }
    return call.runsUnseen();
  });

export const PACKAGES: ProgramTable = {
  'npm pnpm yarn bun': (call) => packageManager(call),
  'npx bunx pnpx': program(
    'p|package= c|call= node-options=',
    (call, options) => {
      execute(call, options, options.operands, undefined);
      call.analysis.disturbed = true;
    },
    { inOrder: true },
  ),
  'npm-run-all npm-run-all2 run-s run-p': scriptRunner(false),
  'turbo lerna': scriptRunner(true),
  corepack: (call) =>
    call.exec(call.args.map((word, at) => (at === 0 ? word.replace(/@.*/, '') : word))),
};
