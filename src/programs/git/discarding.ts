import { isKnown } from '../../holes.ts';
import type { Outcome } from '../../shell/call.ts';
import type { Loss } from '../../world/loss.ts';
import { Stream } from '../../world/stream.ts';
import type { Options } from '../options.ts';
import { subcommand, type Git, type Subcommand } from './context.ts';
import {
  entries,
  isCertain,
  MAX_UNCHANGED,
  same,
  setIndex,
  versionIn,
  type Update,
} from './entries.ts';
import { commitOf, headOf, moveRef, treeOf } from './history.ts';
import { EVERYTHING, pathspec } from './pathspec.ts';
import { restoreFiles, type Reach } from './restoring.ts';
import { carryOver, switchTo } from './switching.ts';

function specsOf(git: Git, options: Options, operands: string[]): string[] {
  const file = options.value('pathspec-from-file');
  return file === undefined
    ? operands
    : git.call.files
        .read(file === '-' ? file : git.absolute(file))
        .text.split(/[\n\0]/)
        .filter(Boolean);
}

const takesAll = (spec: string): boolean => /^(?:\.\/?|:\/?|\*)$/.test(spec);

function restorePaths(git: Git, specs: string[], reach: Reach): void {
  git.discard(`git ${git.name}`, () => restoreFiles(git, pathspec(git, specs), reach), {
    guessed: !specs.every(isKnown),
    swept: specs.length === 0 || specs.some(takesAll),
  });
}

function unstage(git: Git, specs: string[], source = 'HEAD'): void {
  if (!git.repository) return;
  const tree = treeOf(git, source === 'HEAD' ? source : (commitOf(git, source) ?? 'HEAD'));
  const updates = entries(git, pathspec(git, specs), { trees: [tree] }).map((entry): Update => [
    entry,
    versionIn(tree, entry),
  ]);
  git.supersedes(setIndex(git, updates));
}

/**
 * Moves the branch and leaves the files. The work of the undone commits now lies in them, where a
 * later discard would take it.
 */
function undoCommits(git: Git, target: string): void {
  const { facts } = git.call.analysis.around;
  const tree = treeOf(git, target);
  const all = entries(git, EVERYTHING, { trees: [tree] });
  const undone = all.filter((entry) => entry.head && !same(entry.head, versionIn(tree, entry)));
  // A file that was edited before the command stands for the version it began as. One that was
  // deleted then stands for nothing.
  const origins = undone.flatMap(({ path, head, base }) =>
    head !== base ? (head!.origin ?? []) : facts.stat(path) ? path : [],
  );
  const losses = moveRef(git, headOf(git) ?? 'HEAD', target)();
  const whole = origins.every((origin) => git.call.state.disk.keeps(origin));
  const moved = whole ? losses.filter((loss) => loss.kind === 'commits') : [];
  git.update({
    popped: [
      ...git.changes.popped,
      ...moved.map((loss) => ({ loss, origins, partial: all.length >= MAX_UNCHANGED })),
    ],
  });
  if (losses.length > moved.length)
    git.discard('git reset', () => losses.filter((loss) => !moved.includes(loss)));
}

/** `git reset --keep` moves the branch and its files, and unstages the local changes. */
function keepChanges(git: Git, revision: string): Outcome {
  const target = git.repository && commitOf(git, revision);
  const move = (): void =>
    git.discard('git reset --keep', () => moveRef(git, headOf(git) ?? 'HEAD', target)());
  // It does not refresh the index first, so a file that was merely touched makes it refuse.
  return target === undefined
    ? move()
    : git.call.mayFail(() => carryOver(git, target, () => (move(), unstage(git, []))));
}

/**
 * `git reset --hard`, or else `--merge`, which keeps edits that are not staged and refuses if a
 * file has both kinds.
 */
function resetFiles(git: Git, revision: string, hard: boolean): void {
  const discard = (): Loss[] => {
    const target = revision === 'HEAD' ? undefined : commitOf(git, revision);
    const staged = hard
      ? []
      : entries(git, EVERYTHING).filter(({ head, index }) => !same(head, index));
    if (
      staged.some(
        (entry) =>
          entry.index &&
          entry.file &&
          !entry.unsettled &&
          !same(entry.index, entry.file) &&
          isCertain(entry),
      )
    )
      return [];
    const chosen = new Set(
      staged
        .filter(({ index, file }) => !file || same(index, file) || index?.doubtful || file.doubtful)
        .map(({ path }) => path),
    );
    const stays =
      revision === 'HEAD' ||
      (target === undefined && isKnown(revision) && !git.call.analysis.disturbed);
    const files = restoreFiles(git, hard ? EVERYTHING : (path) => chosen.has(path), {
      index: true,
      source: revision,
    });
    return stays ? files : [...files, ...moveRef(git, headOf(git) ?? 'HEAD', target)()];
  };
  git.discard(`git reset --${hard ? 'hard' : 'merge'}`, discard, { swept: true });
}

