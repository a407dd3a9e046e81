import type { Environment } from '../../folders.ts';
import { databaseOf } from '../../world/file-kinds.ts';
import { isInside } from '../../world/paths.ts';
import type { BytePath } from '../names.ts';
import { isLoss, type Item } from '../records.ts';
import { isBack } from './copies.ts';
import type { Moment } from './moments.ts';

/** What `undo` is to bring back. */
export interface Choice {
  moment: Moment;
  items: Item[];
}

/**
 * A moment's items at some paths. With none, its losses and what went with them, or else its edits.
 */
export function itemsAt(moment: Moment, paths: BytePath[]): Item[] {
  const all = moment.items();
  if (paths.length === 0) {
    return all.some(isLoss) ? all.filter(({ fate }) => fate !== 'edited') : all;
  }
  // A database comes back only with its logs.
  const wholes = paths.map((path) => databaseOf(path) ?? path);
  return all.filter(({ path }) =>
    wholes.some((whole) => isInside(databaseOf(path) ?? path, whole)),
  );
}

/** Those of the items that are still gone or changed. */
export async function stillGone(items: Item[], moment: Moment, env: Environment): Promise<Item[]> {
  const gone: Item[] = [];
  for (const item of items) {
    if (!(await isBack(item, moment.project, env))) gone.push(item);
  }
  // A repository's history is gone for as long as its objects or refs are.
  const isMissed = ({ path, was }: Item): boolean =>
    was.type !== 'history' ||
    gone.some((other) => other.was.type === 'file' && isInside(other.path, path));
  return gone.filter(isMissed);
}

/** The moments that a plain `undo` tries, in order. Output that programs replace comes last. */
function realLosses(moments: Moment[]): Moment[] {
  const open = moments.filter(({ byCall, spent }) => byCall && !spent);
  const ofWorth = (worth: Moment['worth']): Moment[] => open.filter((each) => each.worth === worth);
  return [...ofWorth('work'), ...ofWorth('scratch')];
}

/** The latest loss that has not been made good. With paths, their latest earlier version. */
export async function latestLoss(
  moments: Moment[],
  paths: BytePath[],
  env: Environment,
): Promise<Choice | undefined> {
  const byPath = paths.length > 0;
  for (const moment of byPath ? moments.filter(({ spent }) => !spent) : realLosses(moments)) {
    const items = await stillGone(itemsAt(moment, paths), moment, env);
    const counts = (item: Item): boolean => (byPath ? item.was.type !== 'folder' : isLoss(item));
    if (items.some(counts)) return { moment, items };
  }
  return undefined;
}
