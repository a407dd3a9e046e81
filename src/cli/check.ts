import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { SEVERITY } from '../decision.ts';
import { createGuard, formatDecision } from '../index.ts';
import { printable } from '../policy/message.ts';
import { Misuse, paintVerdict, print, printJson, readArguments, type Command } from './terminal.ts';

export function readRequest(args: string[]): {
  request: { command: string; cwd: string };
  json: boolean;
} {
  const { values, positionals } = readArguments(args, {
    json: { type: 'boolean' },
    cwd: { type: 'string' },
  });
  if (positionals.length !== 1)
    throw new Misuse('give the command as one quoted argument, or - to read it from the input');
  const command =
    positionals[0] === '-' ? new TextDecoder().decode(readFileSync(0)) : positionals[0]!;
  return { request: { command, cwd: resolve(values.cwd ?? '.') }, json: values.json === true };
}

export const check: Command = async (args) => {
  const { request, json } = readRequest(args);
  const decision = (await createGuard()).check(request);
  if (json) printJson(decision);
  else
    print(
      [paintVerdict(decision.verdict), formatDecision(decision, request)]
        .filter(Boolean)
        .join('\n'),
    );
  for (const warning of json ? [] : decision.warnings)
    console.error(`lookfirst: ${printable(warning)}`);
  return SEVERITY[decision.verdict];
};
