import { HOLE, isKnown } from '../holes.ts';
import type { Script } from '../shell/analysis.ts';
import type { Call } from '../shell/call.ts';
import { decodeEscapes } from '../syntax/escapes.ts';
import { glob } from '../world/glob.ts';
import { Stream } from '../world/stream.ts';
import { asProgram, isReadable } from './run-program.ts';

/**
 * Comments, strings, names and single characters: enough to tell a call from text that only
 * mentions one.
 */
const TOKEN =
  /(?<![$@])#.*|"(?:[^"\\]+|\\[^])*"?|'(?:[^'\\]+|\\[^])*'?|`[^`]*`?|(?:\bq[qx]?|%[xqQ])(?:\([^)]*\)|\{[^}]*\}|\[[^\]]*\]|\/[^/]*\/)|\$ENV\{\w+\}|[$@]?[A-Za-z_][\w.]*|\S/g;
const SPAWNS =
  /^(?:Kernel\.|IO\.|Open3\.)?(?:system|exec|spawn|popen\d?|capture\d|shell_exec|passthru)$/;
const DELETES =
  /^(?:unlink|rmdir|File\.(?:delete|unlink)|FileUtils\.(?:rm|rm_f|remove|remove_file))$/;
const DELETES_TREES =
  /^(?:rmtree|remove_tree|(?:FileUtils\.)?(?:rm_r|rm_rf|rmtree|remove_dir|remove_entry(?:_secure)?))$/;

/** The text of a string token, or nothing for any other token. */
function stringIn(call: Call, token: string, variables: Map<string, string>): string | undefined {
  const variable = (name: string): string => call.state.exported(name) ?? HOLE.unknown;
  if (token.startsWith('$ENV{')) return variable(token.slice(5, -1));
  if (token === 'Dir.home') return variable('HOME');
  const [, opening, body] = /^(["'`]|(?:q[qx]?|%[xqQ])[({[/])(.*).$/s.exec(token) ?? [];
  if (body === undefined) return variables.get(token);
  if (/^(?:'|%?q.$)/.test(opening!)) return body.replace(/\\([\\'])/g, '$1');
  const interpolated = /^(?:perl|php)/.test(call.name)
    ? /\$ENV\{(\w+)\}|\$\{?\w+\}?/g
    : /#\{ENV\[['"](\w+)['"]\]\}|#\{[^}]*\}/g;
  return decodeEscapes(
    body.replace(interpolated, (match, name?: string) =>
      name
        ? variable(name)
        : match === '#{Dir.home}'
          ? variable('HOME')
          : (variables.get(match.replace(/^#|[{}]/g, '')) ?? HOLE.unknown),
    ),
    'format',
  );
}

/** The arguments that follow a call's name, as far as they are literal. */
function argumentsAt(
  call: Call,
  tokens: string[],
  start: number,
  variables: Map<string, string>,
): string[] {
  const args = [''];
  let expands: 'glob' | 'home' | undefined;
  for (
    let at = start;
    at < tokens.length && at < start + 100 && !/^(?:[;)}\n]|or|and|if|unless)$/.test(tokens[at]!);
    at++
  ) {
    const token = tokens[at]!;
    const text = stringIn(call, token, variables);
    if (/^(?:glob|Dir|Dir\.glob)$/.test(token)) expands = 'glob';
    else if (token === 'File.expand_path') expands = 'home';
    else if (token === ',') args.push('');
    else if (!/^[([\].+]$/.test(token)) args[args.length - 1] += text ?? HOLE.unknown;
  }
  const { disk, cwd } = call.state;
  const paths = expands
    ? args.map((each) =>
        each.replace(/^~(?=\/|$)/, () => call.state.exported('HOME') ?? HOLE.unknown),
      )
    : args;
  return expands === 'glob'
    ? paths.flatMap((pattern) =>
        isKnown(cwd + pattern) ? glob(disk, cwd, pattern, { globstar: true }) : [],
      )
    : paths;
}

/**
 * Perl, Ruby, PHP and awk have no grammar here. Their spelled-out commands and deletes are found
 * token by token.
 */
export function findLiteralCalls(call: Call, script: Script): void {
  if (!isReadable(call, script)) return;
  const matches = [...script.source.matchAll(new RegExp(`${TOKEN.source}|\\n`, 'g'))].filter(
    ([token]) => token[0] !== '#',
  );
  const tokens = matches.map(([token]) => token);
  const variables = new Map<string, string>();
  const isAwk = call.name.endsWith('awk');
  call.analysis.budget.spend('text', tokens.length * 64);
  const visit = (token: string, at: number): void => {
    const argumentsOf = (skip: number): string[] => argumentsAt(call, tokens, at + skip, variables);
    const text = (): string => stringIn(call, token, variables) ?? '';
    call.analysis.moveTo({
      start: matches[at]!.index,
      end: script.source.indexOf('\n', matches[at]!.index) >>> 0,
    });
    if (tokens[at + 1] === '=' && /^[$\w]/.test(token))
      variables.set(token, argumentsOf(2)[0] ?? HOLE.unknown);
    else if (/^(?:`|qx\W|%x\W)/.test(token) && !isAwk) call.shell(text());
    else if (SPAWNS.test(token)) {
      const args = argumentsOf(1);
      if (args.length === 1) call.shell(args[0]!);
      else call.exec(args);
    } else if (DELETES.test(token) || DELETES_TREES.test(token)) {
      const swept = tokens.slice(at, at + 3).some((next) => /^(?:glob|Dir)/.test(next));
      for (const path of argumentsOf(1))
        call.files.remove(path, { recursive: DELETES_TREES.test(token), swept });
    } else if (isAwk && token[0] === '"') {
      const statement = tokens
        .slice(Math.max(0, at - 50), at)
        .join(' ')
        .split(/[;{}\n]/)
        .at(-1)!;
      // `print > "file"` overwrites, and `print | "command"` and `"command" | getline` run one.
      if (/\bprintf?\b.* >$/.test(statement) && tokens[at + 1]?.match(/^[;}\n]/))
        call.files.write(text(), Stream.UNKNOWN, statement.endsWith('> >'));
      else if (
        /[^|] \|$/.test(statement) ||
        (tokens[at + 1] === '|' && tokens[at + 2] === 'getline')
      )
        call.shell(text());
    }
  };
  // A quote inside a regular expression can make code look like a command, which is then no shell
  // at all.
  asProgram(call, script, () =>
    call.analysis.keepingOnly(
      (effect) => effect.cause !== 'syntax',
      () => tokens.forEach(visit),
    ),
  );
}
