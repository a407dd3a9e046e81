import type { Invocation, TrackedEffect } from '../effects.ts';
import { HOLE, isKnown } from '../holes.ts';
import { ancestry } from '../world/paths.ts';
import type { Places } from './places.ts';
import type { Rule } from './rule.ts';
import { downloadedCode } from './rules/code.ts';
import { outsideProject } from './rules/files.ts';
import { remoteDelete, resourceDestroy } from './rules/machine.ts';

/** What a yes to one question covers for the rest of the conversation. */
export interface Approval {
  /** It may hold secrets, so only its hash is stored. */
  key: string;
  /** The checkout, folder or file, if it is about a place. */
  path?: string;
}

const placeKey = (path: string): string => `place ${path}`;

/** What was not fully resolved may be something else the next time. */
function invocationApproval(parts: unknown): Approval | undefined {
  const key = JSON.stringify(parts).replaceAll(HOLE.download, '');
  return isKnown(key) ? { key } : undefined;
}

function downloadsAmong(invocations: Invocation[]): string[][] {
  const downloads = invocations.filter(({ argv }) => argv.some((word) => word.includes('://')));
  return downloads.map(({ argv }) => argv);
}

/** A yes to losing unsaved work covers nothing more, and neither does one to most other things. */
export function approvalFor(
  rule: Rule,
  effect: TrackedEffect,
  places: Places,
  invocations: () => Invocation[],
): Approval | undefined {
  const { kind, path, machine, detail, resolved, program, certainty } = effect;
  if (certainty) return undefined;
  if (rule === outsideProject) {
    const place = places.extentOfYes(path!);
    return { key: placeKey(place), path: place };
  }
  if (rule === resourceDestroy)
    return invocationApproval([machine, program?.argv, detail, resolved]);
  if (rule === remoteDelete) return invocationApproval([machine, program?.argv, kind, path]);
  const downloads = rule === downloadedCode ? downloadsAmong(invocations()) : [];
  return downloads.length > 0 ? invocationApproval([machine, program?.argv, downloads]) : undefined;
}

/** The keys of the approvals that would cover the same as this one. */
export function keysCovering({ key, path }: Approval, effect: TrackedEffect): string[] {
  return path === undefined ? [key] : ancestry(effect.path!).map(placeKey);
}
