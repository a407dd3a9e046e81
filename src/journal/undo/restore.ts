import { chmodSync } from 'node:fs';
import type { Environment } from '../../folders.ts';
import { quietly, sha256 } from '../../store/private-files.ts';
import { below } from '../../world/paths.ts';
import { hasCopy } from '../entries.ts';
import { compare } from '../looking.ts';
import { onDisk } from '../names.ts';
import type { Project } from '../project.ts';
import { isGitVersion, versionOf, type Item } from '../records.ts';
import { stagedIn } from '../survey/repositories.ts';
import type { Choice } from './choice.ts';
import { isDirect, statOf } from './copies.ts';
import { FileRestorer } from './restore-files.ts';
import { restoreInGit, workTreeOf } from './restore-git.ts';
import { lookNow } from './timeline.ts';

export interface Result {
  item: Item;
  /** Set when it came back under another name, or something had to make way. */
  note?: string;
  failure?: string;
}

export interface Restoration {
  results: Result[];
  /** The id under which what was replaced is kept. */
  replaced?: string;
}

/** What restoring an item would take the place of. */
function replacedBy({ path, was }: Item, { state }: Project): Item[] {
  if (was.type === 'staged') {
    const staged = stagedIn(state.repositories.get(was.root), below(path, was.root));
    if (staged?.id === undefined) return [];
    const { id, mode } = staged;
    return [{ path, was: { type: 'staged', root: was.root, mode, id }, fate: 'replaced' }];
  }
  const entry = isGitVersion(was) || was.type === 'folder' ? undefined : state.tree.get(path);
  if (entry?.type !== 'link' && !(entry?.type === 'file' && hasCopy(entry))) return [];
  return [{ path, was: versionOf(entry), fate: 'replaced' }];
}

function keepReplaced(project: Project, items: Item[], label: string): string | undefined {
  if (items.length === 0) return undefined;
  const id = sha256(`${label} ${Date.now()}`).slice(0, 10);
  const head = project.addRecord(items, [{ id, label, state: 'ended' }]);
  project.state.records.set(head.id, { ...head, spent: true });
  project.commit();
  return id;
}

async function attempt(item: Item, putBack: () => Promise<string | undefined>): Promise<Result> {
  try {
    return { item, note: await putBack() };
  } catch (error) {
    return { item, failure: (error as Error).message };
  }
}

async function restoreLocked({ moment, items }: Choice, env: Environment): Promise<Restoration> {
  const { project } = moment;
  const things = items.filter(({ was }) => was.type !== 'history');
  const inTheWay = things.filter(
    ({ path, was }) =>
      isGitVersion(was) || (isDirect(path) && statOf(path)?.isDirectory() === false),
  );
  await lookNow(project, env, inTheWay.map(workTreeOf));

  const ofFiles = things.filter(({ was }) => !isGitVersion(was));
  const files = new FileRestorer(project, env, ofFiles);
  const current = things.flatMap((item) => replacedBy(item, project));
  const replaced = keepReplaced(project, current, `lookfirst undo ${moment.id}`);

  // Files go first, as they may hold a whole repository.
  const results: Result[] = items
    .filter(({ was }) => was.type === 'history')
    .map((item) => ({ item }));
  for (const item of ofFiles) results.push(await attempt(item, () => files.restore(item)));
  // A folder that may not be written to gets its mode only once it is full.
  for (const { item, failure } of results.toReversed()) {
    const { path, was } = item;
    if (was.type === 'folder' && !failure) quietly(() => chmodSync(onDisk(path), was.mode));
  }
  // Stashes go oldest first, so that they stack up as they were.
  for (const item of things.toReversed()) {
    const { was } = item;
    if (isGitVersion(was))
      results.push(await attempt(item, () => restoreInGit({ ...item, was }, project, env)));
  }
  return { results, replaced };
}

/** Brings the items back. Nothing is tidied away meanwhile, and what they replace is kept. */
export function restore(choice: Choice, env: Environment, spends: boolean): Promise<Restoration> {
  const { project, spend } = choice.moment;
  return project.exclusively(async () => {
    const restoration = await restoreLocked(choice, env);
    if (spends && restoration.results.every(({ failure }) => !failure)) spend();
    // Our own changes are no call's doing, and no loss.
    await compare(project, { env, suspects: [] });
    project.commit();
    return restoration;
  });
}
