import { isKnown } from '../../holes.ts';
import type { Status } from '../../shell/state.ts';
import { childOf } from '../../world/paths.ts';
import type { Options } from '../options.ts';
import { saver, type Git, type Subcommand } from './context.ts';
import {
  allIndexed,
  entries,
  fileOf,
  INTENDED,
  same,
  setIndex,
  versionIn,
  type Entry,
  type Update,
} from './entries.ts';
import { addCommit, commitOf, headOf, moveRef, setRef, treeOf } from './history.ts';
import { EVERYTHING, pathspec } from './pathspec.ts';
import { stash } from './stash.ts';
import { untrackedFiles } from './untracked.ts';

const asOnDisk = (entry: Entry): Update => [entry, fileOf(entry)];

/** A step that takes only tracked files may pass over one that was only perhaps added. */
function ifTracked(entry: Entry): Update {
  const file = fileOf(entry);
  return [entry, file && entry.index?.doubtful && !entry.base ? { ...file, doubtful: true } : file];
}

const add = saver(
  'A|all u|update f|force n|dry-run p|patch i|interactive N|intent-to-add pathspec-from-file= chmod= renormalize sparse',
  (git, options) => {
    const { operands } = options;
    if (
      !git.follows() ||
      git.isLocked ||
      git.call.state.exported('GIT_INDEX_FILE') ||
      options.has('n', 'p', 'i', 'pathspec-from-file') ||
      !operands.every(isKnown) ||
      (operands.length === 0 && !options.has('A', 'u'))
    )
      return undefined;
    const selects = pathspec(git, operands);
    const tracked = entries(git, selects).filter((entry) => entry.index);
    // One pathspec that matches nothing makes git add nothing at all.
    const absent = operands.filter(
      (spec) => !/^:|[*?[]/.test(spec) && !git.call.files.node(git.absolute(spec), false),
    );
    if (!allIndexed(git, absent)) return undefined;
    const untracked = options.has('u') ? [] : untrackedFiles(git, selects, options.has('f'));
    git.supersedes(
      setIndex(
        git,
        options.has('N')
          ? untracked.map((entry) => [entry, INTENDED])
          : [...tracked.map(options.has('u') ? ifTracked : asOnDisk), ...untracked.map(asOnDisk)],
      ),
    );
    return true;
  },
);

/** Whether the repository has a hook that may reject a commit. */
function checksCommits(git: Git): boolean {
  const { files } = git.call;
  const named = git
    .settings('core.hooksPath')
    .at(-1)
    ?.replace(/^~(?=\/)/, git.call.analysis.around.home);
  const folder =
    named === undefined
      ? `${git.repository!.commonDirectory}/hooks`
      : named[0] === '/'
        ? named
        : childOf(git.root!, named);
  return ['pre-commit', 'commit-msg'].some((name) => files.node(childOf(folder, name)));
}

/**
 * Whether a commit needs something that may not be there: the lock, a message, an author or a
 * signing key.
 */
function lacksSomething(git: Git, options: Options): boolean {
  const hasMessage =
    options.has('F', 'C', 'fixup', 'no-edit', 'allow-empty-message') ||
    options.values('m').some((text) => text.trim());
  const hasAuthor =
    git.settings('user.email').length > 0 ||
    ['GIT_COMMITTER_EMAIL', 'EMAIL'].some((name) => git.call.state.exported(name));
  const signs =
    options.has('S') ||
    (git.settings('commit.gpgSign').at(-1) === 'true' && !options.has('no-gpg-sign'));
  return git.isLocked || !hasMessage || !hasAuthor || signs;
}

function recordCommit(git: Git, changed: Update[], amends: boolean): void {
  const [head, tip] = [headOf(git) ?? 'HEAD', commitOf(git, 'HEAD')];
  const { merging, commits } = git.changes;
  const replaced = amends ? commits.get(tip ?? '') : undefined;
  git.update({ merging: undefined });
  if (!replaced)
    return setRef(git, head, addCommit(git, { parent: tip, merged: merging, amends }, changed));
  // What this command put into the old commit is safe only if the new one has it too.
  const before = treeOf(git, replaced.parent);
  const paths = new Set(changed.map(([{ path }]) => path));
  const carried = entries(git, EVERYTHING).filter(
    (entry) => !paths.has(entry.path) && !same(entry.head, versionIn(before, entry)),
  );
  const lost = moveRef(
    git,
    head,
    addCommit(git, replaced, [...carried.map((entry): Update => [entry, entry.head]), ...changed]),
  )();
  return git.loses('git commit --amend', lost);
}

const commit = saver(
  `a|all m|message= F|file= C|reuse-message= c= t|template= author= date= fixup= squash= trailer= amend allow-empty allow-empty-message dry-run
    p|patch interactive n|no-verify no-edit s|signoff S|gpg-sign=? no-gpg-sign o|only reset-author cleanup=`,
  (git, options) => {
    const { operands } = options;
    git.call.printUnknown();
    if (!git.follows() || options.has('dry-run', 'p', 'interactive') || !operands.every(isKnown))
      return undefined;
    const fromDisk = operands.length > 0 || options.has('a');
    const known = entries(git, pathspec(git, operands));
    // A path that has left the index still counts if HEAD has it.
    const inHead = (spec: string): boolean =>
      known.some(({ path, head }) => head && pathspec(git, [spec])(path));
    if (
      !allIndexed(
        git,
        operands.filter((spec) => !inHead(spec)),
      )
    )
      return undefined;
    const staged = known
      .filter((entry) => fromDisk || entry.index !== INTENDED)
      .map((entry): Update => (fromDisk && entry.index ? ifTracked(entry) : [entry, entry.index]));
    const changed = staged.filter(([entry, version]) => !same(entry.head, version));
    if (changed.length === 0 && !options.has('allow-empty', 'amend')) return undefined;

    const surelyChanged = changed.filter(
      ([{ head }, version]) => !head?.doubtful && !version?.doubtful,
    );
    const record = (): Status => {
      git.supersedes(setIndex(git, staged));
      recordCommit(git, changed, options.has('amend'));
      // Text that the command wrote may be what the file held anyway, and then there is nothing to
      // commit.
      return (
        surelyChanged.length === 0 ||
        surelyChanged.some(([, version]) => !version?.content) ||
        undefined
      );
    };
    const mayRefuse =
      (!fromDisk &&
        (git.changes.conflicts.length > 0 ||
          known.some((entry) => entry.unsettled && entry.index !== INTENDED))) ||
      (!options.has('allow-empty') && surelyChanged.length === 0) ||
      (!options.has('n') && checksCommits(git)) ||
      lacksSomething(git, options);
    return mayRefuse ? git.call.mayFail(record) : record();
  },
);

export const SAVING: Record<string, Subcommand> = { 'add stage': add, commit, stash };
