import type { Situation } from '../inspect.ts';
import type { Scope } from '../journal/journal.ts';
import { toBytePath } from '../journal/names.ts';
import type { Circumstances } from '../request.ts';
import { parentOf } from '../world/paths.ts';

/** What the journal keeps for a call. All work trees of a repository share the main checkout's. */
export function scopeOf(request: Circumstances, { disk, places }: Situation): Scope {
  const { project } = places;
  const repository = disk.facts.repositoryOf(project);
  const common = repository?.commonDirectory;
  const mainCheckout = common?.endsWith('/.git') ? places.real(parentOf(common)) : undefined;
  const mayKeep = (folder: string | undefined): folder is string =>
    folder !== undefined && !places.isTooWideToKeep(folder);
  // Some people make their home folder a repository.
  const started = places.real(request.startedIn ?? request.cwd);
  const workTree = [repository?.root, project, started].find(mayKeep) ?? project;
  const root = mayKeep(mainCheckout) ? mainCheckout : workTree;
  const folders = [root, workTree, ...places.companionFolders].filter(mayKeep);
  return {
    root: toBytePath(root),
    workTree: toBytePath(workTree),
    folders: [...new Set(folders)].map(toBytePath),
    excluded: [{ base: places.stateFolder }, ...places.configured.disposable.entries],
  };
}
