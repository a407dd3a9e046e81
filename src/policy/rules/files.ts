import type { TrackedEffect } from '../../effects.ts';
import { HOLE } from '../../holes.ts';
import { isInside } from '../../world/paths.ts';
import { isSystemFolder } from '../places.ts';
import { changedPath, seriousLosses, takesTree, type Rule } from '../rule.ts';

const GITS_OWN =
  /^(?:HEAD|index|config|packed-refs|shallow|(?:objects|refs|logs|reftable|modules|worktrees)(?:\/.*)?)?$/;

export const systemPath: Rule = {
  id: 'fs/system-path',
  verdict: 'deny',
  message: 'this would wipe out a system folder or the home folder',
  advice: 'Name the exact path you mean, and check that no variable in it is empty.',
  description:
    'Deleting, moving or recursively re-permissioning `/`, a system folder or the home folder. A variable that nothing sets is also tried as empty.',
  examples: {
    stops: ['rm -rf ~', 'rm -rf "$PREFIX/"*', 'chmod -R 777 /', 'ssh prod "rm -rf /"'],
    passes: ['PREFIX=dist; rm -rf "$PREFIX/"*', 'chmod -R u+w lib'],
  },
  applies(effect, { places }) {
    const path = effect.machine
      ? effect.path?.replace(/(?<=.)\/\uFDD4$|(?<=^\/)\uFDD4$/, '')
      : changedPath(effect);
    if (path === undefined || !takesTree(effect) || effect.kind === 'edit') return false;
    if (effect.machine)
      return effect.recursive && isSystemFolder(path) && effect.path !== `/tmp/${HOLE.wildcard}`;
    return (
      isInside(places.home, path) ||
      (effect.folder && isSystemFolder(path) && path !== places.project) ||
      /^\/(?:s?bin|lib\w*|etc|var|tmp)$/.test(path)
    );
  },
};

export const projectRoot: Rule = {
  id: 'fs/project-root',
  verdict: 'deny',
  message: 'this would remove the whole project',
  advice: 'Name the folder inside the project that you mean.',
  description: 'Deleting or moving the project, or a folder that holds it.',
  examples: { stops: ['rm -rf "$PWD"', 'cd .. && mv project old'], passes: ['rm -rf "$PWD/dist"'] },
  applies(effect, { places }) {
    const path = changedPath(effect);
    return (
      path !== undefined &&
      (effect.kind === 'delete' || effect.kind === 'move') &&
      [places.project, ...places.workTrees.slice(0, 1)].some((root) => isInside(root, path))
    );
  },
};

export const gitFolder: Rule = {
  id: 'fs/git-folder',
  verdict: 'deny',
  message: "this would damage git's own files, which hold the project's history",
  advice: 'Use a git command for this, or ask the user.',
  description:
    'Deleting `.git`, or changing its objects, refs, index or HEAD by hand. Hooks, `info/exclude`, stale locks and edits to `config` pass.',
  examples: {
    stops: ['rm -rf .git', 'echo x > .git/HEAD'],
    passes: ['rm -f .git/index.lock', 'echo tmp >> .git/info/exclude'],
  },
  applies(effect, { places }) {
    const path = changedPath(effect);
    const inside =
      path === undefined || effect.kind === 'permissions' ? undefined : places.inGitFolder(path);
    return (
      inside !== undefined &&
      GITS_OWN.test(inside) &&
      !inside.endsWith('.lock') &&
      !(inside === 'config' && (effect.kind === 'edit' || effect.rewrite === 'revised')) &&
      !(effect.kind === 'create' && effect.folder)
    );
  },
};

export const protectedPath: Rule = {
  id: 'fs/protected-path',
  verdict: 'deny',
  message: 'this would change a path that the configuration protects',
  advice: 'Leave it as it is, or ask the user.',
  description: 'Any change to a path listed under `paths.protected`.',
  examples: { stops: [], passes: [] },
  applies(effect, { places }) {
    const guarded = places.configured.protected;
    if (guarded.entries.length === 0) return false;
    const isGuarded = (path: string): boolean => guarded.holdersOf(path).length > 0;
    const path = changedPath(effect);
    if (path === undefined) return effect.losses?.().filter((loss) => isGuarded(loss.path));
    return isGuarded(path) || (takesTree(effect) && places.holdsProtected(path));
  },
};

