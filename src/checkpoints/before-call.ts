import type { Finding } from '../decision.ts';
import type { Environment, Folders } from '../folders.ts';
import type { Inspection } from '../inspect.ts';
import { findingOf } from '../policy/judge.ts';
import { seriousLosses } from '../policy/rule.ts';
import { noCheckpoint } from '../policy/rules/guard.ts';
import type { Loss } from '../world/loss.ts';
import { bytesOf, saveLosses } from './save.ts';
import { CHECKPOINT_LIMITS, CheckpointStore } from './store.ts';

export interface Keeping {
  /** What to tell the user about the copy. */
  note?: string;
  /** Set when no copy was kept. */
  failed?: boolean;
  /** The question that a delete now needs. */
  finding?: Finding;
}

/** All unsaved work that a call may destroy, each piece once. Nothing, if it is only links and empty files. */
export function workAtRisk({ effects, settings }: Inspection): Loss[] {
  if (!settings?.checkpoints) return [];
  const losses = new Map(
    effects
      .flatMap((effect) => effect.losses?.() ?? [])
      .map((loss) => [`${loss.path} ${loss.git?.object} ${loss.partial}`, loss]),
  );
  const all = [...losses.values()];
  if (all.every((loss) => loss.minor && !loss.git && (!loss.size || loss.link))) return [];
  // The agent's own scratch files must not crowd out the user's work.
  const fits = all.length <= CHECKPOINT_LIMITS.files && bytesOf(all) <= CHECKPOINT_LIMITS.bytes;
  return fits ? all : all.filter((loss) => !loss.minor);
}

export function keepCopy(
  inspection: Inspection,
  losses: Loss[],
  action: string,
  folders: Folders,
  env: Environment,
): Keeping {
  if (losses.length === 0) return {};
  try {
    const store = new CheckpointStore(folders);
    const { id } = store.add({
      project: inspection.project!,
      action,
      entries: saveLosses(store, losses, env),
    });
    return { note: `A copy was kept. If this goes ahead, lookfirst undo ${id} brings it back.` };
  } catch (error) {
    const verdict = inspection.settings!.verdictOf(noCheckpoint);
    const deletion = inspection.effects.find(
      (effect) => effect.kind === 'delete' && seriousLosses(effect).length > 0,
    );
    const finding =
      deletion && verdict !== 'allow'
        ? findingOf(noCheckpoint, verdict, deletion, deletion.path, seriousLosses(deletion))
        : undefined;
    return { note: `No copy was kept: ${(error as Error).message}.`, failed: true, finding };
  }
}
