import { normalize } from 'node:path/posix';
import type { TrackedEffect } from './effects.ts';
import type { Environment } from './folders.ts';
import { applyPatch, replaceText } from './programs/patch.ts';
import { describeAction, type Request } from './request.ts';
import { Analysis, type Surroundings } from './shell/analysis.ts';
import { Files } from './shell/files.ts';
import { endShell } from './shell/processes.ts';
import { run } from './shell/run.ts';
import { State } from './shell/state.ts';
import { WorkingFolder } from './shell/working-folder.ts';
import { parseShell } from './syntax/parse.ts';
import { spineOf } from './syntax/spine.ts';
import { Disk, type Node } from './world/disk.ts';
import { childOf, withoutFinalSlash } from './world/paths.ts';
import { Stream } from './world/stream.ts';

/**
 * A host may tidy `..` away before it opens a path, or leave it to the system, and may or may not
 * expand `~`.
 */
function readingsOf(path: string, state: State): Set<string> {
  const expanded = path.replace(/^~(?=\/|$)/, () => state.analysis.around.home);
  const absolute = expanded.startsWith('/') ? expanded : childOf(state.folder.spelled, expanded);
  return new Set([absolute, normalize(absolute)]);
}

function useFileTool(request: Exclude<Request, { command: string }>, state: State): void {
  if ('patch' in request) {
    if (applyPatch(new Files(state), request.patch) === 0)
      state.emit({ kind: 'run-unknown', cause: 'syntax', detail: 'the patch names no file' });
    return;
  }
  const spelled =
    'write' in request
      ? request.write
      : 'edit' in request
        ? request.edit
        : 'read' in request
          ? request.read
          : request.delete;
  for (const path of readingsOf(spelled, state)) {
    const files = new Files(state.fork());
    if ('read' in request) files.read(path);
    else if ('delete' in request)
      files.remove(path, { recursive: files.node(path, false)?.type === 'directory' });
    else if ('write' in request)
      files.write(
        path,
        request.content === ''
          ? Stream.EMPTY
          : new Stream(request.content ?? Stream.UNKNOWN.text, { authored: true }),
      );
    else {
      const { replacements } = request;
      files.edit(
        path,
        replacements &&
          ((text) =>
            replacements.reduce(
              (edited, each) => replaceText(edited, each.old, each.new, each.all),
              text,
            )),
        false,
      );
    }
  }
}

/** A path that is missing today may be one that git brings first. */
const dependsOnGit = ({ kind, losses, branch }: TrackedEffect): boolean =>
  Boolean(losses ?? branch) || kind === 'delete';

/**
 * What earlier calls have put at each path, or (null) removed, where the disk no longer shows it.
 */
export type Written = ReadonlyMap<string, Node | null>;

/**
 * Works out what a request would do. There is one analysis for each way in which it may be read.
 */
export function analyse(
  request: Request,
  env: Environment,
  around: Surroundings,
  written?: Written,
): Analysis[] {
  const { facts } = around;
  const tree = 'command' in request ? parseShell(request.command, facts.budget) : undefined;

  const pass = (zsh: boolean, followsGit = false): Analysis => {
    const analysis = new Analysis(around, describeAction(request).length, followsGit);
    const root = request.machine ? { type: 'directory' as const } : undefined;
    const disk = new Disk(facts, root, analysis.placements);
    for (const [path, node] of written ?? []) disk.put(path, node);
    if (tree) analysis.spine = spineOf(tree);
    const state = new State(
      analysis,
      disk,
      new WorkingFolder(withoutFinalSlash(normalize(request.cwd)), disk.fork()),
      env,
    );
    state.machine = request.machine;
    state.setOption('zsh', zsh);
    if ('command' in request) endShell(run(tree!, state));
    else useFileTool(request, state);
    const { skippedGit, effects } = analysis;
    return skippedGit === 'matters' || (skippedGit && effects.some(dependsOnGit))
      ? pass(zsh, true)
      : analysis;
  };

  const asBash = pass(false);
  const alsoZsh =
    asBash.zshDiffers === 'surely' || (asBash.zshDiffers === 'maybe' && env.SHELL?.endsWith('zsh'));
  return alsoZsh ? [asBash, pass(true)] : [asBash];
}
