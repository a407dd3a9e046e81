import { dirname } from 'node:path/posix';
import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import type { Status } from '../shell/state.ts';
import type { Disk, Node } from '../world/disk.ts';
import { childOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { lastName } from './transfer.ts';
import {
  parseFindExpression,
  type Action,
  type FindExpression,
  type Visit,
} from './find-expression.ts';
import { parseOptions } from './options.ts';
import type { ProgramTable } from './table.ts';

/** Past these, the rest of a search stands as "some file below the starting folder". */
const MAX_VISITS = 120_000;
const MAX_MATCHES = 5000;

interface Search {
  starts: { spelled: string; absolute: string }[];
  expression: FindExpression;
  follow: 'none' | 'starts' | 'all';
}

type Exec = Action & { type: 'exec' };

/**
 * Visits each file as `find` would. `disk` is asked again at each step, since an action may have
 * changed it.
 */
function walk(
  call: Call,
  { starts, expression, follow }: Search,
  disk: () => Disk,
  act: (action: Action, path: string, sure: boolean) => Status,
): void {
  let visits = 0;
  let matches = 0;
  const exhausted = (): boolean => visits > MAX_VISITS || matches > MAX_MATCHES;
  const examine = (path: string, real?: string, node?: Node): Visit => {
    const visit: Visit = {
      path,
      node,
      disk: disk(),
      act(action, sure) {
        matches++;
        if (real) call.analysis.discovered.add(real);
        return act(action, path, sure);
      },
    };
    expression.test(visit, true);
    return visit;
  };
  const descend = (path: string, real: string, found: Node, above: string[]): void => {
    const depth = above.length;
    const target =
      found.type === 'link' && (follow === 'all' || (follow === 'starts' && depth === 0))
        ? disk().resolve(real)
        : undefined;
    const [here, node] = target?.node ? [target.path, target.node] : [real, found];
    if (follow === 'all' && above.includes(here)) return;
    visits++;
    const shown = depth >= expression.minDepth;
    const pruned = shown && !expression.depthFirst && examine(path, real, node).pruned;
    const folder =
      node.type === 'directory' && !pruned && !(depth >= expression.maxDepth)
        ? disk().at(here)
        : undefined;
    if (folder) {
      const trail = [...above, here];
      for (const [name, child] of disk().entries(folder))
        if (!exhausted()) descend(childOf(path, name), childOf(here, name), child, trail);
    }
    if (shown && expression.depthFirst && !exhausted())
      examine(path, real, (folder && disk().at(here)) ?? node);
  };
  for (const { spelled, absolute } of starts) {
    const place =
      isKnown(absolute) && !call.state.machine ? disk().resolve(absolute, false) : undefined;
    if (place?.node && !place.unreachable && spelled !== '')
      descend(spelled, place.path, place.node, []);
    if (!place || exhausted()) examine(childOf(spelled, HOLE.unknown));
  }
}

function execute(call: Call, action: Exec, paths: string[]): Status {
  const inFolder = action.inFolder && isKnown(paths[0]!);
  const names = inFolder ? paths.map((path) => `./${lastName(path)}`) : paths;
  const argv = action.argv.flatMap((word) =>
    word === '{}' ? names : [word.replaceAll('{}', () => names[0]!)],
  );
  return call.exec(
    argv,
    action.inFolder ? { cwd: inFolder ? dirname(paths[0]!) : HOLE.unknown } : {},
  );
}

function printed(action: Action, path: string): string {
  if (action.type !== 'print' || action.file !== undefined) return '';
  return action.formatted ? HOLE.unknown : path + action.end;
}

function search(call: Call, starts: string[], words: string[], follow: Search['follow']): void {
  const { state, files } = call;
  const expression = parseFindExpression(words, call.analysis.budget);
  const plan = {
    starts: (starts.length > 0 ? starts : ['.']).map((spelled) => ({
      spelled,
      absolute: state.absolute(spelled),
    })),
    expression,
    follow,
  };
  for (const action of expression.actions)
    if (action.type === 'print' && action.file !== undefined)
      files.write(action.file, Stream.UNKNOWN);

  // A command that does nothing to an unknown file does nothing to any, so there is no need to
  // search.
  const changesThings = (action: Action): boolean =>
    action.type === 'delete' ||
    (action.type === 'exec' && call.wouldAct((trial) => execute(trial, action, [HOLE.unknown])));
  const runsPrograms = expression.actions.some((action) => action.type === 'exec');
  const readsSecrets =
    runsPrograms && plan.starts.some(({ absolute }) => files.secretIn(files.locate(absolute)));
  if (!readsSecrets && !expression.actions.some(changesThings)) {
    if (runsPrograms) return call.runsUnseen();
    if (!call.isHeard) return undefined;
    const snapshot = state.disk.fork();
    return call.print(
      new Stream(() => {
        let text = '';
        walk(
          call,
          plan,
          () => snapshot,
          (action, path) => ((text += printed(action, path)), true),
        );
        return text;
      }),
    );
  }

  const batches = new Map<Exec, string[]>();
  walk(
    call,
    plan,
    () => state.disk,
    (action, path, sure) => {
      if (action.type === 'print') return (call.print(printed(action, path)), true);
      // What may not happen must not be relied on by the commands that follow.
      if (!sure) call.analysis.disturbed = true;
      if (action.type === 'delete') {
        const remove = (): boolean =>
          lastName(path) === '.' || files.remove(path, { swept: true, emptyFolder: true });
        // If a link was followed to a folder, it is removed as a folder, which fails.
        return (
          (follow !== 'none' && files.isLink(path) ? files.perhaps(remove) : remove()) || undefined
        );
      }
      if (!action.batch || action.inFolder) return execute(call, action, [path]);
      if (!batches.get(action)?.push(path)) batches.set(action, [path]);
      return true;
    },
  );
  for (const [action, paths] of batches) execute(call, action, paths);
  return undefined;
}

function find(call: Call): void {
  const leading = call.args.findIndex((word) => !/^-(?:[HLPEXsx]+|O\d)$/.test(word)) >>> 0;
  const flags = call.args.slice(0, leading).join('');
  const rest = call.args.slice(call.args[leading] === '--' ? leading + 1 : leading);
  const count = rest.findIndex((word) => /^(?:-.|[(!]$)/.test(word)) >>> 0;
  search(
    call,
    rest.slice(0, count),
    rest.slice(count),
    flags.includes('L') || rest.includes('-follow')
      ? 'all'
      : flags.includes('H')
        ? 'starts'
        : 'none',
  );
}

const anyOf = (tests: string[][]): string[] =>
  tests.length > 0
    ? ['(', ...tests.flatMap((test, at) => (at > 0 ? ['-o', ...test] : test)), ')']
    : [];

/** fd, put in find's terms. It may skip ignored files, so this finds a few more than it would. */
function fd(call: Call): void {
  const split = call.args.findIndex((word) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(word)) >>> 0;
  const options = parseOptions(
    call.args.slice(0, split),
    'e|extension= t|type= g|glob d|max-depth= E|exclude= H|hidden u|unrestricted 0|print0',
  );
  const [pattern = '', ...starts] = options.operands;
  const command = call.args.slice(split + 1).filter((word) => word !== ';');
  const regex = `.*${pattern.replace(/^\^/, '/')}`.replace(/\$$|$/, (end) => (end ? '' : '[^/]*'));
  search(
    call,
    starts,
    [
      '-mindepth',
      '1',
      '-maxdepth',
      options.value('d') ?? 'Infinity',
      ...[options.has('H', 'u') ? '.git' : '.*', ...options.values('E')].flatMap((name) => [
        '-name',
        name,
        '-prune',
        '-o',
      ]),
      ...(options.has('g') ? ['-iname', pattern] : ['-iregex', regex]),
      ...anyOf(options.values('e').map((extension) => ['-iname', `*.${extension}`])),
      ...anyOf(options.values('t').map((type) => ['-type', type.slice(0, 1)])),
      ...(command.length > 0
        ? ['-exec', ...command, ...(command.some((word) => word.includes('{}')) ? [] : ['{}']), ';']
        : [options.has('0') ? '-print0' : '-print']),
    ],
    'starts',
  );
}

export const FIND: ProgramTable = { 'find gfind bfs': find, 'fd fdfind': fd };
