import type { Decision } from './decision.ts';
import { inspect, type GuardOptions } from './inspect.ts';
import { configSchema, keepValid } from './policy/config-schema.ts';
import { formatStop } from './policy/message.ts';
import { describeAction, type Request } from './request.ts';
import { startTreeSitter } from './syntax/tree-sitter.ts';

export type { Decision, Finding, Verdict } from './decision.ts';
export type { Effect, EffectKind, Step } from './effects.ts';
export type { GuardOptions } from './inspect.ts';
export type { Config, CustomRule, LastingGrant } from './policy/config.ts';
export type { Action, Circumstances, Request } from './request.ts';
export type { Span } from './syntax/tree.ts';
export type { Loss } from './world/loss.ts';
export { memoryWorld, type MemoryFiles } from './world/memory-world.ts';
export { realWorld } from './world/real-world.ts';
export type { Entry, EntryType, GitQuery, Stat, World } from './world/world.ts';

export interface Guard {
  /**
   * Judges a request on the disk as it is now. It runs nothing, writes nothing and never throws.
   */
  check(request: Request): Decision;
}

/** Rejects if `options.config` is not a valid configuration. */
export async function createGuard(options: GuardOptions = {}): Promise<Guard> {
  const { config, world, env } = options;
  keepValid(JSON.parse(JSON.stringify(config ?? {})), configSchema(), (_, cause) => {
    throw new Error(`lookfirst configuration: ${cause}`);
  });
  await startTreeSitter();
  return { check: (request) => inspect(request, { config, world, env }).decision };
}

/** The message that the hook would give for a decision; empty for an allow. */
export const formatDecision = (decision: Decision, request: Request): string =>
  formatStop(decision, describeAction(request), request.cwd);
