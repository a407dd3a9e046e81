import { createInterface } from 'node:readline/promises';
import { parseArgs, type ParseArgsConfig } from 'node:util';
import type { Verdict } from '../decision.ts';

/** A subcommand. It gives the exit code. */
export type Command = (args: string[]) => number | Promise<number>;

/** The command line is wrong, as opposed to the work having failed. */
export class Misuse extends Error {}

export function readArguments<Options extends ParseArgsConfig['options']>(
  args: string[],
  options: Options,
  most = Infinity,
): ReturnType<typeof parseArgs<{ options: Options; allowPositionals: true }>> {
  try {
    const parsed = parseArgs({ args, options, allowPositionals: true });
    if (parsed.positionals.length > most)
      throw new Error(`unexpected argument "${parsed.positionals[most]}"`);
    return parsed;
  } catch (error) {
    throw new Misuse((error as Error).message);
  }
}

export const print = (text = ''): void => void process.stdout.write(`${text}\n`);
export const printJson = (value: unknown): void => print(JSON.stringify(value, undefined, 2));

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

export function paint(style: keyof typeof STYLES, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    ? `\x1b[${STYLES[style]}m${text}\x1b[0m`
    : text;
}

export const paintVerdict = (verdict: Verdict | 'overridden', text: string = verdict): string =>
  paint(verdict === 'deny' ? 'red' : verdict === 'ask' ? 'yellow' : 'green', text);

export const isInteractive = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

export async function confirm(question: string): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  const answer = await Promise.race([
    reader.question(`${question} [y/N] `).catch(() => ''),
    closed,
  ]);
  reader.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

/** Hosts set these for the commands that their agents run. */
const AGENT_VARIABLES = [
  'CLAUDECODE',
  'CODEX_THREAD_ID',
  'CODEX_SANDBOX',
  'GEMINI_CLI',
  'COPILOT_CLI',
  'OPENCODE',
  'CURSOR_AGENT',
];

/** A second line of defence: the hook already denies these commands to an agent. */
export function requirePerson(command: string): void {
  const variable = AGENT_VARIABLES.find((name) => process.env[name]);
  if (variable || !isInteractive())
    throw new Error(
      `lookfirst ${command} must be typed by a person in their own terminal, and ${variable ? `${variable} is set` : 'this is not one'}`,
    );
}