/**
 * Splits `[revision] [--] paths…` as git does when there are no dashes: the first word is a
 * revision if it names one.
 */
function revisionAndPaths(
  git: Git,
  { operands, dashes }: Options,
): { revision?: string; paths: string[] } {
  const [first] = operands;
  if (first === undefined || dashes === 0) return { paths: operands };
  // Looking at the disk first spares a git query for the usual `git checkout branch`.
  const mayBePath =
    operands.length > 1 ||
    /^:|[*?[]/.test(first) ||
    git.call.files.node(git.absolute(first), false) !== undefined ||
    (git.isHidden && first === '.');
  const isRevision =
    dashes !== undefined ||
    !mayBePath ||
    first === 'HEAD' ||
    (git.repository !== undefined && commitOf(git, first) !== undefined);
  return isRevision ? { revision: first, paths: operands.slice(1) } : { paths: operands };
}

const reset = subcommand(
  'hard soft mixed merge keep p|patch q|quiet pathspec-from-file=',
  (git, options) => {
    const { revision = 'HEAD', paths } = revisionAndPaths(git, options);
    if (options.has('hard')) return resetFiles(git, revision, true);
    // Like --keep, it may refuse over a file that was merely touched.
    if (options.has('merge')) return git.call.mayFail(() => resetFiles(git, revision, false));
    if (options.has('p')) return undefined;
    const moves = paths.length === 0 && revision !== 'HEAD';
    if (moves && options.has('keep')) return keepChanges(git, revision);
    // After a switch, the undone work lies in files that the first pass has not seen.
    const target =
      moves && git.follows(git.changes.previous !== undefined)
        ? commitOf(git, revision)
        : undefined;
    if (target !== undefined) undoCommits(git, target);
    if (!options.has('soft')) unstage(git, specsOf(git, options, paths), moves ? 'HEAD' : revision);
    return undefined;
  },
);

const checkout = subcommand(
  'b= B= orphan= f|force p|patch m|merge ours theirs detach t|track=? conflict= pathspec-from-file=',
  (git, options) => {
    const create = options.value('b') ?? options.value('B') ?? options.value('orphan');
    const { revision, paths } =
      create === undefined
        ? revisionAndPaths(git, options)
        : { revision: options.operands[0], paths: [] };
    const specs = specsOf(git, options, paths);
    if (specs.length > 0 || options.has('p'))
      return restorePaths(git, specs, {
        index: revision !== undefined,
        source: revision,
        overlay: true,
      });
    // One unknown word is nearly always a branch, but from xargs or a loop it may as well be a
    // file.
    if (
      create === undefined &&
      revision !== undefined &&
      !isKnown(revision.slice(0, 1)) &&
      options.dashes === undefined &&
      git.call.state.input === Stream.EMPTY
    )
      return restorePaths(git, [revision], { index: false });
    return switchTo(git, revision, {
      create,
      resets: options.has('B'),
      force: options.has('f'),
      detach: options.has('detach'),
    });
  },
);

export const DISCARDING: Record<string, Subcommand> = {
  reset,
  checkout,
  switch: subcommand(
    'c|create= C|force-create= orphan= f|force|discard-changes d|detach t|track=?',
    (git, options) =>
      switchTo(git, options.operands[0], {
        create: options.value('c') ?? options.value('C') ?? options.value('orphan'),
        resets: options.has('C'),
        force: options.has('f'),
        detach: options.has('d'),
      }),
  ),
  restore: subcommand(
    's|source= S|staged W|worktree p|patch ours theirs pathspec-from-file=',
    (git, options) => {
      const specs = specsOf(git, options, options.operands);
      if (specs.length === 0 && !options.has('p')) return;
      if (options.has('S') && !options.has('W')) unstage(git, specs, options.value('s'));
      else
        restorePaths(git, specs, {
          index: options.has('S'),
          source: options.value('s') ?? (options.has('S') ? 'HEAD' : undefined),
        });
    },
  ),
  'checkout-index': subcommand('a|all f|force prefix= temp stdin', (git, options) => {
    if (options.has('f') && !options.value('prefix') && !options.has('temp'))
      restorePaths(git, options.has('a') ? ['.'] : options.operands, { index: false });
  }),
  'read-tree': subcommand('u reset n|dry-run', (git, options) => {
    if (options.has('u') && options.has('reset') && !options.has('n'))
      restorePaths(git, [], { index: true, source: options.operands[0] ?? 'HEAD' });
  }),
  apply: subcommand('R|reverse check stat cached', (git, options) => {
    git.call.analysis.disturbed = true;
    // `git diff | git apply -R` is a restore, and the patch is gone with the pipe.
    const piped =
      options.operands.every((path) => path === '-') &&
      !git.call.state.input.authored &&
      git.call.state.input.sources.length === 0;
    if (options.has('R') && piped && !options.has('check', 'stat', 'cached'))
      restorePaths(git, [], { index: false });
  }),
};
