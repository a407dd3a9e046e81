import { SEVERITY, type Finding, type Verdict } from '../decision.ts';
import type { Invocation, Step, TrackedEffect } from '../effects.ts';
import { showHoles } from '../holes.ts';
import type { Loss } from '../world/loss.ts';
import { approvalFor, keysCovering, type Approval } from './approvals.ts';
import { isAllowedByRule, matchesCustomRule, messageOf } from './custom-rules.ts';
import type { Rule, RuleContext } from './rule.ts';
import { outsideProject, unknownTarget } from './rules/files.ts';
import { anyDiscard } from './rules/guard.ts';
import { RULES } from './rules/index.ts';

export interface Judgement extends RuleContext {
  invocations(): Invocation[];
  /** Whether a person has said yes to this, in this conversation or for good. */
  isApproved(key: string): boolean;
  /** Whether a script file is committed and unchanged, or installed outside the project. */
  isEstablished(file: string): boolean;
}

export interface Rulings {
  findings: Finding[];
  /** What a yes would cover. */
  approvals: Approval[];
  /** Those approvals would settle every finding. */
  areApprovable: boolean;
}

/** A rule that applies to an effect. */
interface Objection {
  rule: Rule;
  verdict: Verdict;
  lost: Loss[];
  approval?: Approval;
}

type Raised = Pick<Rule, 'id' | 'message' | 'advice'>;

export function findingOf(
  rule: Raised,
  verdict: Finding['verdict'],
  where: Pick<Invocation, 'span' | 'via'>,
  target: string | undefined,
  lost: Loss[] = [],
): Finding {
  return {
    rule: rule.id,
    verdict,
    message: rule.message,
    span: where.span,
    via: where.via,
    targets: target === undefined ? [] : [showHoles(target)],
    lost,
    advice: rule.advice,
  };
}

function inEstablishedScript(via: Step[], judgement: Judgement): boolean {
  const step = via.findLast(({ file }) => file !== undefined);
  return step !== undefined && !step.fresh && judgement.isEstablished(step.file!);
}

function objectionBy(
  rule: Rule,
  effect: TrackedEffect,
  judgement: Judgement,
): Objection | undefined {
  const { settings, places, invocations } = judgement;
  const result = rule.applies?.(effect, judgement);
  if (Array.isArray(result) ? result.length === 0 : !result) return undefined;
  const onlyAsks = !settings.isChosen(rule) && rule.onlyAsks?.(effect, judgement);
  const verdict = onlyAsks ? 'ask' : settings.verdictOf(rule);
  // A deny stays a deny, whatever was agreed to before.
  const approval = verdict === 'ask' ? approvalFor(rule, effect, places, invocations) : undefined;
  if (approval && keysCovering(approval, effect).some(judgement.isApproved)) return undefined;
  return { rule, verdict, approval, lost: Array.isArray(result) ? result : [] };
}

/** The strictest objection to an effect. */
function objectionTo(effect: TrackedEffect, judgement: Judgement): Objection | undefined {
  const { settings } = judgement;
  const isAllowed = isAllowedByRule(effect, settings.customRules);
  let strictest: Objection | undefined;
  for (const rule of RULES) {
    const toBeat = SEVERITY[strictest?.verdict ?? 'allow'];
    // Whoever is asked about a place must also hear of the work that would be lost there.
    const mayAddLosses = strictest?.approval !== undefined && strictest.lost.length === 0;
    const severity = SEVERITY[settings.verdictOf(rule)];
    if ((isAllowed && !rule.fixed) || severity < toBeat + Number(!mayAddLosses)) continue;
    const objection = objectionBy(rule, effect, judgement);
    if (objection && SEVERITY[objection.verdict] > toBeat) strictest = objection;
    else if (objection && mayAddLosses) strictest!.lost = objection.lost;
  }
  return strictest;
}

function findingFor(
  effect: TrackedEffect,
  strictest: Objection,
  judgement: Judgement,
): Finding | undefined {
  const { settings } = judgement;
  const { certainty, kind, machine } = effect;
  // A harm that rests on a guess is a question, not a finding. Wherever the guess falls, outside is
  // outside.
  const guessed =
    certainty === 'guessed' && strictest.rule !== outsideProject && strictest.rule !== anyDiscard;
  const verdict = guessed ? settings.verdictOf(unknownTarget) : strictest.verdict;
  if (
    verdict === 'allow' ||
    ((certainty || kind === 'run-unknown') && inEstablishedScript(effect.via, judgement))
  )
    return undefined;
  const target =
    kind === 'discard-git-work' || kind === 'rewrite-history'
      ? effect.losses
        ? effect.path
        : effect.detail
      : (effect.path ?? effect.detail);
  return findingOf(
    guessed ? unknownTarget : strictest.rule,
    verdict,
    effect,
    machine ? `${target} on ${machine}` : target,
    strictest.lost,
  );
}

/** One finding for each rule and place in the command, the most severe first. */
function gather(findings: Finding[]): Finding[] {
  const groups = new Map<
    string,
    { finding: Finding; targets: Set<string>; lost: Map<string, Loss> }
  >();
  for (const finding of findings) {
    const key = `${finding.rule} ${finding.span.start}`;
    const group = groups.get(key) ?? {
      finding,
      targets: new Set<string>(),
      lost: new Map<string, Loss>(),
    };
    groups.set(key, group);
    for (const target of finding.targets) group.targets.add(target);
    for (const loss of finding.lost) group.lost.set(`${loss.path} ${loss.git?.object}`, loss);
  }
  const rank = (finding: Finding): number => RULES.findIndex((rule) => rule.id === finding.rule);
  return [...groups.values()]
    .map(({ finding, targets, lost }) => ({
      ...finding,
      targets: [...targets],
      lost: [...lost.values()],
    }))
    .toSorted((a, b) => SEVERITY[b.verdict] - SEVERITY[a.verdict] || rank(a) - rank(b));
}

function customFindings({ settings, invocations }: Judgement): Finding[] {
  const stopping = settings.customRules.filter(({ verdict }) => verdict !== 'allow');
  return (stopping.length > 0 ? invocations() : []).flatMap((invocation) =>
    stopping
      .filter((rule) => matchesCustomRule(rule, invocation.argv))
      .map((rule) => {
        const raised = {
          id: rule.id,
          message: messageOf(rule),
          advice: rule.advice ?? 'Ask the user.',
        };
        const verdict = settings.strict || rule.verdict === 'deny' ? 'deny' : 'ask';
        return findingOf(raised, verdict, invocation, invocation.argv.join(' '));
      }),
  );
}

export function judge(effects: TrackedEffect[], judgement: Judgement): Rulings {
  const custom = customFindings(judgement);
  const findings: Finding[] = [];
  const approvals = new Map<string, Approval>();
  let areApprovable = custom.length === 0;
  for (const effect of effects) {
    // The partly unknown path is an effect of its own, which says all there is to say of an edit.
    if (effect.certainty === 'guessed' && effect.kind === 'edit') continue;
    const objection = objectionTo(effect, judgement);
    const finding = objection && findingFor(effect, objection, judgement);
    if (!finding) continue;
    findings.push(finding);
    const { approval, lost } = objection;
    if (approval) approvals.set(approval.key, approval);
    areApprovable &&= approval !== undefined && lost.length === 0;
  }
  return {
    findings: gather([...findings, ...custom]),
    approvals: [...approvals.values()],
    areApprovable,
  };
}
