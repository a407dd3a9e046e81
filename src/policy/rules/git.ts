import { seriousLosses, type Rule } from '../rule.ts';

export const forcePush: Rule = {
  id: 'git/force-push',
  verdict: 'deny',
  message: "this would overwrite the remote's history, whatever others have pushed",
  advice: 'Push normally. On a branch of your own, use git push --force-with-lease.',
  description:
    'A force push in any spelling: `-f`, `+ref`, `--mirror`, or the same through configuration.',
  examples: {
    stops: ['git push -f', 'git push origin +main', 'git push --mirror'],
    passes: ['git push --force-with-lease', 'git push -f --dry-run'],
  },
  applies: (effect) => effect.cause === 'force',
};

export const protectedBranch: Rule = {
  id: 'git/protected-branch',
  verdict: 'deny',
  message: 'this would delete or rewrite a branch that others build on',
  advice: 'Push to another branch and open a pull request.',
  description:
    "Deleting the remote's default branch or one under `protectedBranches`, or `--force-with-lease` to it.",
  examples: {
    stops: ['git push origin :main', 'git switch main && git push --force-with-lease'],
    passes: ['git push origin --delete old-merged', 'git push origin main'],
  },
  applies: ({ branch }, { isProtectedBranch }) =>
    branch !== undefined && (branch.isDefault || isProtectedBranch(branch.name)),
};

export const discardedWork: Rule = {
  id: 'git/unsaved-work',
  verdict: 'ask',
  message: 'this would discard work that exists nowhere else',
  advice: 'Save it first (git stash -u for files, git branch NAME for commits), or ask the user.',
  description:
    '`reset --hard`, `checkout`, `restore`, `clean`, `rm -f`, `stash drop`, `branch -D`, `worktree remove` and their like, when edits, untracked files, a stash or commits would be lost.',
  examples: {
    stops: ['git reset --hard', 'git clean -fd', 'git stash drop', 'git branch -D wip-unmerged'],
    passes: [
      'git stash -u && git reset --hard',
      'git restore lib',
      'git branch keep wip-unmerged && git branch -D wip-unmerged',
    ],
  },
  applies: (effect) => effect.kind === 'discard-git-work' && seriousLosses(effect),
};

export const historyRewrite: Rule = {
  id: 'git/history-rewrite',
  verdict: 'ask',
  message: 'this would rewrite history or erase the way back to it',
  advice: 'Try it in a clone in a temporary folder, or ask the user.',
  description:
    '`filter-branch`, `filter-repo`, expiring the reflog early, and pruning dropped commits at once.',
  examples: {
    stops: ['git filter-repo --path docs', 'git reflog expire --expire=now --all'],
    passes: ['git rebase main', 'git gc'],
  },
  applies: (effect, { places }) =>
    effect.kind === 'rewrite-history' &&
    (effect.machine !== undefined ||
      !effect.path?.startsWith('/') ||
      !places.isDisposable(effect.path)),
};
