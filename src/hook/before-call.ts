import { lstatSync } from 'node:fs';
import { SEVERITY, type Decision } from '../decision.ts';
import type { ToolCall } from '../hosts/host.ts';
import { requestsOf } from '../hosts/tools.ts';
import { decisionOf, inspect, type Inspection } from '../inspect.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { CallTicket, Journal, Scope } from '../journal/journal.ts';
import { nearestIn } from '../journal/names.ts';
import { LimitError } from '../limits.ts';
import type { Request } from '../request.ts';
import { appendToLog } from '../store/log.ts';
import { fingerprint, isGranted, useGrant } from '../store/overrides.ts';
import { quietly } from '../store/private-files.ts';
import { coverageOf, reportGaps } from './coverage.ts';
import { keyOf, type HookEvent, type Judged } from './event.ts';
import { changedPaths, forecastOf } from './forecast.ts';
import { keepingFor, type Keeping } from './keeping.ts';
import { expectOutcome } from './outcome.ts';
import { denial, describeApprovals, lastingGrants, question, type Stop } from './stop.ts';
import { offendingStep, storedTargets } from './summary.ts';

/** What the host is to do with a call. */
export type Ruling = { verdict: 'allow'; warnings: string[] } | Stop;

export const isTimeout = (error: unknown): boolean =>
  error instanceof LimitError && (error.limit === 'time' || error.limit === 'gitTime');

/** Without after-call events, a file's age tells whose it is, and a rewritten one looks new. */
function noteRewrites({ effects }: Inspection, conversation: Conversation): void {
  const since = conversation.hasAfterEvents ? undefined : conversation.began();
  for (const { kind, path, machine } of since === undefined ? [] : effects) {
    if ((kind !== 'edit' && kind !== 'overwrite') || !path || machine) continue;
    const stats = quietly(() => lstatSync(path, { throwIfNoEntry: false }));
    if (stats?.isFile() && Math.min(stats.birthtimeMs, stats.mtimeMs) <= since!) {
      conversation.inherit(path);
    }
  }
}

function judgeWorst(requests: Request[], { caller, journal }: HookEvent): Judged | undefined {
  const { env, milliseconds } = caller;
  const since = journal.conversation.began();
  const options = { env, milliseconds, knowledge: journal.knowledge, protectsProgram: true };
  const judged = requests.map((request) => ({
    request,
    inspection: inspect({ ...request, since }, options),
  }));
  const severity = ({ inspection }: Judged): number => SEVERITY[inspection.decision.verdict];
  const [worst] = judged.toSorted((a, b) => severity(b) - severity(a));
  if (milliseconds && isTimeout(worst?.inspection.failure)) throw worst!.inspection.failure;
  return worst;
}

/** Looks, unless the last look has covered all that the call is about to change. */
async function lookFurther(journal: Journal, scope: Scope, changed: string[]): Promise<void> {
  const folders = new Set(scope.folders);
  const named = changed.filter((path) => !nearestIn(folders, path));
  const hasLooked = journal.project !== undefined || journal.failure !== undefined;
  if (!hasLooked || named.length > 0) await journal.look({ ...scope, named });
}

/** Judges one call, and sees to it that all unsaved work has a copy before it runs. */
class BeforeCall {
  private readonly requests: Request[];
  private readonly journal: Journal;
  private keeping?: Keeping;

  constructor(
    private readonly event: HookEvent,
    private readonly call: ToolCall,
  ) {
    this.journal = event.journal;
    this.requests = requestsOf(call.tool, call.input, call.where, call.workdir);
  }

  async rule(): Promise<Ruling> {
    await this.lookFirst();
    const judged = judgeWorst(this.requests, this.event);
    if (judged) return this.ruleOn(judged);
    await this.keep(undefined);
    this.begin(undefined, undefined);
    return { verdict: 'allow', warnings: [] };
  }

  private async lookFirst(): Promise<void> {
    const { requests, call, journal } = this;
    const { conversation } = journal;
    this.keeping = keepingFor(call, requests, this.event.caller.env);
    // Only a conversation has work of its own, which must be known before the call is judged.
    if (this.keeping && conversation.id) await journal.look(this.keeping.scope);
    else if (!this.keeping && !conversation.hasAfterEvents) await journal.catchUp();
  }

