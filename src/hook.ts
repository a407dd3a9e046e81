import { lstatSync } from 'node:fs';
import { keepCopy, workAtRisk, type Keeping } from './checkpoints/before-call.ts';
import { bytesOf } from './checkpoints/save.ts';
import { SEVERITY, type Decision } from './decision.ts';
import { foldersOf, type Environment } from './folders.ts';
import {
  SILENCE,
  stopAnyHost,
  type Host,
  type Payload,
  type Reply,
  type ToolCall,
} from './hosts/host.ts';
import { HOSTS } from './hosts/index.ts';
import { decisionOf, inspect, refusal, type Inspection } from './inspect.ts';
import { isRecord } from './jsonc.ts';
import { LimitError, within } from './limits.ts';
import { formatStop, printable } from './policy/message.ts';
import { describeAction, type Request } from './request.ts';
import { appendToLog } from './store/log.ts';
import { codeOf, fingerprint, isGranted, useGrant } from './store/overrides.ts';
import { quietly } from './store/private-files.ts';
import { redact } from './store/redact.ts';
import { Session } from './store/sessions.ts';

/** The process that the host started. */
export interface Caller {
  env: Environment;
  cwd: string;
  /** Set by the resident process, which must not keep other callers waiting. */
  milliseconds?: number;
}

/** Thrown, before anything has been used up, when a call needs more than `Caller.milliseconds`. */
export class TooSlow extends Error {}

const QUICK_COPY = { files: 200, bytes: 16 * 2 ** 20 };
const LOGGED_CHARACTERS = 4000;

const isTimeout = (error: unknown): boolean =>
  error instanceof LimitError && (error.limit === 'time' || error.limit === 'gitTime');

/** A secret may straddle the cut, so more is redacted than is kept. */
function forRecord(text: string): string {
  const redacted = redact(text.slice(0, LOGGED_CHARACTERS * 2));
  return redacted.length > LOGGED_CHARACTERS
    ? `${redacted.slice(0, LOGGED_CHARACTERS)}… (${text.length} characters in all)`
    : redacted;
}

function readPayload(bytes: Buffer): Payload {
  within('payload', bytes.length);
  const payload: unknown = quietly(() => JSON.parse(new TextDecoder().decode(bytes)));
  // The parser's own message would quote the payload, secrets and all.
  if (!isRecord(payload))
    throw new Error(
      bytes.length === 0 ? 'the payload is empty' : 'the payload is not a JSON object',
    );
  return payload;
}

function stopMessage(
  decision: Decision,
  request: Request,
  host: Host,
  lines: (string | undefined)[],
): string {
  const mustAsk =
    decision.verdict === 'ask' && !host.asks
      ? "This needs the user's approval, and this host cannot ask for it."
      : undefined;
  return [
    formatStop(decision, describeAction(request), request.cwd),
    ...[mustAsk, ...lines, ...decision.warnings].flatMap((line) => (line ? printable(line) : [])),
  ].join('\n');
}

function noteRewrites({ effects }: Inspection, since: number, session: Session): void {
  for (const { kind, path, machine } of effects) {
    if ((kind !== 'edit' && kind !== 'overwrite') || !path || machine) continue;
    const stats = quietly(() => lstatSync(path, { throwIfNoEntry: false }));
    if (stats?.isFile() && Math.min(stats.birthtimeMs, stats.mtimeMs) <= since)
      session.inherit(path);
  }
}

function answerCall(host: Host, call: ToolCall, { env, milliseconds }: Caller): Reply {
  const folders = foldersOf(env);
  const session =
    call.session === undefined ? undefined : new Session(folders, call.session, call.transcript);
  const since = session?.began();
  const { request, inspection } = call.requests
    .map((each) => ({
      request: each,
      inspection: inspect(
        { ...each, since },
        { env, milliseconds, isInherited: session?.isInherited, protectsProgram: true },
      ),
    }))
    .reduce((worst, next) =>
      SEVERITY[next.inspection.decision.verdict] > SEVERITY[worst.inspection.decision.verdict]
        ? next
        : worst,
    );
  if (milliseconds && isTimeout(inspection.failure)) throw inspection.failure;

  let { decision } = inspection;
  const action = (): string => forRecord(describeAction(request));
  const granted = (): boolean => isGranted(folders, fingerprint(request), call.id);
  let keeping: Keeping = {};
  if (decision.verdict === 'allow' || (decision.verdict === 'ask' && host.asks) || granted()) {
    const losses = workAtRisk(inspection);
    if (milliseconds && (losses.length > QUICK_COPY.files || bytesOf(losses) > QUICK_COPY.bytes))
      throw new TooSlow();
    if (losses.length > 0) keeping = keepCopy(inspection, losses, action(), folders, env);
    if (keeping.finding && decision.verdict === 'allow')
      decision = decisionOf([keeping.finding], decision.effects, decision.warnings);
    if (session && since !== undefined) noteRewrites(inspection, since, session);
  }

  const [finding] = decision.findings;
  if (finding) {
    const print = fingerprint(request);
    const overridden = granted() && useGrant(folders, print, call.id);
    const targets = finding.targets.slice(0, 10).map(forRecord);
    if (!env.LOOKFIRST_NO_LOG)
      appendToLog(folders, {
        verdict: overridden ? 'overridden' : finding.verdict,
        rule: finding.rule,
        host: host.name,
        cwd: request.cwd,
        action: action(),
        targets,
        call: print,
      });
    const message = stopMessage(decision, request, host, [
      keeping.note,
      `The user can let this exact call through once, in their own terminal: lookfirst allow ${codeOf(print)}`,
    ]);
    if (!overridden) return host.stop(host.asks ? finding.verdict : 'deny', message);
  }
  const warning =
    [...decision.warnings, ...(keeping.failed ? [keeping.note!] : [])]
      .map((line) => `lookfirst: ${printable(line)}`)
      .join('\n') || undefined;
  return host.neutral?.(warning) ?? (warning ? { ...SILENCE, stderr: `${warning}\n` } : SILENCE);
}

/** Answers one payload in its host's own form. Whatever goes wrong, the answer is a stop that names the cause. */
export function answerHook(bytes: Buffer, caller: Caller): Reply {
  let host: Host | undefined;
  try {
    const payload = readPayload(bytes);
    host = HOSTS.find((each) => each.recognises(payload));
    if (!host) throw new Error('the payload is not from a host that lookfirst knows');
    const call = host.read(payload, caller.env, caller.cwd);
    return call.requests.length > 0
      ? answerCall(host, call, caller)
      : (host.neutral?.(undefined) ?? SILENCE);
  } catch (error) {
    if (caller.milliseconds && (error instanceof TooSlow || isTimeout(error))) throw new TooSlow();
    const decision = refusal(error);
    const { rule, targets } = decision.findings[0]!;
    appendToLog(foldersOf(caller.env), {
      verdict: 'deny',
      rule,
      host: host?.name ?? 'unknown',
      cwd: caller.cwd,
      action: '',
      targets: targets.map(forRecord),
    });
    const message = formatStop(decision, '', caller.cwd);
    return host ? host.stop('deny', message) : stopAnyHost(message);
  }
}
