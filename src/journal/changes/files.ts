import { DATABASE_LOGS, databaseOf } from '../../world/file-kinds.ts';
import { parentOf } from '../../world/paths.ts';
import { asFile, hasCopy, identityOf, type Entry } from '../entries.ts';
import type { BytePath } from '../names.ts';
import { isLoss, versionOf, type Fate, type Item } from '../records.ts';
import { contentChanged, type Comparison } from './comparison.ts';
import { fateOf, type Departure } from './fates.ts';
import { withoutSurvivors } from './survivors.ts';

/** Files in `.git` that a person writes. */
const PERSONAL_GIT_FILE = /\/\.git\/(?:hooks\/(?!.*\.sample$).+|config|info\/exclude)$/;
/** Telling a replaced committed file from an edited one costs a question to git. */
const MAX_COMMITTED_COMPARED = 50;
const MAX_DEPARTED = 5000;

function itemOf({ path, before }: Departure, fate: Fate): Item {
  return { path, was: versionOf(before), fate, owner: before.owner, scratch: before.scratch };
}

/** The versions of files that left their paths, sorted by whether the last commit had them. */
async function departuresOf(
  comparison: Comparison,
  isSkipped: (path: BytePath) => boolean,
): Promise<{ unsaved: Departure[]; committed: Departure[] }> {
  const { changes, repositories, pace } = comparison.look;
  const unsaved: Departure[] = [];
  const committed: Departure[] = [];
  for (const [path, change] of changes) {
    const before = asFile(change.before);
    if (!before?.size || !contentChanged(change) || isSkipped(path)) continue;
    if (pace.needsPause) await pace.pause();
    comparison.departedIds.add(identityOf(before));
    const base = await repositories.committed(path, 'earlier');
    const isCommitted = base !== undefined && base === before.id;
    (isCommitted ? committed : unsaved).push({ path, before, after: change.after, base });
  }
  return { unsaved, committed };
}

/** Committed files that went with a loss. Those that git itself took away or moved are left out. */
async function committedCompanions(
  comparison: Comparison,
  committed: Departure[],
): Promise<Item[]> {
  const { repositories } = comparison.look;
  const arrived = new Set(comparison.arrivals.map(([, file]) => file.id));
  const items: Item[] = [];
  let compared = 0;
  for (const departure of committed) {
    const { path, before, after } = departure;
    const isTracked = (await repositories.indexed(path, 'now')) === before.id;
    if (!isTracked && !comparison.damaged.has(repositories.workTreeOf(path)!)) continue;
    if (arrived.has(before.id) && !after) continue;
    if (asFile(after)?.size && ++compared > MAX_COMMITTED_COMPARED) continue;
    const fate = await fateOf(comparison, { ...departure, base: undefined });
    if (fate !== 'edited') items.push(itemOf(departure, 'companion'));
  }
  return items;
}

/** Folders, links and empty files hold no work, but what was lost is not whole without them. */
function emptyCompanions(
  { look }: Comparison,
  restored: Item[],
  isSkipped: (path: BytePath) => boolean,
): Item[] {
  const isGone = (path: BytePath): boolean => {
    const change = look.changes.get(path);
    return change?.before !== undefined && contentChanged(change);
  };
  const topOf = (path: BytePath): BytePath =>
    isGone(parentOf(path)) ? topOf(parentOf(path)) : path;
  const lostTrees = new Set(restored.map(({ path }) => topOf(path)));
  const lostFrom = new Set([...lostTrees].map(parentOf));
  const movedAway = new Set<BytePath>();
  const items: Item[] = [];
  for (const [path, { before, after }] of look.changes) {
    if (!before || before.type === 'regenerable' || !isGone(path) || isSkipped(path)) continue;
    const top = topOf(path);
    if (before.type === 'file' && before.size > 0) movedAway.add(top);
    else if (before.type === 'folder' && /^(?:tool|output)$/.test(before.zone ?? '')) continue;
    else if (lostTrees.has(top) || (!after && lostFrom.has(parentOf(top)))) {
      items.push({ path, was: versionOf(before), fate: 'companion' });
    }
  }
  // A neighbour whose files all live on elsewhere was moved, not lost.
  return items.filter(({ path }) => lostTrees.has(topOf(path)) || !movedAway.has(topOf(path)));
}

/** A database comes back with its logs as they were at that moment, or it would be damaged. */
function withDatabaseLogs({ look }: Comparison, items: Item[]): Item[] {
  const byPath = new Map(items.map((item) => [item.path, item]));
  const entryThen = (path: BytePath): Entry | undefined =>
    look.changes.has(path) ? look.changes.get(path)!.before : look.state.tree.get(path);
  const files = items.filter(({ was }) => was.type === 'file');
  const databases = new Set(files.flatMap(({ path }) => databaseOf(path) ?? []));
  const added: Item[] = [];
  for (const database of databases) {
    for (const path of [database, ...DATABASE_LOGS.map((ending) => database + ending)]) {
      const file = asFile(entryThen(path));
      if (byPath.has(path) || (path === database && !file)) continue;
      added.push({ path, was: file ? versionOf(file) : { type: 'absent' }, fate: 'companion' });
    }
  }
  return [...items, ...added];
}

/** Gives the unsaved versions that are gone or changed, and sets `comparison.heirs`. */
async function unsavedItems(comparison: Comparison, unsaved: Departure[]): Promise<Item[]> {
  const { look, texts, suspects } = comparison;
  if (unsaved.length > MAX_COMMITTED_COMPARED && suspects.length > 0) {
    await texts.prefetch(unsaved.map(({ base }) => base));
  }
  const fates = new Map<Departure, Fate>();
  for (const departure of unsaved) {
    if (look.pace.needsPause) await look.pace.pause();
    fates.set(departure, await fateOf(comparison, departure));
  }
  const gone = unsaved.filter((departure) => fates.get(departure) !== 'edited');
  const lost = new Set(await withoutSurvivors(comparison, gone));
  for (const { before } of gone.slice(0, MAX_DEPARTED)) {
    if (!before.owner && before.id) look.state.departed.set(before.id, Date.now());
  }
  const arrived = new Set(comparison.arrivals.map(([, file]) => identityOf(file)));
  return unsaved.flatMap((departure): Item[] => {
    const { before, after } = departure;
    const identity = identityOf(before);
    if (lost.has(departure)) return [itemOf(departure, fates.get(departure)!)];
    if (!hasCopy(before) || (!after && arrived.has(identity))) return [];
    const hadTwin = !after && look.state.tree.countOf(identity) > 0;
    return [itemOf(departure, hadTwin ? 'companion' : 'edited')];
  });
}

/** What became of each file. `ofDamage` holds the files of repositories that no longer work. */
export async function fileItems(comparison: Comparison, ofDamage: Item[]): Promise<Item[]> {
  const isSkipped = (path: BytePath): boolean =>
    comparison.isGitsOwn(path) && (comparison.damaged.size > 0 || !PERSONAL_GIT_FILE.test(path));
  const { unsaved, committed } = await departuresOf(comparison, isSkipped);
  const items = await unsavedItems(comparison, unsaved);
  if (![...items, ...ofDamage].some(isLoss)) return withDatabaseLogs(comparison, items);
  const all = [...items, ...ofDamage, ...(await committedCompanions(comparison, committed))];
  const restored = all.filter(({ fate, was }) => fate !== 'edited' && was.type === 'file');
  return withDatabaseLogs(comparison, [
    ...all,
    ...emptyCompanions(comparison, restored, isSkipped),
  ]);
}
