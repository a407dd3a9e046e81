import { once } from 'node:events';
import { createGuard, formatDecision, type Request } from '../index.ts';
import { refusal } from '../inspect.ts';
import { valueAt } from '../jsonc.ts';
import { LimitError } from '../limits.ts';
import { assertRequest } from '../request.ts';
import { boundedLines } from './lines.ts';
import { Misuse, readArguments, type Command } from './terminal.ts';

export const serve: Command = async (args) => {
  if (!readArguments(args, { stdio: { type: 'boolean' } }, 0).values.stdio)
    throw new Misuse('serve needs --stdio');
  const guard = await createGuard();
  for await (const line of boundedLines(process.stdin)) {
    if (line?.trim() === '') continue;
    let given: unknown;
    let request: Request = { command: '', cwd: '/' };
    let decision;
    try {
      if (line === undefined) throw new LimitError('payload');
      given = JSON.parse(line);
      assertRequest(given);
      decision = guard.check((request = given));
    } catch (error) {
      decision = refusal(error);
    }
    const answer = {
      id: valueAt(given, ['id']),
      ...decision,
      message: formatDecision(decision, request),
    };
    if (!process.stdout.write(`${JSON.stringify(answer)}\n`)) await once(process.stdout, 'drain');
  }
  return 0;
};
