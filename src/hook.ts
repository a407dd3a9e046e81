import { foldersOf } from './folders.ts';
import { beforeCall, isTimeout } from './hook/before-call.ts';
import { keyOf, type Caller, type HookEvent } from './hook/event.ts';
import { forecastOf } from './hook/forecast.ts';
import { ancestorsOf, foldersGivenTo } from './hook/host-folders.ts';
import { keepingAt, keepingFor } from './hook/keeping.ts';
import { settleOutcome } from './hook/outcome.ts';
import { howToAllow } from './hook/stop.ts';
import { storedTargets } from './hook/summary.ts';
import {
  phaseOf,
  SILENCE,
  stopAnyHost,
  type Host,
  type Payload,
  type Phase,
  type Reply,
  type ToolCall,
} from './hosts/host.ts';
import { HOSTS } from './hosts/index.ts';
import { circumstancesOf, requestsOf } from './hosts/tools.ts';
import { refusal } from './inspect.ts';
import { Conversation } from './journal/conversation.ts';
import { Journal } from './journal/journal.ts';
import { Projects } from './journal/projects.ts';
import { isRecord } from './jsonc.ts';
import { within } from './limits.ts';
import { formatStop, printable } from './policy/message.ts';
import { appendToLog } from './store/log.ts';
import { isGranted, useGrant } from './store/overrides.ts';
import { quietly, sha256 } from './store/private-files.ts';

export interface Answer {
  reply: Reply;
  /** To be called once the reply is out. It never throws. */
  delivered(): Promise<void>;
}

/** Thrown, before anything has been used up, when the caller's own process must answer. */
export class HandBack extends Error {}

function readPayload(bytes: Buffer): Payload {
  within('payload', bytes.length);
  const payload: unknown = quietly(() => JSON.parse(new TextDecoder().decode(bytes)));
  // The parser's own message would quote the payload, secrets and all.
  if (isRecord(payload)) return payload;
  throw new Error(bytes.length === 0 ? 'the payload is empty' : 'the payload is not a JSON object');
}

async function answerBefore(event: HookEvent, call: ToolCall, payload: Payload): Promise<Reply> {
  const { host, journal } = event;
  const ruling = await beforeCall(event, call);
  if (ruling.verdict !== 'allow') {
    const { verdict, reason, context } = ruling;
    const withNotices = (text: string): string => [text, ...journal.notices].join('\n');
    return host.stop(verdict, withNotices(reason), context && withNotices(context));
  }
  const warnings = ruling.warnings.map((line) => `lookfirst: ${printable(line)}`);
  const toUser = [...warnings, ...journal.notices].join('\n');
  return host.tell({ toUser, toModel: journal.notices.join('\n') }, payload);
}

async function answerAfter(event: HookEvent, call: ToolCall, payload: Payload): Promise<Reply> {
  const { host, journal, caller } = event;
  settleOutcome(call, journal.conversation);
  if (!(await journal.end(keyOf(call)))) {
    const requests =
      quietly(() => requestsOf(call.tool, call.input, call.where, call.workdir)) ?? [];
    const keeping = keepingFor(call, requests, caller.env);
    if (keeping)
      await journal.endUnannounced(keeping.scope, forecastOf(call, undefined, keeping.places));
  }
  if (journal.failure) {
    const cause = printable(journal.failure.message);
    journal.notices.push(`lookfirst: what this call changed could not be recorded: ${cause}.`);
  }
  const text = journal.notices.join('\n');
  return host.tell({ toUser: text, toModel: text }, payload);
}

/** A process that stays makes the first copy while the model is still thinking. */
async function prepare({ caller, journal }: HookEvent, call: ToolCall): Promise<void> {
  if (!caller.projects?.watches) return;
  const keeping = keepingAt(circumstancesOf(call.where), caller.env);
  if (keeping) await journal.look(keeping.scope);
}

/** The folders that the host was started with. A conversation that is resumed may have others. */
function startedWith({ caller, journal: { conversation } }: HookEvent, phase: Phase): string[] {
  const known = phase === 'start' ? undefined : conversation.folders;
  if (known || caller.pid === undefined) return known ?? [];
  const folders = foldersGivenTo(ancestorsOf(caller.pid, caller.env), caller.cwd);
  conversation.folders = folders;
  return folders;
}

async function answer(host: Host, payload: Payload, phase: Phase, caller: Caller): Promise<Answer> {
  const call = host.read(payload, caller.env, caller.cwd);
  const folders = foldersOf(caller.env);
  const conversation = new Conversation(folders, call.session, call.transcript);
  const journal = new Journal(caller.projects ?? new Projects(), folders, caller.env, conversation);
  const event = { host, caller, folders, journal };
  call.where.folders = [...(call.where.folders ?? []), ...startedWith(event, phase)];
  // The start event is registered together with the after-call ones.
  if (phase !== 'before') conversation.note('event', 'after');
  if (phase === 'start') {
    conversation.began();
    return { reply: SILENCE, delivered: () => prepare(event, call).catch(() => {}) };
  }
  const reply = await (phase === 'before' ? answerBefore : answerAfter)(event, call, payload);
  return { reply, delivered: () => journal.delivered() };
}

/** Before a call that could not even be read. A person can still let it through. */
function stopUnread(
  error: unknown,
  payload: Payload,
  host: Host | undefined,
  caller: Caller,
): Reply {
  const folders = foldersOf(caller.env);
  const decision = refusal(error);
  const finding = decision.findings[0]!;
  const { tool, input, id } = quietly(() => host?.read(payload, caller.env, caller.cwd)) ?? {};
  const call = sha256(JSON.stringify([finding.targets, caller.cwd, tool, input]));
  const overridden = isGranted(folders, call, id) && useGrant(folders, call, id);
  appendToLog(folders, {
    verdict: overridden ? 'overridden' : 'deny',
    rule: finding.rule,
    host: host?.name ?? 'unknown',
    cwd: caller.cwd,
    action: '',
    targets: storedTargets(finding),
    call,
  });
  if (overridden) return host?.tell({ toUser: '', toModel: '' }, payload) ?? SILENCE;
  const message = `${formatStop(decision, '', caller.cwd)}\n${howToAllow(call)}`;
  return host ? host.stop('deny', message) : stopAnyHost(message);
}

/**
 * Answers one payload in its host's own form. Before a call, any failure is a stop that names the
 * cause.
 */
export async function answerHook(bytes: Buffer, caller: Caller): Promise<Answer> {
  let host: Host | undefined;
  let phase: Phase = 'before';
  let payload: Payload = {};
  try {
    payload = readPayload(bytes);
    host = HOSTS.find((each) => each.recognises(payload));
    if (!host) throw new Error('the payload is not from a host that lookfirst knows');
    phase = phaseOf(payload);
    return await answer(host, payload, phase, caller);
  } catch (error) {
    // Only the caller knows for which event an unreadable payload was sent.
    if (caller.milliseconds && (isTimeout(error) || !host)) throw new HandBack();
    const blocks = phase === 'before' && !caller.neverBlocks;
    const reply = blocks
      ? stopUnread(error, payload, host, caller)
      : { ...SILENCE, stderr: `${formatStop(refusal(error), '', caller.cwd)}\n` };
    return { reply, delivered: async () => {} };
  }
}