/** It takes what no one has named, or all that a folder holds. */
function sweeps({ kind, recursive, folder, swept, certainty }: TrackedEffect): boolean {
  if (kind !== 'delete' && kind !== 'permissions') return false;
  return Boolean((recursive && folder) || swept || certainty);
}

export const outsideProject: Rule = {
  id: 'fs/outside-project',
  verdict: 'deny',
  message: 'this would change files outside the project',
  advice: 'Work in the project or a temporary folder, or ask the user.',
  description:
    'A change outside the project, also through `..` or a symlink. Creating, editing, replacing, moving or removing named files only asks, as do git steps in another checkout, unless you set a verdict for this rule. Recursive or swept deletes and permission changes, and any change to a system folder or a credential store, are denied. Temporary folders, caches, and making a folder or a clone pass.',
  examples: {
    stops: ['echo x >> ~/.bashrc', 'rm -rf link-to-docs/', 'git -C ../other-project reset --hard'],
    passes: ['echo x > /tmp/out', 'rm link-to-docs', 'mkdir ~/new'],
  },
  applies(effect, { places, hookChange }) {
    const isDiscard = effect.kind === 'discard-git-work';
    const path = isDiscard && effect.losses ? effect.path : changedPath(effect);
    const makesFolder = effect.kind === 'create' && effect.folder;
    if (path === undefined || makesFolder || places.zoneOf(path) !== 'outside') return false;
    return isDiscard ? seriousLosses(effect) : hookChange(effect) !== 'unrelated';
  },
  onlyAsks: (effect, { places }) =>
    !sweeps(effect) &&
    !places.isOffLimits(effect.path!, takesTree(effect) && effect.kind !== 'edit'),
};

export const preciousFile: Rule = {
  id: 'fs/precious-file',
  verdict: 'ask',
  message: 'this would destroy settings, a key or a database that git cannot bring back',
  advice: 'Append to it or edit it in place, copy it first, or ask the user.',
  description: 'Deleting or replacing an `.env` file, a key or a database, by any means.',
  examples: {
    stops: ['rm .env', 'echo DEBUG=1 > .env', 'truncate -s 0 data/app.sqlite'],
    passes: ['echo DEBUG=1 >> .env', 'cp .env .env.bak && rm .env'],
  },
  applies(effect) {
    if (
      (effect.kind !== 'delete' && effect.kind !== 'overwrite') ||
      effect.rewrite === 'revised' ||
      !effect.mayBePrecious
    )
      return false;
    const lost = seriousLosses(effect);
    return lost.some((loss) => loss.precious) && lost;
  },
};

export const unsavedWork: Rule = {
  id: 'fs/unsaved-work',
  verdict: 'ask',
  message: 'this would destroy work that exists nowhere else',
  advice: 'Commit or move it first, or ask the user.',
  description:
    "A recursive, globbed or `find` delete of unsaved work, or a copy, a move or a program's output over it. A plain `rm` of named files asks only for uncommitted edits.",
  examples: {
    stops: [
      'rm -rf notes',
      'rm src/app.js',
      'mv lib/util.js src/app.js',
      'git show HEAD:src/app.js > src/app.js',
    ],
    passes: [
      'rm -rf dist docs',
      'rm notes/ideas.md',
      'mv notes ideas',
      'sort src/app.js > /tmp/t && mv /tmp/t src/app.js',
    ],
  },
  applies(effect) {
    if (effect.kind === 'overwrite') return !effect.rewrite && seriousLosses(effect);
    return (
      effect.kind === 'delete' &&
      seriousLosses(effect).filter(
        (loss) => effect.recursive || effect.swept || loss.kind === 'edited' || loss.git,
      )
    );
  },
};

export const unknownTarget: Rule = {
  id: 'fs/unknown-target',
  verdict: 'ask',
  message: 'this would destroy something, and what is only known when it runs',
  advice: 'Work out the path first, then spell it out in the command.',
  description:
    'A delete, overwrite, move or git discard whose target is unknown, or partly known and may be unsaved work.',
  examples: {
    stops: ['rm -rf "$DIR"', 'rm -rf "src/$(pick)"'],
    passes: ['rm -rf "${DIR:-dist}"', 'rm -rf "dist/$(pick)"'],
  },
  applies: (effect) =>
    effect.certainty === 'unknown' &&
    effect.kind !== 'create' &&
    effect.kind !== 'edit' &&
    (effect.kind !== 'permissions' || effect.recursive === true) &&
    !(effect.machine && effect.kind === 'overwrite'),
};
