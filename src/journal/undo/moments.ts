import { remembered } from '../../remembered.ts';
import { quietly } from '../../store/private-files.ts';
import type { Project } from '../project.ts';
import { isLoss, type Item, type RecordHead } from '../records.ts';

/** What went during one call, or between two. */
export interface Moment {
  id: string;
  time: string;
  label: string;
  /** A call ran, or may have. Otherwise the changes are the user's own doing. */
  byCall: boolean;
  worth: RecordHead['worth'];
  spent: boolean;
  project: Project;
  items(): Item[];
  /** Makes a plain `undo` pass over it. The caller holds the project's lock. */
  spend(): void;
}

const WORTHS: RecordHead['worth'][] = ['work', 'scratch', 'edits'];

/** Two items with one key are two versions of one thing. */
function keyOf({ path, was }: Item): string {
  if (was.type === 'stash' || was.type === 'commits') return `${was.id} ${was.label} ${path}`;
  return was.type === 'staged' || was.type === 'history' ? `${was.type} ${path}` : path;
}

const itemsIn = (project: Project, head: RecordHead): Item[] =>
  quietly(() => project.itemsOf(head)) ?? [];

/** Of each thing, the version that was lost first, or else the one that the call began with. */
function merged(items: Item[]): Item[] {
  const byThing = new Map<string, Item>();
  for (const item of items) {
    const earlier = byThing.get(keyOf(item));
    if (!earlier || (earlier.fate === 'edited' && isLoss(item))) byThing.set(keyOf(item), item);
  }
  return [...byThing.values()];
}

function momentOf(project: Project, id: string, heads: RecordHead[], call = id): Moment {
  const marks = heads.flatMap(({ calls }) => calls).filter((mark) => mark.id === call);
  const byCall = marks.some(({ state }) => state !== 'asked');
  let items: Item[] | undefined;
  return {
    id,
    time: heads.at(-1)!.time,
    label: byCall ? marks[0]!.label : 'between calls',
    byCall,
    worth: WORTHS.find((worth) => heads.some((head) => head.worth === worth))!,
    spent: heads.every(({ spent }) => spent),
    project,
    items: () => (items ??= merged(heads.flatMap((head) => itemsIn(project, head)))),
    spend() {
      const { records } = project.state;
      for (const head of heads.flatMap((each) => records.get(each.id) ?? [])) {
        records.set(head.id, { ...head, spent: true });
      }
    },
  };
}

/** Cuts a long call's records wherever one would hide another's version of the same thing. */
function stretchesOf(project: Project, heads: RecordHead[]): RecordHead[][] {
  if (heads.length === 1) return [heads];
  const stretches: RecordHead[][] = [];
  const seen = new Set<string>();
  for (const head of heads) {
    const keys = itemsIn(project, head).map(keyOf);
    const current = stretches.at(-1);
    if (current && current[0]!.spent === head.spent && !keys.some((key) => seen.has(key))) {
      current.push(head);
    } else {
      stretches.push([head]);
      seen.clear();
    }
    for (const key of keys) seen.add(key);
  }
  return stretches;
}

/** The newest first. A record of several calls is listed under the first. */
export function momentsOf(project: Project): Moment[] {
  const byCall = new Map<string, RecordHead[]>();
  for (const head of project.state.records.values()) {
    remembered(byCall, head.calls[0]?.id ?? head.id, () => []).push(head);
  }
  const moments = [...byCall].flatMap(([call, heads]) =>
    stretchesOf(project, heads).map((stretch, _, all) =>
      momentOf(project, all.length === 1 ? call : stretch[0]!.id, stretch, call),
    ),
  );
  return moments.toReversed();
}

/**
 * The moment whose id starts so. A call's id stands for all that it lost and is not yet restored.
 */
export function momentWith(project: Project, start: string): Moment | undefined {
  const all = [...project.state.records.values()];
  const call = all.flatMap(({ calls }) => calls).find(({ id }) => id.startsWith(start))?.id;
  if (call === undefined) return momentsOf(project).find(({ id }) => id.startsWith(start));
  const heads = all.filter(({ calls }) => calls.some(({ id }) => id === call));
  const unspent = heads.filter(({ spent }) => !spent);
  return momentOf(project, call, unspent.length > 0 ? unspent : heads);
}
