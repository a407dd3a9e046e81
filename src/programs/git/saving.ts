import { isKnown } from '../../holes.ts';
import { withEntry } from '../../shell/state.ts';
import type { Stash } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { parseOptions } from '../options.ts';
import { subcommand, type Git, type Subcommand } from './context.ts';
import { commitOf, headOf, newId, pathsBetween, release, setRef } from './history.ts';
import { EVERYTHING, pathspec } from './pathspec.ts';
import { checkOut, setIndex, untrackedFiles, workFiles, workIn } from './work-files.ts';

const add = subcommand('A|all u|update f|force n|dry-run p|patch i|interactive N|intent-to-add pathspec-from-file=', (git, options) => {
  const { operands } = options;
  if (
    !git.follows() ||
    options.has('n', 'p', 'i', 'N', 'pathspec-from-file') ||
    !operands.every(isKnown) ||
    (operands.length === 0 && !options.has('A', 'u'))
  )
    return undefined;
  // One pathspec that matches nothing makes git add nothing at all.
  const missing = operands.some(
    (spec) =>
      !/^:|[*?[]/.test(spec) && !git.call.files.node(git.absolute(spec), false) && workFiles(git, pathspec(git, [spec])).length === 0,
  );
  if (missing) return undefined;
  const selects = pathspec(git, operands);
  const tracked = workFiles(git, selects)
    .filter((file) => file.indexed)
    .map((file) => file.path);
  setIndex(git, [...tracked, ...(options.has('u') ? [] : untrackedFiles(git, selects, options.has('f')))], true);
  return true;
});

const commit = subcommand(
  'a|all m|message= F|file= C= c= t|template= author= date= fixup= squash= trailer= amend allow-empty dry-run p|patch interactive',
  (git, options) => {
    git.call.printUnknown();
    if (!git.follows() || options.has('dry-run', 'p', 'interactive') || !options.operands.every(isKnown)) return undefined;
    const named = options.operands.length > 0;
    const files = workFiles(git, pathspec(git, options.operands)).filter((file) =>
      named || options.has('a') ? file.indexed : file.staged,
    );
    if (files.length === 0 && !options.has('allow-empty', 'amend')) return undefined;
    // A file that was edited again after staging is not saved by the commit.
    const whole = files.filter((file) => named || options.has('a') || !file.unstaged);
    const { changes } = git;
    const id = newId(git);
    const index = new Map(changes.index);
    for (const file of files) index.set(file.path, false);
    git.update({
      index,
      parents: withEntry(changes.parents, id, commitOf(git, 'HEAD')),
      kept: withEntry(
        changes.kept,
        id,
        workIn(
          git,
          whole.map((file) => file.node),
        ),
      ),
      committed: new Map([...changes.committed, ...whole.map((file) => [file.path, file.node] as const)]),
      popped: options.has('a') ? [] : changes.popped,
    });
    setRef(git, headOf(git) ?? 'HEAD', id);
    return true;
  },
);

export function stashesOf(git: Git): readonly Stash[] {
  const real = (): Stash[] =>
    git
      .repository!.lines(['rev-list', '--walk-reflogs', '--no-commit-header', '--format=%H %s', 'refs/stash', '--'])
      .map((line) => ({ id: line.split(' ', 1)[0]!, label: line.slice(line.indexOf(' ') + 1) }));
  return git.changes.stashes ?? real();
}

export const stashLoss = (git: Git, { id, label }: Stash): Loss => ({
  kind: 'stash',
  path: git.root!,
  git: { root: git.root!, object: id, label },
});

function pushStash(git: Git, args: string[], takesPaths: boolean): true | undefined {
  const options = parseOptions(args, 'm|message= u|include-untracked a|all k|keep-index p|patch S|staged pathspec-from-file=');
  const specs = takesPaths ? options.operands : [];
  if (options.has('u', 'a') && git.repository)
    for (const path of untrackedFiles(git, pathspec(git, specs), options.has('a'))) git.touches(path);
  if (!git.follows() || !specs.every(isKnown) || options.has('p', 'S', 'pathspec-from-file')) return undefined;
  const { disk } = git.call.state;
  const selects = pathspec(git, specs);
  const untracked = options.has('u', 'a') ? untrackedFiles(git, selects, options.has('a')) : [];
  const tracked = workFiles(git, selects).filter((file) => file.indexed);
  const files = [...tracked, ...untracked.map((path) => ({ path, node: disk.at(path), committed: false }))];
  // With nothing to save git makes no stash, so a later drop takes an older one.
  if (files.length === 0) return true;
  const id = newId(git);
  const stash = {
    id,
    label: 'the new stash',
    files: new Map(files.map((file) => [file.path, file.node ?? null])),
    staged: tracked.flatMap((file) => file.stagedOnly),
  };
  git.update({
    stashes: [stash, ...stashesOf(git)],
    kept: withEntry(
      git.changes.kept,
      id,
      workIn(
        git,
        files.map((file) => file.node),
      ),
    ),
  });
  setIndex(
    git,
    files.map((file) => file.path),
    false,
  );
  checkOut(git, files);
  return true;
}

/** The position of `stash@{2}` or `2`; not a number if it cannot be told. */
const positionOf = (name = '0'): number => Number(/^(?:(?:refs\/)?stash@\{)?(\d+)\}?$/.exec(name === 'stash' ? '0' : name)?.[1]);

export function dropStashes(git: Git, chosen: readonly Stash[]): Loss[] {
  git.update({ stashes: stashesOf(git).filter((stash) => !chosen.some(({ id }) => id === stash.id)) });
  return chosen.flatMap((stash) =>
    stash.files
      ? [...release(git, stash.id)(), ...(stash.staged ?? []).map((loss) => ({ ...loss, minor: true }))]
      : [stashLoss(git, stash)],
  );
}

function applyStash(git: Git, name: string | undefined, drops: boolean): void {
  const stash = git.follows() ? stashesOf(git)[positionOf(name)] : undefined;
  if (!stash) return;
  for (const [path, node] of stash.files ?? []) git.call.files.replace({ path }, node);
  const paths = stash.files ? [] : pathsBetween(git, commitOf(git, `${stash.id}^`), stash.id);
  // An applied stash may be dropped freely, for its work now lies in the files.
  git.update({ popped: [...git.changes.popped, ...(stash.files ? [] : [{ loss: stashLoss(git, stash), paths }])] });
  if (drops) dropStashes(git, [stash]);
}

const stash: Subcommand = (git, args) => {
  const [first = 'push', ...rest] = args;
  const [verb, words] = first.startsWith('-') ? ['push', args] : [first, rest];
  const { operands } = parseOptions(words, '');
  git.call.printUnknown();
  if (verb === 'list' || verb === 'show') return undefined;
  git.call.analysis.disturbed ||= verb !== 'drop' && verb !== 'clear';
  if (verb === 'push' || verb === 'save') return pushStash(git, words, verb === 'push');
  if (verb === 'pop' || verb === 'apply' || verb === 'branch')
    return applyStash(git, operands[Number(verb === 'branch')], verb !== 'apply');
  if (verb !== 'drop' && verb !== 'clear' && isKnown(verb)) return undefined;
  const position = verb === 'drop' ? positionOf(operands[0]) : NaN;
  return git.discard(`git stash ${verb}`, () => {
    const chosen = Number.isNaN(position) ? stashesOf(git) : stashesOf(git).slice(position, position + 1);
    const applied = git.changes.popped
      .filter(({ paths }) => !workFiles(git, EVERYTHING).some((file) => paths.includes(file.path)))
      .map(({ loss }) => loss.git?.object);
    return dropStashes(git, chosen).map((loss) => ({
      ...loss,
      minor: loss.minor || (loss.kind === 'stash' && applied.includes(loss.git!.object)),
    }));
  });
};

export const SAVING: Record<string, Subcommand> = { 'add stage': add, commit, stash };
