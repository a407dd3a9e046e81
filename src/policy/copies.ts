import type { TrackedEffect } from '../effects.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { Loss } from '../world/loss.ts';
import { ancestry } from '../world/paths.ts';
import { changedPath } from './rule.ts';

/** Every path that the effects may change. Nothing, if that cannot be told. */
function pathsAtRisk(effects: TrackedEffect[]): Set<string> | undefined {
  const paths = new Set<string>();
  for (const effect of effects.filter(({ machine }) => !machine)) {
    if (effect.certainty === 'unknown' || effect.kind === 'run-unknown') return undefined;
    const path = changedPath(effect);
    if (path !== undefined && effect.kind !== 'create') paths.add(path);
    const discarded = effect.kind === 'discard-git-work' ? effect.losses?.() : undefined;
    for (const loss of discarded ?? []) if (!loss.git) paths.add(loss.path);
  }
  return paths;
}

/** Work is not lost while its content lies in another file, which no step of the call touches. */
export function withCopiesCounted(effects: TrackedEffect[], knowledge: Knowledge): TrackedEffect[] {
  let atRisk: [Set<string> | undefined] | undefined;
  const stays = (twin: string): boolean => {
    const [paths] = (atRisk ??= [pathsAtRisk(effects)]);
    return paths !== undefined && !ancestry(twin).some((path) => paths.has(path));
  };
  const weighed = (loss: Loss): Loss => {
    const hasCopy = !loss.minor && !loss.git && knowledge.twinsOf(loss.path).some(stays);
    return hasCopy ? { ...loss, minor: true } : loss;
  };
  return effects.map((effect) => {
    const { losses } = effect;
    let found: Loss[] | undefined;
    return losses ? { ...effect, losses: () => (found ??= losses().map(weighed)) } : effect;
  });
}
