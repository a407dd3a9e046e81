import { isKnown } from '../../holes.ts';
import { Stream } from '../../world/stream.ts';
import type { Loss } from '../../world/loss.ts';
import type { Options } from '../options.ts';
import { subcommand, type Git, type Subcommand } from './context.ts';
import { commitOf, headOf, moveRef, pathsBetween, refsOf, setRef } from './history.ts';
import { EVERYTHING, pathspec, type Selection } from './pathspec.ts';
import { checkOut, setIndex, undoneWork, workFiles } from './work-files.ts';

interface Reach {
  /** The index is reset too. */
  index: boolean;
  /** The commit that the files come from; with none, they come from the index. */
  source?: string;
  /** Files that the source lacks are left alone, as `git checkout HEAD -- .` leaves them. */
  overlay?: boolean;
}

function restoreFiles(git: Git, selects: Selection, { index, source, overlay }: Reach): Loss[] {
  const { disk } = git.call.state;
  const elsewhere = source !== undefined && source !== 'HEAD';
  const files = workFiles(git, selects, true).filter((file) =>
    source === undefined ? file.indexed && file.unstaged : file.committed || (file.indexed && (!overlay || elsewhere)),
  );
  // Another commit may track a path that is an untracked file here.
  const arriving = elsewhere
    ? pathsBetween(git, commitOf(git, 'HEAD'), commitOf(git, source), 'A').filter((path) => selects(path) && disk.at(path))
    : [];
  const losses = checkOut(git, [
    ...files.map((file) => ({ ...file, committed: file.committed || source === undefined })),
    ...arriving.map((path) => ({ path, node: disk.at(path), committed: true })),
  ]);
  if (index)
    setIndex(
      git,
      files.map((file) => file.path),
      false,
    );
  git.call.analysis.disturbed ||= elsewhere;
  return [...losses, ...(index ? files.flatMap((file) => file.stagedOnly) : []), ...undoneWork(git, selects)];
}

function specsOf(git: Git, options: Options, operands: string[]): string[] {
  const file = options.value('pathspec-from-file');
  return file === undefined
    ? operands
    : git.call.files
        .read(file === '-' ? file : git.absolute(file))
        .text.split(/[\n\0]/)
        .filter(Boolean);
}

function restorePaths(git: Git, specs: string[], reach: Reach): void {
  git.discard(`git ${git.name}`, () => restoreFiles(git, pathspec(git, specs), reach), !specs.every(isKnown));
}

/** Unstaging loses only a version that neither the commit nor the file has. That is worth a copy, not a question. */
function unstage(git: Git, specs: string[]): void {
  if (!git.repository) return;
  const files = workFiles(git, pathspec(git, specs)).filter((file) => file.staged);
  const losses = files.flatMap((file) => file.stagedOnly).map((loss) => ({ ...loss, minor: true }));
  if (losses.length > 0) git.call.emit({ kind: 'edit', path: git.root, losses: () => losses });
  setIndex(
    git,
    files.map((file) => file.path),
    false,
  );
}

