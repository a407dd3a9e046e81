import { HOLE, isKnown } from '../holes.ts';
import type { Node } from '../world/disk.ts';
import { childOf, nameOf } from '../world/paths.ts';
import { BUILTINS } from './builtins/index.ts';
import { Call } from './call.ts';
import type { State, Status } from './state.ts';

/** Programs that were installed, not written. Their own code is not read. */
const INSTALLED =
  /^\/(?:usr|s?bin|opt|nix|snap|System|Library|Applications|home\/linuxbrew)\/|\/(?:node_modules|\.?venv|site-packages|shims|\.nvm|\.cargo|\.rvm|\.sdkman)\//;

const FIRST_LINE_BYTES = 256;

export const isInstalled = (path: string, state: State): boolean =>
  INSTALLED.test(path.replace(state.analysis.around.unsaved.ownership.project, ''));

function runModel(call: Call, name: string): Status | State[] | 'none' {
  // macOS finds `RM` as rm.
  const program =
    call.analysis.around.programFor(name, call.args) ??
    call.analysis.around.programFor(name.toLowerCase(), call.args);
  if (program)
    return program(name === call.name ? call : new Call(call.state, name, call.args)) ?? undefined;
  return /^(?:echo|printf|test|\[|true|false|pwd)$/.test(name)
    ? (BUILTINS.get(name)!(call) ?? undefined)
    : 'none';
}

/** A name is looked for on the disk only in folders that the command itself has put on PATH. */
function searchPath(call: Call, name: string): string | undefined {
  const { variables, environment } = call.state;
  const usual = new Set(environment.PATH?.split(':'));
  const added = variables
    .get('PATH')
    ?.text?.split(':')
    .filter((folder) => isKnown(folder) && !usual.has(folder));
  return added
    ?.map((folder) => childOf(folder || '.', name))
    .find((path) => call.files.node(path)?.type === 'file');
}

/**
 * Runs something that is neither a function nor a builtin: a program we have a model of, or a
 * script we can read.
 */
export function runExecutable(call: Call, spelled: string): Status | State[] {
  const path = spelled.includes('/') ? spelled : searchPath(call, spelled);
  const place =
    path !== undefined && isKnown(call.state.absolute(path)) ? call.files.locate(path) : undefined;
  const node = place?.node?.type === 'file' ? place.node : undefined;
  if (node?.origin !== undefined && call.analysis.around.isGuardProgram(node.origin))
    return runModel(call, 'lookfirst') as Status;
  if (node && (node.content || !isInstalled(node.origin ?? place!.path, call.state))) {
    const status = runScriptFile(call, path!, node);
    if (status !== 'none') return status;
  }
  // A link to rm, or a copy of it, is still rm.
  for (const name of [call.name, nameOf(node?.origin ?? call.name)]) {
    const outcome = runModel(call, name);
    if (outcome !== 'none') return outcome;
  }
  // `tool run -- command` and `tool exec -- command` mean the same in nearly every tool.
  const dashes = call.args.indexOf('--');
  if (dashes > 0 && call.args.slice(0, 2).some((word) => word === 'run' || word === 'exec'))
    call.exec(call.args.slice(dashes + 1));
  return call.runsUnseen();
}

function runScriptFile(call: Call, path: string, node: Node): Status | 'none' {
  const { disk } = call.state;
  const start =
    (node.content || node.origin === undefined
      ? disk.contentOf(node).text
      : disk.facts.world.read(node.origin, FIRST_LINE_BYTES)) ?? HOLE.unknown;
  const [line = ''] = start.slice(0, FIRST_LINE_BYTES).split(/\r?\n/, 1);
  // A compiled program cannot be read, and neither can one that a compiler has just written.
  if (start === HOLE.unknown || line.includes('\0')) return 'none';
  const interpreter = /^\uFEFF?#!(.*\S)/
    .exec(line)?.[1]
    ?.trim()
    .split(/[ \t]+/) ?? ['/bin/sh'];
  return call.exec([...interpreter, path, ...call.args]);
}
