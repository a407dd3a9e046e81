import { SEVERITY, type Finding, type Verdict } from '../decision.ts';
import type { Invocation, Step, TrackedEffect } from '../effects.ts';
import { showHoles } from '../holes.ts';
import { hasSubcommand, parseOptions } from '../programs/options.ts';
import type { Loss } from '../world/loss.ts';
import { nameOf } from '../world/paths.ts';
import type { CustomRule, Settings } from './config.ts';
import type { Rule, RuleContext } from './rule.ts';
import { outsideProject, unknownTarget } from './rules/files.ts';
import { anyDiscard } from './rules/guard.ts';
import { RULES } from './rules/index.ts';

export interface Judgement extends RuleContext {
  settings: Settings;
  /** Whether a script file is committed and unchanged, or installed outside the project. */
  isEstablished(file: string): boolean;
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

function judgeEffect(effect: TrackedEffect, judgement: Judgement): Finding | undefined {
  const { settings } = judgement;
  const { certainty, kind, machine } = effect;
  // The partly unknown path is an effect of its own, which says all there is to say of an edit.
  if (certainty === 'guessed' && kind === 'edit') return undefined;
  let strictest: { rule: Rule; verdict: Verdict; lost: Loss[] } | undefined;
  for (const rule of RULES) {
    const verdict = settings.verdictOf(rule);
    if (SEVERITY[verdict] <= SEVERITY[strictest?.verdict ?? 'allow']) continue;
    const result = rule.applies?.(effect, judgement);
    if (Array.isArray(result) ? result.length > 0 : result)
      strictest = { rule, verdict, lost: Array.isArray(result) ? result : [] };
  }
  if (!strictest) return undefined;
  // A harm that rests on a guess is a question, not a finding. Wherever the guess falls, outside is outside.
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

export function matchesCustomRule(rule: CustomRule, [program = '', ...args]: string[]): boolean {
  if (nameOf(program) !== rule.program) return false;
  const bare = (names: string[] = []): string[] => names.map((name) => name.replace(/^--?/, ''));
  const singleDash = [...(rule.options ?? []), ...(rule.unless ?? [])].some((name) =>
    /^-[^-]{2}/.test(name),
  );
  const [needed, sparing] = [bare(rule.options), bare(rule.unless)];
  const options = parseOptions(
    args,
    [...needed, ...sparing].map((name) => name.split('=')[0]).join(' '),
    { singleDash },
  );
  // Whether an option takes a value is known only where the rule gives one, as in `--env=prod`.
  const has = (spelled: string): boolean => {
    const [name = '', value] = spelled.split(/=(.*)/s);
    return value === undefined
      ? options.has(name)
      : parseOptions(args, `${name}=`, { singleDash }).values(name).includes(value);
  };
  // The rule's own options were not told apart from their values, so any operand after an option may be one.
  options.operands.forEach(
    (operand, at) =>
      args.some((word, index) => word === operand && /^-[^=]*$/.test(args[index - 1] ?? '')) &&
      options.doubtful.add(at),
  );
  return (
    hasSubcommand(options, rule.subcommand ?? '') &&
    (needed.length === 0 || needed.some(has)) &&
    !sparing.some(has)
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

export function judge(
  effects: TrackedEffect[],
  invocations: () => Invocation[],
  judgement: Judgement,
): Finding[] {
  const { settings } = judgement;
  const custom =
    settings.customRules.length === 0
      ? []
      : invocations().flatMap((invocation) =>
          settings.customRules
            .filter((rule) => matchesCustomRule(rule, invocation.argv))
            .map((rule) =>
              findingOf(
                { ...rule, advice: rule.advice ?? 'Ask the user.' },
                settings.strict ? 'deny' : (rule.verdict ?? 'ask'),
                invocation,
                invocation.argv.join(' '),
              ),
            ),
        );
  return gather([...effects.flatMap((effect) => judgeEffect(effect, judgement) ?? []), ...custom]);
}
