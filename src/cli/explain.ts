import { SEVERITY } from '../decision.ts';
import type { Effect } from '../effects.ts';
import { showHoles } from '../holes.ts';
import { inspect } from '../inspect.ts';
import { counted, formatStop, printable, relativeTo, shorten } from '../policy/message.ts';
import { RULES } from '../policy/rules/index.ts';
import type { LogEntry } from '../store/log.ts';
import { codeOf } from '../store/overrides.ts';
import { quote } from '../syntax/escapes.ts';
import { startTreeSitter } from '../syntax/tree-sitter.ts';
import type { Span } from '../syntax/tree.ts';
import { realWorld } from '../world/real-world.ts';
import type { World } from '../world/world.ts';
import { readRequest } from './check.ts';
import { here } from './here.ts';
import { describeStop, findStop } from './permissions.ts';
import { paint, paintVerdict, print, printJson, type Command } from './terminal.ts';

const SHOWN_ROWS = 20;

/** The real world, with a note of each answer that it gives. */
function recordingWorld(facts: { path?: string; text: string }[]): World {
  const world = realWorld();
  const noting = <T>(answer: T, text: string, path?: string): T => (
    facts.push({ path, text }),
    answer
  );
  return {
    ...world,
    stat: (path) =>
      ((stat) => noting(stat, stat ? `is a ${stat.type}` : 'does not exist', path))(
        world.stat(path),
      ),
    list: (path) =>
      ((entries) => noting(entries, `holds ${counted(entries.length, 'item')}`, path))(
        world.list(path),
      ),
    readLink: (path) =>
      ((target) => noting(target, `links to ${target}`, path))(world.readLink(path)),
    read: (path, bytes) => noting(world.read(path, bytes), 'was read', path),
    git(query) {
      const output = world.git(query);
      return noting(
        output,
        `git ${query.args.filter((word) => word[0] !== '-').join(' ')}: ${output === undefined ? 'no answer' : counted(output.split(/[\0\n]/).filter(Boolean).length, 'record')}`,
      );
    },
  };
}

/** The lines of the command, with a row of carets under each part of the span. */
function marked(command: string, span: Span | undefined): string[] {
  let start = 0;
  return command.split('\n').flatMap((line) => {
    const [from, to] = [span?.start, span?.end].map(
      (offset) => printable(line.slice(0, Math.max((offset ?? 0) - start, 0))).length,
    ) as [number, number];
    start += line.length + 1;
    return to > from
      ? [printable(line), ' '.repeat(from) + paint('red', '^'.repeat(to - from))]
      : [printable(line)];
  });
}

function section(title: string, rows: string[], most = SHOWN_ROWS): void {
  const distinct = most === Infinity ? rows : [...new Set(rows)];
  if (distinct.length > 0)
    print(
      [
        paint('bold', title),
        ...distinct.slice(0, most),
        ...(distinct.length > most ? [`… and ${distinct.length - most} more`] : []),
      ].join('\n  '),
    );
}

function describeEffect({
  kind,
  path,
  detail,
  recursive,
  missing,
  certainty,
  machine,
}: Effect): string {
  const notes = [
    recursive && 'recursive',
    missing && 'not there',
    certainty,
    machine && `on ${machine}`,
  ].filter(Boolean);
  return shorten(
    `${kind} ${[detail, path].filter(Boolean).join(' in ')}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`,
    200,
  );
}

/** The call itself is not stored, so this tells what the log and the rule say. */
function explainStop(stop: LogEntry, json: boolean): number {
  const rule = RULES.find(({ id }) => id === stop.rule);
  const code = codeOf(stop.call!);
  if (json) printJson({ ...stop, description: rule?.description, advice: rule?.advice });
  else {
    print(describeStop(stop));
    section(
      'Rule',
      rule ? [rule.message, rule.description] : [printable(`the custom rule ${stop.rule}`)],
    );
    section('Advice', rule ? [rule.advice] : []);
    section('Verdict', [paintVerdict(stop.verdict)]);
    section('To let it through', [
      `once: lookfirst allow ${code}`,
      ...(stop.covers ? [printable(stop.covers)] : []),
      ...(stop.grants ? [`for good: lookfirst allow ${code} --always`] : []),
    ]);
  }
  return stop.verdict === 'ask' ? SEVERITY.ask : SEVERITY.deny;
}

export const explain: Command = async (args) => {
  const { request, json } = readRequest(args);
  const { command, cwd } = request;
  if (/^[\da-f]{6}$/i.test(command)) {
    const stop = findStop(here().folders, command);
    if (stop) return explainStop(stop, json);
    if (/\d/.test(command))
      throw new Error(`no recent stop has the code ${command}; lookfirst log lists them`);
  }
  const seen: { path?: string; text: string }[] = [];
  await startTreeSitter();
  const { decision, invocations, project } = inspect(request, { world: recordingWorld(seen) });
  const calls = invocations().map(({ argv, span, via }) => ({
    text: via.at(-1)?.text ?? command.slice(span.start, span.end),
    argv: argv.map(showHoles),
  }));
  // That a folder on the way exists, or that some host's settings do not, explains nothing.
  const subjects = new Set(decision.effects.map((effect) => effect.path));
  const facts = seen
    .filter(
      ({ path, text }) =>
        path === undefined || subjects.has(path) || !/^(?:is a|does not|holds 0)/.test(text),
    )
    .map(({ path, text }) => (path === undefined ? text : `${relativeTo(cwd, path)} ${text}`));
  if (json) printJson({ ...decision, project, invocations: calls, facts });
  else {
    section('Command', marked(command, decision.findings[0]?.span), Infinity);
    section(
      'Resolves to',
      calls.map(
        ({ text, argv }) => `${shorten(text, 60)}   →   ${shorten(argv.map(quote).join(' '), 160)}`,
      ),
    );
    section(
      'Effects',
      decision.effects.length > 0 ? decision.effects.map(describeEffect) : ['none'],
    );
    section('Facts', [`the project is ${project}`, ...facts].map(printable));
    section('Warnings', decision.warnings.map(printable));
    section(
      'Verdict',
      [
        paintVerdict(decision.verdict),
        ...formatStop(decision, command, cwd).split('\n').filter(Boolean),
      ],
      Infinity,
    );
  }
  return SEVERITY[decision.verdict];
};
