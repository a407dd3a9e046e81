import { isInside } from '../../world/paths.ts';
import { asFile } from '../entries.ts';
import type { BytePath } from '../names.ts';
import { versionOf, type Item } from '../records.ts';
import { GitRefused } from '../store/git.ts';
import type { RepositoryState } from '../store/state.ts';
import type { Look } from '../survey/look.ts';
import { contentChanged, type Comparison } from './comparison.ts';

/**
 * Git drops objects when it packs them. With no new pack, we ask whether it still has all it needs.
 */
async function lacksObjects(look: Look, workTree: BytePath, folder: BytePath): Promise<boolean> {
  const changes = [...look.changes].filter(([path]) => isInside(path, `${folder}/objects`));
  const dropped = changes.some(
    ([, { before, after }]) => asFile(before)?.held === 'object' && !after,
  );
  const packed = changes.some(([path, { before }]) => path.endsWith('.pack') && !before);
  const git = dropped && !packed ? look.repositories.gitAt(workTree) : undefined;
  try {
    await git?.bytes(['rev-list', '--objects', '--all', '--quiet', '--missing=allow-promisor']);
    return false;
  } catch (error) {
    return error instanceof GitRefused;
  }
}

/** Whether the repository lives on in a folder that has just appeared. */
function wasMoved({ repositories }: Look, earlier: RepositoryState): boolean {
  return [...repositories.before].some(([workTree, old]) => {
    const now = old ? undefined : repositories.now(workTree);
    return now !== undefined && now.head === earlier.head && sameRefs(now, earlier);
  });
}

export const sameRefs = (a: RepositoryState, b: RepositoryState): boolean =>
  JSON.stringify([a.refs, a.stashes]) === JSON.stringify([b.refs, b.stashes]);

/** A clone inside the project is no loss if its remote has it all. The project's own always is. */
function holdsWork(look: Look, workTree: BytePath, earlier: RepositoryState): boolean {
  if (earlier.gitDirectory !== earlier.commonDirectory) return false;
  const { unpushed, stashes, staged } = earlier;
  const isMain = workTree === look.project.root;
  return isMain || unpushed || stashes.length > 0 || Object.keys(staged).length > 0;
}

/** These may name objects that came and went within the call, which would break the restored repository. */
function newRefsIn({ changes }: Look, gitDirectory: BytePath): BytePath[] {
  const isRef = (path: BytePath): boolean =>
    isInside(path, `${gitDirectory}/refs`) || isInside(path, `${gitDirectory}/logs`);
  const added = [...changes].filter(([, { before, after }]) => !before && asFile(after));
  return added.map(([path]) => path).filter(isRef);
}

/** The files of each repository that is gone or broken. Sets `comparison.damaged`. */
export async function damageItems(comparison: Comparison): Promise<Item[]> {
  const { look } = comparison;
  const items = new Map<BytePath, Item>();
  for (const [workTree, earlier] of look.repositories.before) {
    if (!earlier) continue;
    const { gitDirectory, identity, owner } = earlier;
    const isSame = look.repositories.now(workTree)?.identity === identity;
    if (isSame && !(await lacksObjects(look, workTree, gitDirectory))) continue;
    // The project is no repository without its own, wherever that has gone.
    if (workTree !== look.project.root && wasMoved(look, earlier)) continue;
    comparison.damaged.add(workTree);
    for (const [path, change] of look.changes) {
      const { before } = change;
      const isGits = isInside(path, gitDirectory) || path === `${workTree}/.git`;
      if (!isGits || !before || before.type === 'regenerable' || !contentChanged(change)) continue;
      items.set(path, { path, was: versionOf(before), fate: 'companion' });
    }
    const lostFiles = [...items.keys()].some((path) => isInside(path, gitDirectory));
    for (const path of lostFiles ? newRefsIn(look, gitDirectory) : []) {
      items.set(path, { path, was: { type: 'absent' }, fate: 'companion' });
    }
    if (lostFiles && holdsWork(look, workTree, earlier)) {
      items.set(workTree, { path: gitDirectory, was: { type: 'history' }, fate: 'deleted', owner });
    }
  }
  return [...items.values()];
}

/** Notes the objects that git has dropped. The vault keeps them while a record may need them. */
export function retireObjects({ changes, state }: Look): void {
  for (const { before, after } of changes.values()) {
    const file = asFile(before);
    if (file?.held !== 'object' || after) continue;
    state.retired.set(file.id!, { serial: state.serial, size: file.size });
  }
}
