import type { Verdict } from '../decision.ts';
import type { TrackedEffect } from '../effects.ts';
import type { Loss } from '../world/loss.ts';
import type { Settings } from './config.ts';
import type { Places } from './places.ts';

export interface RuleContext {
  places: Places;
  settings: Settings;
  isProtectedBranch(name: string): boolean;
  /** What an effect does to the hosts' hook settings, if it touches them. */
  hookChange(effect: TrackedEffect): 'switches-off' | 'unverifiable' | 'unrelated' | undefined;
}

export interface Rule {
  id: string;
  verdict: Verdict;
  /** Configuration cannot change its verdict. */
  fixed?: boolean;
  message: string;
  advice: string;
  /** For the reference. */
  description: string;
  /** Commands in the example world of the corpus. They run as tests. */
  examples: { stops: string[]; passes: string[] };
  /**
   * Whether the rule applies, or the work that would be lost if there is any. Rules without it are
   * raised elsewhere.
   */
  applies?(effect: TrackedEffect, context: RuleContext): boolean | Loss[] | undefined;
  /**
   * Whether an effect that it applies to is only a question, unless the user has set the rule's
   * verdict.
   */
  onlyAsks?(effect: TrackedEffect, context: RuleContext): boolean;
}

/** It removes the path, and with it everything below. */
export const takesTree = ({ kind, recursive }: TrackedEffect): boolean =>
  kind === 'delete' ||
  kind === 'move' ||
  ((kind === 'permissions' || kind === 'edit') && recursive === true);

/** The known path on this machine that an effect changes. */
export function changedPath(effect: TrackedEffect): string | undefined {
  const changes = /^(?:delete|overwrite|edit|create|move|permissions)$/.test(effect.kind);
  return changes && !effect.machine && !effect.missing && effect.certainty !== 'unknown'
    ? effect.path
    : undefined;
}

export const seriousLosses = (effect: TrackedEffect): Loss[] =>
  effect.losses?.().filter((loss) => !loss.minor) ?? [];
