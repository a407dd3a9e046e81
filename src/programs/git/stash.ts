import { isKnown } from '../../holes.ts';
import type { Outcome } from '../../shell/call.ts';
import type { Status } from '../../shell/state.ts';
import type { Stash } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { parseOptions } from '../options.ts';
import type { Git, Subcommand } from './context.ts';
import {
  allIndexed,
  checkOut,
  entries,
  fileOf,
  MAX_UNCHANGED,
  same,
  setIndex,
  type Entry,
  type Update,
} from './entries.ts';
import { addCommit, assertAgreed, commitOf, headOf, isNew, release, treeOf } from './history.ts';
import { incoming, mergeIn, type Incoming } from './merging.ts';
import { pathspec } from './pathspec.ts';
import { doubtLeftovers, untrackedFiles } from './untracked.ts';

export function stashesOf(git: Git): readonly Stash[] {
  const real = (): Stash[] =>
    git
      .repository!.lines([
        'rev-list',
        '--walk-reflogs',
        '--no-commit-header',
        '--format=%H %P%x09%s',
        'refs/stash',
        '--',
      ])
      .map((line) => {
        const [id = '', ...parents] = line.split('\t', 1)[0]!.split(' ');
        return { id, parents, label: line.slice(line.indexOf('\t') + 1) };
      });
  return git.changes.stashes ?? real();
}

function pushStash(git: Git, args: string[], takesPaths: boolean): Outcome {
  const options = parseOptions(
    args,
    'm|message= u|include-untracked a|all k|keep-index p|patch S|staged pathspec-from-file= q|quiet',
  );
  const specs = takesPaths ? options.operands : [];
  if (!git.follows(true) || !specs.every(isKnown) || options.has('p', 'S', 'pathspec-from-file'))
    return git.call.runsUnseen();
  git.call.analysis.disturbed ||= options.has('u', 'a');
  const selects = pathspec(git, specs);
  const untracked = options.has('u', 'a') ? untrackedFiles(git, selects, options.has('a')) : [];
  for (const { path } of untracked) git.touches(path);
  const known = entries(git, selects);
  if (known.some((entry) => entry.unsettled) || (!options.has('u', 'a') && !allIndexed(git, specs)))
    return undefined;
  const tracked = known.filter(
    ({ head, index, file }) => (head ?? index) && !(same(head, index) && same(index, file)),
  );
  // With nothing to save git makes no stash, so a later drop takes an older one.
  if (tracked.length + untracked.length === 0) return true;

  const save = (): Status => {
    const { disk } = git.call.state;
    const head = commitOf(git, 'HEAD');
    const commit = (parent: string | undefined, files: Entry[], version: typeof fileOf): string =>
      addCommit(
        git,
        { parent },
        files.map((entry): Update => [entry, version(entry)]),
      );
    const parents = [
      head,
      commit(head, tracked, (entry) => entry.index),
      commit(undefined, untracked, fileOf),
    ];
    git.update({
      stashes: [
        { id: commit(head, tracked, fileOf), label: 'the new stash', parents },
        ...stashesOf(git),
      ],
    });
    const restored = tracked.map((entry): Update => [
      entry,
      options.has('k') ? entry.index : entry.head,
    ]);
    setIndex(git, restored);
    // A file that may be ignored may also stay.
    const taken = untracked.filter(({ file }) => !file!.doubtful);
    for (const { path, file } of untracked) if (file!.doubtful) disk.put(path, file!);
    const saved = new Set(
      [...tracked, ...untracked]
        .flatMap((entry) => fileOf(entry) ?? [])
        .flatMap((file) => disk.carriers('', file).map(([, { origin }]) => origin)),
    );
    const lost = checkOut(git, [
      ...taken.map((entry): Update => [entry, undefined]),
      ...restored,
    ]).filter((loss) => !loss.git && !saved.has(loss.path));
    if (options.has('u', 'a'))
      doubtLeftovers(git, (path, ignored) => (ignored ? options.has('a') : selects(path)));
    // Putting a tracked file back wipes out a folder that has taken its place, and a plain stash
    // does not save that.
    git.loses('git stash', lost);
    // With paths it may report a failure after it has made the stash.
    return specs.length === 0 || undefined;
  };
  const mayRefuse =
    !options.allKnown ||
    git.isLocked ||
    git.changes.conflicts.length > 0 ||
    [...tracked, ...untracked].every(({ file, index }) => file?.doubtful || index?.doubtful);
  return mayRefuse ? git.call.mayFail(save) : save();
}

