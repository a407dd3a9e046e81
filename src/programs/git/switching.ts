import type { Outcome } from '../../shell/call.ts';
import type { Git } from './context.ts';
import {
  checkOut,
  entries,
  isCertain,
  isObstructed,
  same,
  setIndex,
  versionIn,
  type Entry,
  type Update,
} from './entries.ts';
import { commitOf, headOf, moveRef, refsOf, setRef, treeOf } from './history.ts';
import { EVERYTHING } from './pathspec.ts';
import { restoreFiles } from './restoring.ts';
import { ignoredAmong } from './untracked.ts';

interface Switch {
  /** A branch to make, or with `resets` to move. */
  create?: string;
  resets: boolean;
  force: boolean;
  detach: boolean;
}

/**
 * Whether a branch brings a path that is already on the disk. One cheap query settles the usual
 * switch, which does not.
 */
function bringsExisting({ repository, call }: Git, revision: string): boolean {
  if (!repository || revision === 'HEAD' || revision.startsWith('-')) return false;
  const added = repository.paths([
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--no-renames',
    '--diff-filter=A',
    'HEAD',
    revision,
    '--',
  ]);
  return added.some((path) => call.state.disk.at(path));
}

/**
 * Carries the files over to another commit, keeping local changes, and then calls `arrive`. Git
 * refuses if a change is in the way.
 */
export function carryOver(git: Git, commit: string, arrive: () => void): Outcome {
  const tree = treeOf(git, commit);
  const updates = entries(git, EVERYTHING, { trees: [tree] })
    .map((entry): Update => [entry, versionIn(tree, entry)])
    .filter(([{ head, index }, version]) => !same(head, version) && !same(index, version));
  // An ignored file is not in the way: git overwrites it without a word.
  const ignored = ignoredAmong(
    git,
    updates.flatMap(([{ path, index, file }]) => (file && !index ? [path] : [])),
  );
  const blocks = ({ path, head, index, file }: Entry): boolean =>
    !same(head, index) || (file !== undefined && !same(index, file) && !ignored.has(path));
  const written = updates.map(([entry]) => entry);
  const blocking = written.filter(blocks);
  const go = (): undefined => {
    const lost = checkOut(git, updates).filter((loss) => ignored.has(loss.path));
    git.loses(`git ${git.name}`, lost);
    setIndex(git, updates);
    return void arrive();
  };
  if (blocking.some(isCertain)) return undefined;
  return blocking.length > 0 || isObstructed(git, written) ? git.call.mayFail(go) : go();
}

/** The branch or commit that `-` stands for. */
function previousHead(git: Git): string {
  const named =
    git.changes.previous ??
    git.repository?.lines(['rev-parse', '--symbolic-full-name', '@{-1}'])[0];
  return named?.replace(/^refs\/heads\//, '') ?? '@{-1}';
}

export function switchTo(
  git: Git,
  revision = 'HEAD',
  { create, resets, force, detach }: Switch,
): Outcome {
  const { analysis } = git.call;
  const start = revision === '-' || revision === '@{-1}' ? previousHead(git) : revision;
  const left = headOf(git);
  const wasDetached = left !== undefined && !left.startsWith('refs/');
  // An earlier switch in the same command may have detached HEAD.
  const mayAbandon = wasDetached || git.changes.previous !== undefined;
  const follows = git.follows(
    force || resets || mayAbandon || (!analysis.followsGit && bringsExisting(git, start)),
  );
  const detail = `git ${git.name}${force ? ' --force' : ''}`;
  analysis.disturbed ||= !follows && start !== 'HEAD';
  if (!follows)
    return force || resets ? git.discard(detail, () => []) : git.update({ previous: left });

  const branch = `refs/heads/${create ?? start}`;
  const refs = refsOf(git);
  if (create !== undefined && !resets && refs.has(branch)) return undefined;
  // A name that only a remote has makes a new branch of it.
  const remote = [...refs].find(
    ([name]) => name.startsWith('refs/remotes/') && name.endsWith(`/${start}`),
  );
  const guessed = create === undefined && !refs.has(branch) && !detach ? remote?.[1] : undefined;
  const commit = guessed ?? commitOf(git, start);
  analysis.disturbed ||= commit === undefined;
  const arrive = (): void => {
    if (create !== undefined && resets)
      git.discard(`git ${git.name} over the branch ${create}`, moveRef(git, branch, commit));
    else if (create !== undefined || guessed) setRef(git, branch, commit);
    const head =
      !detach && (create !== undefined || refsOf(git).has(branch))
        ? branch
        : start === 'HEAD' && !detach
          ? undefined
          : commit;
    if (head === undefined) return;
    // Commits made on a detached HEAD are left behind.
    const abandoned = wasDetached ? moveRef(git, 'HEAD', commit)() : [];
    git.loses(detail, abandoned);
    git.update({ head, previous: left });
  };
  if (force)
    git.discard(
      detail,
      () => restoreFiles(git, EVERYTHING, { index: true, source: guessed ?? start }),
      { swept: true },
    );
  return force || commit === undefined || start === 'HEAD'
    ? arrive()
    : carryOver(git, commit, arrive);
}
