import { childOf } from '../../world/paths.ts';
import { asFile, type Owner } from '../entries.ts';
import type { BytePath } from '../names.ts';
import type { Item, Version } from '../records.ts';
import { EMPTY_TREE, type Difference, type Git } from '../store/git.ts';
import type { RepositoryState } from '../store/state.ts';
import { stagedIn } from '../survey/repositories.ts';
import { tipsOf, type Comparison } from './comparison.ts';
import { keepsWork } from './similarity.ts';

type Tip = Extract<Version, { type: 'stash' | 'commits' }>;

/** Past these, nothing more is compared, and what was dropped counts as lost. */
const MAX_COMPARED_FILES = 200;
const MAX_COMPARED_TIPS = 50;

function droppedTips(earlier: RepositoryState, now: RepositoryState): Tip[] {
  const named = Object.entries(earlier.refs).map(([ref, id]): Tip => {
    const label = ref.replace(/^refs\/heads\//, 'branch ').replace(/^refs\/tags\//, 'tag ');
    return { type: 'commits', id, ref, label };
  });
  const isDetached = earlier.head !== undefined && !named.some(({ id }) => id === earlier.head);
  const detached: Tip[] = isDetached ? [{ type: 'commits', id: earlier.head!, label: 'HEAD' }] : [];
  const stashes = earlier.stashes.map((stash): Tip => ({ type: 'stash', ...stash }));
  const staying = new Set(tipsOf(now));
  return [...named, ...detached, ...stashes].filter(({ id }) => !staying.has(id));
}

/** The commits that only these tips reached, and with a leading dash those that they rest on. */
function onlyBehind(git: Git, tips: Tip[], now: RepositoryState): Promise<string[]> {
  const revisions = [...tips.map(({ id }) => id), ...now.stashes.map(({ id }) => `^${id}`)];
  return git.lines(['rev-list', '--boundary', '--stdin', '--not', '--all'], revisions);
}

/** A stash has up to three trees: the files, the index and the untracked files. */
async function changesIn(git: Git, tip: Tip, base: string, empty: string): Promise<Difference[]> {
  const between = (from: string, to: string): Promise<Difference[]> =>
    git.differences('diff-tree', [from, to]);
  if (tip.type === 'commits') return between(base, tip.id);
  const parts = await Promise.all([
    between(`${tip.id}^1`, tip.id),
    between(`${tip.id}^1`, `${tip.id}^2`),
    between(empty, `${tip.id}^3`).catch(() => []),
  ]);
  return parts.flat();
}

/** Whether the work in some of git's blobs lives on, in a file or elsewhere in git. */
async function liveOn(
  comparison: Comparison,
  workTree: BytePath,
  changes: Difference[],
  owner: Owner | undefined,
): Promise<boolean> {
  const { look, texts } = comparison;
  const versions = await comparison.otherVersionsIn(workTree);
  const holders = comparison.holdersOf(changes.flatMap(({ to }) => to ?? []));
  const doubted: Difference[] = [];
  for (const change of changes) {
    const { to } = change;
    const path = childOf(workTree, change.path);
    // Even where some of it is lost, what has reached the files is still this owner's.
    for (const heir of [path, ...(holders.get(to ?? '') ?? [])]) comparison.bequeath(heir, owner);
    if (to === undefined || holders.has(to) || versions.ids.has(to)) continue;
    if ((await look.repositories.committed(path, 'now')) !== to) doubted.push(change);
  }
  if (!owner) comparison.inheritingHistory.add(workTree);
  if (doubted.length > MAX_COMPARED_FILES) return false;
  await texts.prefetch(doubted.flatMap(({ from, to }) => [from, to]));
  for (const change of doubted) {
    const path = childOf(workTree, change.path);
    const file = asFile(look.state.tree.get(path));
    const work = await texts.inGit(change.to);
    const base = await texts.inGit(change.from);
    const keeps = (later?: Buffer): boolean =>
      Boolean(work && later && keepsWork(work, later, { base }));
    if (keeps(file && texts.current(path, file))) continue;
    if (!keeps(await texts.inGit(versions.byPath.get(path)?.[0]))) return false;
  }
  return true;
}

async function tipItems(
  comparison: Comparison,
  workTree: BytePath,
  earlier: RepositoryState,
  now: RepositoryState,
): Promise<Item[]> {
  const { repositories, state } = comparison.look;
  const git = repositories.gitAt(workTree, true);
  const tips = droppedTips(earlier, now);
  if (!git || tips.length === 0) return [];
  // Usually a branch has only moved forward.
  if ((await onlyBehind(git, tips, now).catch(() => ['unknown'])).length === 0) return [];
  const items: Item[] = [];
  for (const [at, tip] of tips.entries()) {
    const item: Item = { path: workTree, was: tip, fate: 'deleted' };
    const lines =
      at < MAX_COMPARED_TIPS && (await onlyBehind(git, [tip], now).catch(() => undefined));
    if (lines && lines.length === 0) continue;
    items.push(item);
    if (!lines) continue;
    const authors = new Set(lines.filter((id) => id[0] !== '-').map(state.agentCommits.get));
    const [conversation] = authors;
    if (authors.size === 1 && conversation) item.owner = { conversation, how: 'wrote' };
    const empty = EMPTY_TREE[now.format];
    const base = lines.find((id) => id[0] === '-')?.slice(1) ?? empty;
    const changes = await changesIn(git, tip, base, empty).catch(() => []);
    // A commit that only deletes, or is empty, leaves no text to look for.
    const hasMovedOn = tip.type === 'stash' || tip.ref === undefined || tip.ref in now.refs;
    const isTraceable = changes.some(({ to }) => to) || (hasMovedOn && changes.length > 0);
    if (!isTraceable || !(await liveOn(comparison, workTree, changes, item.owner))) continue;
    item.fate = 'edited';
    comparison.hasNewCustodian ||= !item.owner && tip.type === 'commits';
  }
  return items;
}

async function stagedItems(
  comparison: Comparison,
  root: BytePath,
  earlier: RepositoryState,
  now: RepositoryState,
): Promise<Item[]> {
  const { repositories, state } = comparison.look;
  const items: Item[] = [];
  for (const [name, { id, mode, owner }] of Object.entries(earlier.staged)) {
    const path = childOf(root, name);
    if (id === undefined || !mode.startsWith('100') || id.startsWith(EMPTY_BLOB[now.format]))
      continue;
    const isStillThere =
      stagedIn(now, name)?.id === id ||
      asFile(state.tree.get(path))?.id === id ||
      (await repositories.committed(path, 'now')) === id;
    if (isStillThere) continue;
    const change = {
      path: name,
      mode,
      from: await repositories.committed(path, 'earlier'),
      to: id,
    };
    const livesOn =
      items.length < MAX_COMPARED_FILES && (await liveOn(comparison, root, [change], owner));
    items.push({
      path,
      was: { type: 'staged', root, mode, id },
      fate: livesOn ? 'edited' : 'deleted',
      owner,
    });
  }
  return items;
}

/** `git add -N` stages this in a file's place. */
const EMPTY_BLOB = { sha1: 'e69de29bb2d1d643', sha256: '473a0f4c3be8a936' };

/** What became of the branches, stashes and staged text of the repositories that still work. */
export async function historyItems(comparison: Comparison): Promise<Item[]> {
  const { repositories } = comparison.look;
  let items: Item[] = [];
  for (const [workTree, earlier] of repositories.before) {
    const now = repositories.now(workTree);
    if (!earlier || !now || comparison.damaged.has(workTree)) continue;
    items = items.concat(
      await tipItems(comparison, workTree, earlier, now),
      await stagedItems(comparison, workTree, earlier, now),
    );
  }
  return items;
}
