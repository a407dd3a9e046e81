import { existsSync } from 'node:fs';
import type { ToolCall } from '../hosts/host.ts';
import type { Inspection } from '../inspect.ts';
import type { Conversation, Fact } from '../journal/conversation.ts';
import { sha256 } from '../store/private-files.ts';
import { keyOf } from './event.ts';

/** Notes what will be true of the conversation if the call turns out to have run. */
export function expectOutcome(
  call: ToolCall,
  inspection: Inspection,
  conversation: Conversation,
): void {
  const { approvals, made, analyses } = inspection;
  const facts = [
    ...approvals.map(({ key }): Fact => ['yes', sha256(key)]),
    ...made.map((resource): Fact => ['made', sha256(resource)]),
    ...analyses.flatMap(({ clones }) => clones).map((path): Fact => ['clone', path]),
  ];
  if (facts.length > 0) conversation.expect(sha256(keyOf(call)), facts);
}

/** An after-call event for a call that we asked about means that the person agreed. */
export function settleOutcome(call: ToolCall, conversation: Conversation): void {
  const { outcome = 'ran' } = call;
  if (!conversation.expectsAny || outcome === 'unknown') return;
  for (const [kind, value] of conversation.takeExpected(sha256(keyOf(call)))) {
    const isTrue =
      kind === 'yes' || (kind === 'made' ? outcome === 'succeeded' : existsSync(`${value}/.git`));
    if (isTrue) conversation.note(kind, value);
  }
}