/** Splits `[revision] [--] paths…` as git does when there are no dashes: the first word is a revision if it names one. */
function revisionAndPaths(git: Git, { operands, dashes }: Options): { revision?: string; paths: string[] } {
  const [first] = operands;
  if (first === undefined || dashes === 0) return { paths: operands };
  // Looking at the disk first spares a git query for the usual `git checkout branch`.
  const mayBePath =
    operands.length > 1 ||
    /^:|[*?[]/.test(first) ||
    git.call.files.node(git.absolute(first), false) !== undefined ||
    (git.isHidden && first === '.');
  const isRevision =
    dashes !== undefined || !mayBePath || first === 'HEAD' || (git.repository !== undefined && commitOf(git, first) !== undefined);
  return isRevision ? { revision: first, paths: operands.slice(1) } : { paths: operands };
}

const reset = subcommand('hard soft mixed merge keep p|patch q|quiet pathspec-from-file=', (git, options) => {
  const { revision = 'HEAD', paths } = revisionAndPaths(git, options);
  const head = (): string => headOf(git) ?? 'HEAD';
  if (options.has('hard', 'merge')) {
    return git.discard(`git reset --${options.has('hard') ? 'hard' : 'merge'}`, () => {
      const target = commitOf(git, revision);
      // --merge keeps edits that are not staged.
      const staged = new Set(
        options.has('hard')
          ? []
          : workFiles(git, EVERYTHING)
              .filter((file) => file.staged && !file.unstaged)
              .map((file) => file.path),
      );
      const files = restoreFiles(git, options.has('hard') ? EVERYTHING : (path) => staged.has(path), { index: true, source: revision });
      if (revision === 'HEAD' || (target === undefined && isKnown(revision) && !git.call.analysis.disturbed)) return files;
      // What this command committed goes from the disk along with its commit.
      const undone = [...git.changes.committed].map(([path]) => ({ path, node: git.call.state.disk.at(path), committed: true }));
      const commits = moveRef(git, head(), target);
      return [...files, ...checkOut(git, undone), ...commits()];
    });
  }
  if (options.has('p')) return undefined;
  if (!options.has('soft', 'keep')) unstage(git, specsOf(git, options, paths));
  if (paths.length > 0 || revision === 'HEAD') return undefined;
  if (options.has('keep')) return git.discard('git reset --keep', () => moveRef(git, head(), commitOf(git, revision))());
  const target = git.follows() ? commitOf(git, revision) : undefined;
  if (target === undefined) return undefined;
  // The undone commits' work stays in the files, where a later discard would take it.
  const changed = pathsBetween(git, target, commitOf(git, 'HEAD'));
  const committed = [...git.changes.committed];
  const popped = moveRef(git, head(), target)().map((loss) => ({ loss, paths: changed }));
  git.update({ popped: [...git.changes.popped, ...popped], committed: new Map() });
  // A file that this command committed and then deleted has no other copy.
  const { disk } = git.call.state;
  const gone = committed.flatMap(([path, node]) =>
    node && disk.at(path)?.origin !== node.origin ? git.call.analysis.around.unsaved.lostWith(node, disk, disk) : [],
  );
  if (gone.length > 0) git.discard('git reset', () => gone);
  return setIndex(
    git,
    committed.map(([path]) => path),
    options.has('soft'),
  );
});

/** Switches branch. `create` names a branch to make, or with `resets` to move. */
function switchTo(
  git: Git,
  revision: string | undefined,
  how: { create?: string; resets: boolean; force: boolean; detach: boolean },
): void {
  const { create, resets, force, detach } = how;
  const start = revision ?? 'HEAD';
  git.call.analysis.disturbed = true;
  if (force) git.discard(`git ${git.name} --force`, () => restoreFiles(git, EVERYTHING, { index: true, source: start }));
  if (create !== undefined && resets)
    git.discard(`git ${git.name} over the branch ${create}`, () => moveRef(git, `refs/heads/${create}`, commitOf(git, start))());
  if (!git.follows()) return;
  const branch = `refs/heads/${create ?? start}`;
  const refs = refsOf(git);
  if (create !== undefined && !resets && refs.has(branch)) return;
  if (create !== undefined) setRef(git, branch, commitOf(git, start));
  const remote = [...refs].find(([name]) => name.startsWith('refs/remotes/') && name.endsWith(`/${start}`));
  if (create === undefined && !refs.has(branch) && remote && !detach) setRef(git, branch, remote[1]);
  const head =
    (create !== undefined || refsOf(git).has(branch)) && !detach ? branch : start === 'HEAD' && !detach ? undefined : commitOf(git, start);
  if (head !== undefined) git.update({ head });
}

const checkout = subcommand(
  'b= B= orphan= f|force p|patch m|merge ours theirs detach t|track=? conflict= pathspec-from-file=',
  (git, options) => {
    const create = options.value('b') ?? options.value('B') ?? options.value('orphan');
    const { revision, paths } = create === undefined ? revisionAndPaths(git, options) : { revision: options.operands[0], paths: [] };
    const specs = specsOf(git, options, paths);
    if (specs.length > 0 || options.has('p'))
      return restorePaths(git, specs, { index: revision !== undefined, source: revision, overlay: true });
    // One unknown word is nearly always a branch, but from xargs or a loop it may as well be a file.
    if (
      create === undefined &&
      revision !== undefined &&
      !isKnown(revision.slice(0, 1)) &&
      options.dashes === undefined &&
      git.call.state.input === Stream.EMPTY
    )
      return restorePaths(git, [revision], { index: false });
    return switchTo(git, revision, { create, resets: options.has('B'), force: options.has('f'), detach: options.has('detach') });
  },
);

export const DISCARDING: Record<string, Subcommand> = {
  reset,
  checkout,
  switch: subcommand('c|create= C|force-create= orphan= f|force|discard-changes d|detach t|track=?', (git, options) =>
    switchTo(git, options.operands[0], {
      create: options.value('c') ?? options.value('C') ?? options.value('orphan'),
      resets: options.has('C'),
      force: options.has('f'),
      detach: options.has('d'),
    }),
  ),
  restore: subcommand('s|source= S|staged W|worktree p|patch ours theirs pathspec-from-file=', (git, options) => {
    const specs = specsOf(git, options, options.operands);
    if (specs.length === 0 && !options.has('p')) return;
    if (options.has('S') && !options.has('W')) unstage(git, specs);
    else restorePaths(git, specs, { index: options.has('S'), source: options.value('s') ?? (options.has('S') ? 'HEAD' : undefined) });
  }),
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
      options.operands.every((path) => path === '-') && !git.call.state.input.authored && git.call.state.input.sources.length === 0;
    if (options.has('R') && piped && !options.has('check', 'stat', 'cached')) restorePaths(git, [], { index: false });
  }),
};
