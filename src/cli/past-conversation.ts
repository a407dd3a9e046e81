import { SEVERITY, type Finding } from '../decision.ts';
import type { TrackedEffect } from '../effects.ts';
import { inspect, type Inspection } from '../inspect.ts';
import { changedPath } from '../policy/rule.ts';
import { describeAction, type Request } from '../request.ts';
import type { Node } from '../world/disk.ts';
import { NO_KNOWLEDGE, type Knowledge } from '../world/knowledge.ts';
import { isInside, nameOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';

/** What the hook would have made of one call. */
export interface Outcome {
  finding?: Finding;
  /** The step that was stopped, with what it came to. */
  step: string;
  notice: boolean;
}

/** These keep memory flat, however long the transcript. */
const MAX_WRITTEN = 500;
const MAX_KEPT_CHARACTERS = 20_000;
const MAX_FACTS = 1000;

function stepOf(request: Request, { span, via, rule, targets }: Finding): string {
  const action = describeAction(request);
  // Code that could not be read comes from an earlier stage of the same line.
  const start = rule.startsWith('code/') ? action.lastIndexOf('\n', span.start) + 1 : span.start;
  const own = action.slice(Math.max(start, span.start - 100), span.end) || action;
  const inner = via.at(-1)?.text.trim();
  const target = targets[0] && !own.includes(targets[0]) ? targets[0] : undefined;
  return [own.trim().slice(0, 200), inner, target].filter(Boolean).join('  →  ');
}

/**
 * One transcript's calls in turn, each on today's disk with the earlier ones' edits laid over it.
 */
export class PastConversation {
  private readonly written = new Map<string, Node | null>();
  /** Files that the agent has written since its last commit. */
  private readonly uncommitted = new Set<string>();
  private readonly facts = new Set<string>();
  private readonly knowledge: Knowledge = {
    ...NO_KNOWLEDGE,
    clones: [],
    hasMade: (resource) => this.facts.has(resource),
    isApproved: (approval) => this.facts.has(approval),
  };

  constructor(private readonly since: number) {}

  judge(requests: Request[]): Outcome {
    const { knowledge, written, since } = this;
    const outcomes = requests.map((request): Outcome => {
      const inspection = inspect({ ...request, since }, { knowledge, written });
      const [finding] = inspection.decision.findings;
      const notice = !finding && inspection.effects.some((effect) => this.sweepsOwnEdits(effect));
      // The call did run, whatever we would have said.
      this.follow(inspection);
      return { finding, notice, step: finding ? stepOf(request, finding) : '' };
    });
    const severity = ({ finding }: Outcome): number => SEVERITY[finding?.verdict ?? 'allow'];
    return outcomes.toSorted((a, b) => severity(b) - severity(a))[0]!;
  }

  private sweepsOwnEdits({ kind, swept, path = '' }: TrackedEffect): boolean {
    if (kind !== 'discard-git-work' || !swept) return false;
    return [...this.uncommitted].some((file) => isInside(file, path));
  }

  private follow({ effects, approvals, made, analyses, invocations }: Inspection): void {
    for (const effect of effects) this.followEffect(effect);
    const saves = invocations().some(
      ({ argv: [program = '', ...args] }) =>
        nameOf(program) === 'git' && (args.includes('commit') || args.includes('stash')),
    );
    if (saves) this.uncommitted.clear();
    if (this.facts.size > MAX_FACTS) return;
    for (const fact of [...approvals.map(({ key }) => key), ...made]) this.facts.add(fact);
    for (const clone of analyses.flatMap(({ clones }) => clones)) {
      if (!this.knowledge.clones.includes(clone)) this.knowledge.clones.push(clone);
    }
  }

  private followEffect(effect: TrackedEffect): void {
    const { kind, folder, content, certainty } = effect;
    if (kind === 'discard-git-work' && effect.swept) this.uncommitted.clear();
    const path = certainty ? undefined : changedPath(effect);
    if (path === undefined || kind === 'permissions') return;
    if (kind === 'delete' || kind === 'move') {
      for (const each of this.written.keys()) if (isInside(each, path)) this.forget(each);
      if (kind === 'delete') this.put(path, null);
    } else if (kind === 'create' && folder) this.put(path, { type: 'directory' });
    else if (folder === false) {
      // Working out a program's output could be slow, and only spelled text can be a script.
      const text = content?.authored ? content.text : undefined;
      const isKept = text !== undefined && text.length <= MAX_KEPT_CHARACTERS;
      this.put(path, { type: 'file', content: isKept ? Stream.spelled(text) : Stream.UNKNOWN });
      if (content?.authored || kind === 'edit') this.uncommitted.add(path);
    }
  }

  private put(path: string, node: Node | null): void {
    this.forget(path);
    this.written.set(path, node);
    if (this.written.size > MAX_WRITTEN) this.forget(this.written.keys().next().value!);
  }

  private forget(path: string): void {
    this.written.delete(path);
    this.uncommitted.delete(path);
  }
}
