import type { Invocation, NewEffect, Running, Step, TrackedEffect } from '../effects.ts';
import type { Budget } from '../limits.ts';
import type { Span } from '../syntax/tree.ts';
import type { Facts } from '../world/facts.ts';
import type { Unsaved } from '../world/unsaved.ts';
import type { Program } from './call.ts';

/** Text that is being evaluated, other than the command itself. */
export interface Script extends Omit<Step, 'line' | 'text'> {
  source: string;
  /** The line of its file on which `source` starts. */
  firstLine?: number;
}

export interface Location {
  span: Span;
  script?: Script;
  caller?: Location;
}

export interface Surroundings {
  facts: Facts;
  unsaved: Unsaved;
  home: string;
  platform: string;
  /** The model of a program, by the name it is called with. */
  programFor(name: string, args: string[]): Program | undefined;
  /** Programs that custom rules are about, so that running one counts as doing something. */
  watched: Set<string>;
  /** Whether a real path is lookfirst's own executable. */
  isGuardProgram(path: string): boolean;
}

const MAX_STEP_TEXT = 300;
const lineStarts = new WeakMap<Script, number[]>();

function stepAt(script: Script, span: Span): Step {
  const { name, file, fresh, source, firstLine = 1 } = script;
  let starts = lineStarts.get(script);
  if (!starts)
    lineStarts.set(script, (starts = [...source.matchAll(/\n/g)].map((match) => match.index)));
  let low = 0;
  for (let high = starts.length; low < high;) {
    const middle = (low + high) >> 1;
    if (starts[middle]! < span.start) low = middle + 1;
    else high = middle;
  }
  return {
    name,
    file,
    fresh,
    line: firstLine + low,
    text: source.slice(span.start, Math.min(span.end, span.start + MAX_STEP_TEXT)),
  };
}

export function trace(location: Location): { span: Span; via: Step[] } {
  const via: Step[] = [];
  let at = location;
  for (; at.caller; at = at.caller) if (at.script) via.unshift(stepAt(at.script, at.span));
  return { span: { start: at.span.start, end: at.span.end }, via };
}

/** One pass over one call: what all paths through it share, and what they found. */
export class Analysis {
  readonly effects: TrackedEffect[] = [];
  readonly calls: { argv: string[]; location: Location }[] = [];
  readonly budget: Budget;
  /**
   * Real paths that a glob or a listing turned up. Deleting one is a sweep, however the name got
   * there.
   */
  readonly discovered = new Set<string>();
  /** Work trees that the call itself adds to the project. */
  readonly newWorktrees: string[] = [];
  /** Work trees in which git has added and removed files, and so perhaps folders. */
  readonly checkedOut = new Set<string>();
  /** For each origin, every path that it may be moved or copied to. */
  readonly placements = new Map<string, Set<string>>();
  readonly activeFunctions: { key: string; parallelDepth: number; forks: number }[] = [];
  /** Checkouts that the call clones. */
  readonly clones: string[] = [];
  /** Resources that the call has made if it succeeds. */
  readonly made: string[] = [];
  /** The commands that must each have succeeded if the call did. */
  spine: Span[] = [];
  /** The containers on this machine in which the current step runs. */
  localContainers: string[] = [];
  running?: Running;
  location: Location;
  /** A program that we cannot see into has run, so files may have come or gone. */
  disturbed = false;
  /** It starts a job that may outlive it. */
  leavesJob = false;
  /**
   * Unread code may have set variables, or the call tests whether they are set, so an absent one is
   * not taken as empty.
   */
  variablesUncertain = false;
  /**
   * Whether zsh would read the call differently: `surely` when it uses a form that only zsh gives
   * meaning to.
   */
  zshDiffers?: 'maybe' | 'surely';
  /** A git command was passed over. Most matter only if something is destroyed. */
  skippedGit?: 'may-matter' | 'matters';
  /** How many conditions enclose this point; inside one, `set -e` is off. */
  conditionDepth = 0;
  parallelDepth = 0;
  forks = 0;
  serial = 0;

  /**
   * Following `git add`, `commit` and `stash` costs git queries, so it is done only on a second
   * pass.
   */
  constructor(
    readonly around: Surroundings,
    length: number,
    readonly followsGit: boolean,
  ) {
    this.budget = around.facts.budget;
    this.location = { span: { start: 0, end: length } };
  }

  emit(effect: NewEffect, machine?: string): TrackedEffect {
    this.budget.spend('steps');
    const tracked = { ...effect, ...trace(this.location), machine, program: this.running };
    this.effects.push(tracked);
    return tracked;
  }

  /** A script may hide a step's failure, so only the call's own steps count. */
  noteMade(resource: string): void {
    const { span, script } = this.location;
    const isOnSpine = this.spine.some(({ start }) => start === span.start);
    if (isOnSpine && !script) this.made.push(resource);
  }

  /** Runs `action`, and drops those of its effects that `counts` rejects. */
  keepingOnly(counts: (effect: TrackedEffect) => boolean, action: () => void): void {
    const start = this.effects.length;
    action();
    for (const effect of this.effects.splice(start)) if (counts(effect)) this.effects.push(effect);
  }

  moveTo(span: Span): void {
    this.location = { span, script: this.location.script, caller: this.location.caller };
  }

  /**
   * Runs `action` with positions taken from `script`, or from the command itself if there is none.
   */
  inside<T>(script: Script | undefined, action: () => T): T {
    const outer = this.location;
    if (script !== outer.script)
      this.location = {
        span: { start: 0, end: script?.source.length ?? 0 },
        script,
        caller: script && outer,
      };
    try {
      return this.budget.nested(action);
    } finally {
      this.location = outer;
    }
  }

  get invocations(): Invocation[] {
    return this.calls.map(({ argv, location }) => ({ argv, ...trace(location) }));
  }
}
