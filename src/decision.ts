import type { Effect, Step } from './effects.ts';
import type { Span } from './syntax/tree.ts';
import type { Loss } from './world/loss.ts';

export type Verdict = 'allow' | 'ask' | 'deny';

/** One reason to stop. */
export interface Finding {
  /** A stable id, such as `fs/unsaved-work`. */
  rule: string;
  verdict: Exclude<Verdict, 'allow'>;
  message: string;
  /** The part of the command that causes it. */
  span: Span;
  /** The scripts and recipes on the way from there to the harm. */
  via: Step[];
  /** The resolved paths, or what would happen. */
  targets: string[];
  lost: Loss[];
  /** The safer way. */
  advice: string;
}

export interface Decision {
  verdict: Verdict;
  /** The most severe first. */
  findings: Finding[];
  effects: Effect[];
  /** Problems with the configuration, each with its file and line. */
  warnings: string[];
}

export const SEVERITY: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2 };

export const stricter = <V extends Verdict>(a: V, b: V): V => (SEVERITY[b] > SEVERITY[a] ? b : a);
