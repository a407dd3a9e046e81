import type { TrackedEffect } from '../effects.ts';
import { isKnown } from '../holes.ts';
import type { ToolCall } from '../hosts/host.ts';
import { runsInBackground } from '../hosts/tools.ts';
import type { Inspection } from '../inspect.ts';
import type { Forecast, Prediction } from '../journal/calls.ts';
import { toBytePath, type BytePath } from '../journal/names.ts';
import { shorten } from '../policy/message.ts';
import type { Places } from '../policy/places.ts';
import { changedPath } from '../policy/rule.ts';
import type { Judged } from './event.ts';
import { labelOf } from './summary.ts';

const MAX_PATHS = 10_000;

function predictionOf({ kind, content, rewrite }: TrackedEffect): Prediction {
  if (kind === 'edit' || rewrite === 'revised') return 'edit';
  return kind !== 'delete' && content?.authored ? 'write' : 'other';
}

/** The paths whose contents an effect replaces or takes away. */
function predictedBy(effect: TrackedEffect): [string, Prediction][] {
  const { kind, folder } = effect;
  if (kind === 'discard-git-work') {
    const ofFiles = (effect.losses?.() ?? []).filter(
      (loss) => !/^(?:stash|commits)$/.test(loss.kind),
    );
    return ofFiles.map(({ path }) => [path, 'other']);
  }
  const path = changedPath(effect);
  // Git's steps are reported as edits of whole folders, which says nothing of any one file.
  const isVague =
    kind === 'permissions' || ((kind === 'edit' || kind === 'create') && folder !== false);
  return path === undefined || isVague ? [] : [[path, predictionOf(effect)]];
}

function discardOf(effects: TrackedEffect[]): Forecast['discard'] {
  const discards = effects.filter(({ kind }) => kind === 'discard-git-work');
  if (discards.length === 0) return undefined;
  return discards.some(({ swept }) => swept) ? 'sweeping' : 'named';
}

function destinationsOf({ analyses, effects }: Inspection, places: Places): string[] {
  const placed = analyses.flatMap(({ placements }) =>
    [...placements.values()].flatMap((paths) => [...paths]),
  );
  const written = effects
    .filter(({ content }) => content?.sources.length)
    .flatMap((effect) => changedPath(effect) ?? []);
  return [...new Set([...placed, ...written])].filter(
    (path) => isKnown(path) && !places.isTooWideToKeep(path),
  );
}

/** A tool that we have no model of is not judged, and may do anything. */
export function forecastOf(call: ToolCall, judged: Judged | undefined, places: Places): Forecast {
  const analyses = judged?.inspection.analyses ?? [];
  const effects = judged?.inspection.effects.filter(({ machine }) => !machine) ?? [];
  const predicted = effects.flatMap(predictedBy).slice(0, MAX_PATHS);
  const destinations = judged ? destinationsOf(judged.inspection, places) : [];
  return {
    label: judged ? labelOf(judged.request, judged.inspection) : shorten(String(call.tool), 100),
    predicted: predicted.map(([path, prediction]) => [toBytePath(path), prediction]),
    destinations: destinations.slice(0, MAX_PATHS).map(toBytePath),
    unseen: analyses.length === 0 || analyses.some(({ disturbed }) => disturbed),
    background:
      runsInBackground(call.tool, call.input) || analyses.some(({ leavesJob }) => leavesJob),
    discard: discardOf(effects),
    destroysData: effects.some(({ kind }) => kind === 'destroy-resource'),
  };
}

/** The files and checkouts that a call is about to change, wherever they lie. */
export function changedPaths({ effects, analyses }: Inspection, places: Places): BytePath[] {
  // A new folder is not followed, since anything may be put there later. A new clone is.
  const changes = effects.filter(({ kind, folder }) => kind !== 'create' || !folder);
  const paths = changes.flatMap((effect) => {
    const isLocalDiscard = effect.kind === 'discard-git-work' && effect.losses && !effect.machine;
    const path = isLocalDiscard ? effect.path : changedPath(effect);
    return path === undefined || effect.kind === 'permissions' || !isKnown(path) ? [] : [path];
  });
  return [...new Set([...paths, ...analyses.flatMap(({ clones }) => clones)])]
    .filter((path) => places.zoneOf(path) !== 'disposable' && !places.isTooWideToKeep(path))
    .slice(0, MAX_PATHS)
    .map(toBytePath);
}
