import { readFileSync } from 'node:fs';
import { PACKAGE_ROOT } from '../package-root.ts';
import { printable } from '../policy/message.ts';
import { check } from './check.ts';
import { doctor } from './doctor.ts';
import { explain } from './explain.ts';
import { hook } from './hook.ts';
import { install, uninstall } from './install.ts';
import { allow, trust } from './permissions.ts';
import { log, rules } from './records.ts';
import { replay } from './replay.ts';
import { resident } from './resident.ts';
import { serve } from './serve.ts';
import { Misuse, print, type Command } from './terminal.ts';
import { undo } from './undo.ts';

const EXIT_MISUSE = 64;

const COMMANDS: Record<string, [run: Command, usage: string, summary: string]> = {
  replay: [
    replay,
    '[PATH…] [--json]',
    'Show what would have been stopped in past Claude Code and Codex sessions',
  ],
  install: [
    install,
    '[HOST…] [--project] [--yes] [--no-resident | --resident]',
    'Guard claude, codex, copilot, cursor, devin, gemini or opencode; by default, all that are found',
  ],
  uninstall: [uninstall, '[HOST…] [--project]', 'Remove the hooks'],
  doctor: [doctor, '[--json]', 'Try every installed hook, and check the configuration'],
  check: [
    check,
    '[--json] [--cwd DIR] COMMAND',
    'Judge a command without running it. Exits 0 for allow, 1 for ask, 2 for deny',
  ],
  explain: [
    explain,
    '[--json] [--cwd DIR] COMMAND | CODE',
    'The same, with what each word resolves to, the effects and the facts; or why a stop was made',
  ],
  undo: [
    undo,
    '[ID] [PATH…] [--yes | --list | --diff | --json | --purge]',
    'Bring back unsaved work that a call destroyed',
  ],
  allow: [
    allow,
    '[CODE] [--always]',
    'Let a stopped call through, by default the latest; with --always, for good',
  ],
  trust: [trust, '', "Let this project's configuration loosen the guard"],
  log: [log, '[--limit N] [--json]', 'Show recent stops'],
  rules: [rules, '[--json]', 'List the rules with their verdicts'],
  serve: [serve, '--stdio', 'Judge one JSON request per line'],
  hook: [hook, '[--never-block]', "Answer one host's payload on the input"],
  resident: [
    resident,
    '[--idle-seconds N]',
    'Serve hook calls; the installed hook starts this by itself',
  ],
};

const helpFor = (name: string): string =>
  `lookfirst ${name} ${COMMANDS[name]![1]}`.trimEnd() + `\n    ${COMMANDS[name]![2]}`;
const HELP = `lookfirst stops coding agents from destroying what cannot be got back.\n\n${Object.keys(COMMANDS).map(helpFor).join('\n')}`;

export async function runCommand([name = '', ...args]: string[]): Promise<number> {
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on('error', () => process.exit());
  const known = Object.hasOwn(COMMANDS, name);
  if (name === '--version' || name === '-v')
    return (
      print(
        (JSON.parse(readFileSync(`${PACKAGE_ROOT}/package.json`, 'utf8')) as { version: string })
          .version,
      ),
      0
    );
  if (/^(?:help|--help|-h)$/.test(name)) return (print(HELP), 0);
  if (
    known &&
    args.slice(0, args.indexOf('--') >>> 0).some((word) => word === '--help' || word === '-h')
  )
    return (print(helpFor(name)), 0);
  try {
    if (!known) throw new Misuse(name === '' ? 'name a command' : `unknown command "${name}"`);
    return await COMMANDS[name]![0](args);
  } catch (error) {
    console.error(`lookfirst: ${printable((error as Error).message)}`);
    if (error instanceof Misuse) console.error(`\n${known ? helpFor(name) : HELP}`);
    // For check and explain, 1 would mean "ask".
    return error instanceof Misuse ? EXIT_MISUSE : name === 'check' || name === 'explain' ? 2 : 1;
  }
}