/** The position of `stash@{2}` or `2`; not a number if it cannot be told. */
const positionOf = (name = '0'): number =>
  Number(/^(?:(?:refs\/)?stash@\{)?(\d+)\}?$/.exec(name === 'stash' ? '0' : name)?.[1]);

const contentsOf = (git: Git, { id, parents: [parent, , others] }: Stash): Incoming[] =>
  incoming(git, treeOf(git, parent), treeOf(git, id), treeOf(git, others));

/** Drops stashes. One that `livesOn` in the files is not lost yet, but will be with them. */
export function dropStashes(git: Git, chosen: readonly Stash[], livesOn = false): Loss[] {
  assertAgreed(git);
  git.update({
    stashes: stashesOf(git).filter((stash) => !chosen.some(({ id }) => id === stash.id)),
  });
  return chosen.flatMap((stash) => {
    const { id, label, parents } = stash;
    if (isNew(id)) return git.lossesOf(release(git, [id, ...parents.slice(1)]));
    const loss: Loss = {
      kind: 'stash',
      path: git.root!,
      minor: git.call.analysis.around.unsaved.ownership.knowledge.isAgentsCommit(id),
      git: { root: git.root!, object: id, label },
    };
    const { disk } = git.call.state;
    const files = disk.placements.size > 0 || livesOn ? contentsOf(git, stash) : [];
    const origins = files.flatMap(({ to }) => to?.origin ?? []);
    if (!livesOn && !(origins.length > 0 && origins.every((origin) => disk.keeps(origin))))
      return [loss];
    git.update({
      popped: [...git.changes.popped, { loss, origins, partial: files.length >= MAX_UNCHANGED }],
    });
    return [{ ...loss, minor: true }];
  });
}

function applyStash(git: Git, name: string | undefined, drops: boolean, branch?: string): Outcome {
  const stash = git.follows(true) ? stashesOf(git)[positionOf(name)] : undefined;
  if (!stash)
    return git.repository && !Number.isNaN(positionOf(name)) ? undefined : git.call.runsUnseen();
  if (branch !== undefined) {
    const before = headOf(git);
    git.call.exec(['git', 'checkout', '-b', branch, stash.parents[0] ?? 'HEAD'], { cwd: git.cwd });
    if (headOf(git) === before) return undefined;
  }
  const all = contentsOf(git, stash);
  // What the index has already, git does not write again, even if the file is gone.
  const files = all.filter(({ entry, to }) => !same(entry.index, to));
  const skipped = all.flatMap(({ entry, to }) =>
    to && same(entry.index, to) && entry.file?.origin !== to.origin ? to : [],
  );
  return mergeIn(git, files, (_, conflicts) => {
    // Only a new file is staged again.
    setIndex(
      git,
      files.flatMap(({ entry, to, untracked }): Update[] =>
        to && !entry.index && !untracked ? [[entry, to]] : [],
      ),
    );
    git.update({ conflicts: [...git.changes.conflicts, ...conflicts] });
    if (drops)
      git.supersedes(dropStashes(git, [stash], true).filter((loss) => loss.kind === 'staged'));
    const lost = git.lossesOf(drops ? skipped : []);
    git.loses('git stash pop', lost);
    return conflicts.length === 0 || undefined;
  });
}

export const stash: Subcommand = (git, args) => {
  const [first = 'push', ...rest] = args;
  const [verb, words] = first.startsWith('-') ? ['push', args] : [first, rest];
  const options = parseOptions(words, '');
  const { operands } = options;
  git.call.printUnknown();
  if (verb === 'list' || verb === 'show') return undefined;
  if (verb === 'push' || verb === 'save') return pushStash(git, words, verb === 'push');
  const apply = (): Outcome => applyStash(git, operands[0], verb === 'pop');
  // With --index, anything that is staged may make git refuse.
  if (verb === 'pop' || verb === 'apply')
    return options.has('index') ? git.call.mayFail(apply) : apply();
  if (verb === 'branch') return applyStash(git, operands[1], true, operands[0]);
  if (verb !== 'drop' && verb !== 'clear' && isKnown(verb)) return undefined;
  const position = verb === 'drop' ? positionOf(operands[0]) : NaN;
  return git.discard(`git stash ${verb}`, () =>
    dropStashes(
      git,
      Number.isNaN(position) ? stashesOf(git) : stashesOf(git).slice(position, position + 1),
    ),
  );
};
