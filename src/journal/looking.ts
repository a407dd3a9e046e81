import { existsSync } from 'node:fs';
import type { Environment } from '../folders.ts';
import { DAY } from '../store/private-files.ts';
import { PathSet, type PathEntry } from '../world/path-set.ts';
import { markOf, type Call } from './calls.ts';
import { Comparison } from './changes/comparison.ts';
import { damageItems, retireObjects } from './changes/damage.ts';
import { fileItems } from './changes/files.ts';
import { historyItems } from './changes/history.ts';
import { assignOwners } from './changes/ownership.ts';
import { asFile, identityOf } from './entries.ts';
import { JOURNAL_LIMITS } from './limits.ts';
import { nearestIn, onDisk, toText, type BytePath } from './names.ts';
import type { Project } from './project.ts';
import type { Item } from './records.ts';
import { Look } from './survey/look.ts';
import { survey, surveyPaths } from './survey/survey.ts';

/** Why the journal looks, and at what. */
export interface Occasion {
  env: Environment;
  /** The calls that may have changed something since the last look. */
  suspects: Call[];
  /** The call that has just ended, whose work the changes are. */
  ended?: Call;
  /** When the host began to wait for the hook. */
  waitingSince?: number;
  /** The project's folders, and other paths that a call is about to change. */
  folders?: BytePath[];
  named?: BytePath[];
  /** Paths whose contents never count as work. By default, those of the last look. */
  excluded?: PathEntry[];
}

export interface Outcome {
  look: Look;
  items: Item[];
}

const MAX_DESTINATIONS = 50;

function addRoots({ state }: Project, { folders = [], named = [] }: Occasion): void {
  const { roots } = state;
  const now = Date.now();
  for (const folder of folders) {
    const until = now + JOURNAL_LIMITS.keptMilliseconds;
    const root = roots.get(folder);
    const isFresh = root?.reason === 'project' && root.until > until - DAY;
    if (!isFresh) roots.set(folder, { reason: 'project', until });
  }
  for (const path of named) {
    const covering = roots.get(nearestIn(roots, path) ?? '');
    // A file that is named is kept even where it lies among output.
    const isSkipped = !state.tree.has(path) && !roots.has(path) && existsSync(onDisk(path));
    const isCovered = covering && covering.until > now + DAY / 2 && !isSkipped;
    if (!isCovered) roots.set(path, { reason: 'named', until: now + DAY });
  }
}

/** Stops following what has expired, and parked files that are gone or no longer the last copy. */
function dropRoots({ state, watcher }: Project): void {
  const { roots, tree, repositories } = state;
  for (const [path, { reason, until }] of roots) {
    const file = asFile(tree.get(path));
    const isLastCopy = file !== undefined && tree.countOf(identityOf(file)) === 1;
    if (until > Date.now() && (reason !== 'parked' || isLastCopy)) continue;
    roots.set(path, undefined);
    for (const each of tree.below(path).filter((below) => !nearestIn(roots, below))) {
      tree.set(each, undefined);
      watcher?.forget(each);
      if (repositories.has(each)) repositories.set(each, undefined);
    }
  }
}

function noteDestinations({ state: { destinations, tree } }: Project, call: Call): void {
  const outOfSight = call.destinations.filter((path) => !asFile(tree.get(path)));
  for (const path of outOfSight.slice(0, MAX_DESTINATIONS)) {
    if (!destinations.has(path)) destinations.set(path, Date.now());
  }
  for (const path of [...destinations.keys()].slice(0, -MAX_DESTINATIONS)) {
    destinations.set(path, undefined);
  }
}

/** No tool can make again what the agent has spelled out, even where it lies among output. */
async function followWritten(look: Look, suspects: Call[]): Promise<void> {
  const { tree, roots } = look.state;
  const written = suspects
    .flatMap(({ predicted }) => predicted)
    .filter(([, how]) => how !== 'other');
  const skipped = written
    .map(([path]) => path)
    .filter((path) => (tree.get(path)?.type ?? 'regenerable') === 'regenerable')
    .filter((path) => nearestIn(roots, path) && !roots.has(path) && existsSync(onDisk(path)))
    .filter((path) => look.excluded.holdersOf(toText(path)).length === 0);
  for (const path of skipped) {
    roots.set(path, { reason: 'output', until: Date.now() + DAY });
    tree.set(path, undefined);
  }
  if (skipped.length > 0) await surveyPaths(look, skipped);
}

/** Compares the disk with the last look, and keeps a copy of what is new. Nothing is committed. */
export async function compare(project: Project, occasion: Occasion): Promise<Outcome> {
  const { env, suspects, ended, excluded } = occasion;
  const { settings, numbers } = project.state;
  if (excluded && JSON.stringify(excluded) !== JSON.stringify(settings.get('excluded'))) {
    settings.set('excluded', excluded);
    project.watcher?.distrust();
  }
  addRoots(project, occasion);
  if (!numbers.has('tidied')) numbers.set('tidied', Date.now());
  const look = new Look(
    project,
    env,
    new PathSet(settings.get('excluded') ?? []),
    occasion.waitingSince,
  );
  await survey(look);
  await followWritten(look, suspects);

  const comparison = new Comparison(look, suspects, ended);
  const ofFiles = await fileItems(comparison, await damageItems(comparison));
  const items = [...ofFiles, ...(await historyItems(comparison))];
  for (const item of suspects.length > 1 ? items : []) {
    const suspect = comparison.suspectFor(item.path);
    // A call that was asked about may never have run, so it takes the blame off no other.
    if (suspect && (!suspect.asked || suspect === ended)) item.by = suspect.id;
  }
  await assignOwners(comparison);
  retireObjects(look);
  for (const call of suspects) noteDestinations(project, call);
  dropRoots(project);
  return { look, items };
}

/** Compares, and writes down what went. */
export async function lookAndRecord(project: Project, occasion: Occasion): Promise<Look> {
  const { look, items } = await compare(project, occasion);
  const { suspects } = occasion;
  const isDiscard = suspects.some(({ discard }) => discard);
  if (items.length > 0) project.addRecord(items, suspects.map(markOf), isDiscard);
  return look;
}
