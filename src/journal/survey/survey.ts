import { nameOf } from '../../world/paths.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { nearestIn, outermost, type BytePath } from '../names.ts';
import { identityOfFolder } from '../store/location.ts';
import { keepFiles, keepObjects } from './keep.ts';
import type { Look } from './look.ts';
import { Scan } from './scan.ts';

/** Where to start: what the watcher reported and what it cannot report, or else every root. */
async function startingPoints(look: Look): Promise<BytePath[]> {
  const { state, watcher, project } = look;
  const reported = await watcher?.takeChanged();
  const roots = [...state.roots.keys()].filter((root) => {
    // Nothing watches a root's own name.
    const identity = identityOfFolder(root);
    const isSame = identity !== undefined && project.rootIdentities.get(root) === identity;
    if (identity === undefined) project.rootIdentities.delete(root);
    else project.rootIdentities.set(root, identity);
    return !reported || !isSame;
  });
  return reported ? [...reported, ...state.tree.polled, ...roots] : roots;
}

/** The work trees whose repository may have changed. */
function touchedWorkTrees(look: Look, scan: Scan): BytePath[] {
  const { repositories } = look.state;
  const touched = new Set([...scan.workTrees].filter((path) => !repositories.has(path)));
  const paths = [...look.changes.keys(), ...scan.unread.map(({ path }) => path)];
  const changedFolders = new Set(paths.map((path) => nearestIn(look.gitFolders, path)));
  // One that git had rejected may have been mended.
  for (const path of paths) {
    const marker = path.lastIndexOf('/.git/');
    if (marker > 0 && !repositories.has(path.slice(0, marker))) touched.add(path.slice(0, marker));
  }
  const markers = new Set(paths.filter((path) => path.endsWith('/.git')));
  for (const [workTree, { commonDirectory, stale }] of repositories) {
    // A submodule's folder lies inside its parent's.
    const changed = [...changedFolders].some((folder) => folder?.startsWith(commonDirectory));
    if (stale || changed || markers.has(`${workTree}/.git`)) touched.add(workTree);
  }
  return [...touched];
}

/** Work trees in which a path that was ignored and untracked may no longer be. */
function withNewRules(look: Look): BytePath[] {
  const { repositories, changes } = look;
  const rules = [...changes].filter(
    ([path, { before }]) =>
      before !== undefined && (nameOf(path) === '.gitignore' || path.endsWith('/info/exclude')),
  );
  const withNewIndex = [...repositories.before].filter(([workTree, earlier]) => {
    const now = repositories.now(workTree);
    const staged = (state: typeof now): string => Object.keys(state?.staged ?? {}).join('\0');
    return earlier && now && (earlier.head !== now.head || staged(earlier) !== staged(now));
  });
  return outermost([
    ...rules.flatMap(([path]) => repositories.workTreeOf(path) ?? []),
    ...withNewIndex.map(([workTree]) => workTree),
  ]);
}

/**
 * A repository may keep its own folder elsewhere, as a submodule or a bare clone's worktree does.
 */
function addGitFolders(look: Look): BytePath[] {
  const { roots, repositories } = look.state;
  const added: BytePath[] = [];
  for (const { commonDirectory } of repositories.values()) {
    look.gitFolders.add(commonDirectory);
    if (nearestIn(roots, commonDirectory)) continue;
    const until = Date.now() + JOURNAL_LIMITS.keptMilliseconds;
    roots.set(commonDirectory, { reason: 'project', until });
    added.push(commonDirectory);
  }
  return added;
}

/** Brings the tree up to date at and below some paths, with a copy of all that changed there. */
export async function surveyPaths(look: Look, paths: BytePath[]): Promise<void> {
  const scan = new Scan(look);
  await scan.visit(paths);
  for (const workTree of touchedWorkTrees(look, scan)) await look.repositories.refresh(workTree);
  await scan.visit(addGitFolders(look));
  await keepFiles(look, await keepObjects(look, scan.unread.splice(0)));
  for (const workTree of withNewRules(look)) await scan.reconsider(workTree);
  await keepFiles(look, await keepObjects(look, scan.unread));
}

export async function survey(look: Look): Promise<void> {
  await surveyPaths(look, await startingPoints(look));
}