  private async ruleOn(judged: Judged): Promise<Ruling> {
    const { host, folders } = this.event;
    const { request, inspection } = judged;
    let { decision } = inspection;
    const isAllowedOnce = (): boolean => isGranted(folders, fingerprint(request), this.call.id);
    const mayRun = decision.verdict === 'allow' || (decision.verdict === 'ask' && host.asks);
    let isWhole: boolean | undefined;
    if (this.keeping && (mayRun || isAllowedOnce())) {
      await this.keep(inspection);
      const { whole, finding } = coverageOf(inspection, this.journal);
      isWhole = whole;
      if (finding && decision.verdict === 'allow') {
        decision = decisionOf([finding], decision.effects, decision.warnings);
      }
    }
    if (decision.verdict === 'allow') {
      this.begin(judged, undefined);
      return { verdict: 'allow', warnings: decision.warnings };
    }
    const overridden = isAllowedOnce() && useGrant(folders, fingerprint(request), this.call.id);
    this.log(judged, decision, overridden);
    if (overridden) {
      this.begin(judged, 'answered');
      return { verdict: 'allow', warnings: decision.warnings };
    }
    const stopped = {
      decision,
      request,
      approvals: inspection.approvals,
      call: fingerprint(request),
    };
    if (decision.verdict === 'deny' || !host.asks) return denial(stopped);
    const id = this.begin(judged, 'open');
    return question({ ...stopped, note: copyNote(inspection, decision, isWhole, id) });
  }

  private async keep(inspection: Inspection | undefined): Promise<void> {
    if (!this.keeping) return;
    const { places, scope } = this.keeping;
    await lookFurther(this.journal, scope, inspection ? changedPaths(inspection, places) : []);
  }

  /** Tells the journal that the call may now run. Gives its id. */
  private begin(judged: Judged | undefined, asked: CallTicket['question']): string | undefined {
    const { call, journal, keeping } = this;
    if (judged) noteRewrites(judged.inspection, journal.conversation);
    if (judged) expectOutcome(call, judged.inspection, journal.conversation);
    if (!keeping) return undefined;
    const forecast = forecastOf(call, judged, keeping.places);
    const id = journal.begin(keeping.scope, forecast, { key: keyOf(call), question: asked });
    reportGaps(journal, keeping.scope);
    return id;
  }

  private log({ request, inspection }: Judged, decision: Decision, overridden: boolean): void {
    const { caller, folders, host } = this.event;
    const finding = decision.findings[0]!;
    const { approvals, areApprovable } = inspection;
    if (caller.env.LOOKFIRST_NO_LOG) return;
    appendToLog(folders, {
      verdict: overridden ? 'overridden' : finding.verdict,
      rule: finding.rule,
      host: host.name,
      cwd: request.cwd,
      action: offendingStep(request, inspection, finding),
      targets: storedTargets(finding),
      call: fingerprint(request),
      project: inspection.project,
      covers: describeApprovals(approvals),
      grants: lastingGrants(approvals, areApprovable && approvals.length > 0, fingerprint(request)),
    });
  }
}

function copyNote(
  { effects }: Inspection,
  { findings }: Decision,
  isWhole?: boolean,
  id?: string,
): string | undefined {
  const targets = new Set(findings.flatMap((finding) => finding.targets));
  const replacesFile = effects.some(
    ({ path, losses, machine }) => losses && !machine && targets.has(path ?? ''),
  );
  const destroys = replacesFile || findings.some(({ lost }) => lost.length > 0);
  if (isWhole === undefined || !destroys) return undefined;
  if (!isWhole) return 'Some of this has no copy, and could not be brought back.';
  return id && `A copy was kept. If this goes ahead, lookfirst undo ${id} brings it back.`;
}

export const beforeCall = (event: HookEvent, call: ToolCall): Promise<Ruling> =>
  new BeforeCall(event, call).rule();
