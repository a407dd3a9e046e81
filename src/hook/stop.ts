import type { Decision, Finding } from '../decision.ts';
import type { Approval } from '../policy/approvals.ts';
import { formatAdvice, formatFindings, printable, some } from '../policy/message.ts';
import { describeAction, type Request } from '../request.ts';
import type { Grant } from '../store/log.ts';
import { codeOf } from '../store/overrides.ts';
import { sha256 } from '../store/private-files.ts';

/** A stop, as the host is to pass it on. */
export interface Stop {
  verdict: Finding['verdict'];
  /** A question is read by a person, and a denial by the model. */
  reason: string;
  /** What the model needs to know beside a question. */
  context?: string;
}

export interface Stopped {
  decision: Decision;
  request: Request;
  approvals: Approval[];
  /** The call's fingerprint. */
  call: string;
  /** What is to be said of the copy. */
  note?: string;
}

/** What a yes covers beyond this call. */
export function describeApprovals(approvals: Approval[]): string | undefined {
  const places = [...new Set(approvals.flatMap(({ path }) => path ?? []))];
  const covered = [
    ...(places.length > 0 ? [`further changes to ${some(places, String)}`] : []),
    ...(approvals.some(({ path }) => path === undefined) ? ['repeats of this exact step'] : []),
  ];
  if (covered.length === 0) return undefined;
  return `A yes also covers ${covered.join(', and ')}, for the rest of this conversation.`;
}

/** The narrowest lasting grants that would let the call through. */
export function lastingGrants(approvals: Approval[], coverAll: boolean, call: string): Grant[] {
  if (!coverAll) return [{ invocation: call }];
  return approvals.map(({ key, path }) =>
    path === undefined ? { invocation: sha256(key) } : { path },
  );
}

export const howToAllow = (call: string): string =>
  `The user can let this exact call through, in their own terminal: lookfirst allow ${codeOf(call)}`;

const lines = (...texts: (string | undefined)[]): string =>
  texts.flatMap((text) => (text ? printable(text) : [])).join('\n');

export function question({ decision, request, approvals, call, note }: Stopped): Stop {
  const findings = formatFindings(decision, describeAction(request), request.cwd);
  const forGood = `To stop being asked this, run in your own terminal: lookfirst allow ${codeOf(call)} --always`;
  return {
    verdict: 'ask',
    reason: `${findings}\n${lines(note, describeApprovals(approvals), forGood, ...decision.warnings)}`,
    context: `lookfirst has asked the user about this call [${printable(decision.findings[0]!.rule)}]. If it does not run: ${formatAdvice(decision)}`,
  };
}

export function denial({ decision, request, call }: Stopped): Stop {
  const findings = formatFindings(decision, describeAction(request), request.cwd);
  const cannotAsk = "This needs the user's approval, and this host cannot ask for it.";
  const rest = lines(
    decision.verdict === 'ask' ? cannotAsk : undefined,
    howToAllow(call),
    ...decision.warnings,
  );
  return { verdict: 'deny', reason: [findings, formatAdvice(decision), rest].join('\n') };
}
