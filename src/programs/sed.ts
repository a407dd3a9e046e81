import { derivedHole, HOLE, isKnown } from '../holes.ts';
import { LIMITS } from '../limits.ts';
import type { Call } from '../shell/call.ts';
import { Stream } from '../world/stream.ts';
import { linesOf, readAll, textOf } from './filters.ts';
import { parseOptions } from './options.ts';
import { simpleRegex } from './regex.ts';
import type { ProgramTable } from './table.ts';

interface SedCommand {
  letter: string;
  addressed: boolean;
  pattern?: string;
  replacement?: string;
  flags?: string;
  /** A file name or a shell command. */
  argument?: string;
}

/** A script that sed would reject does nothing, and its output is unknown. */
function parseSed(script: string): SedCommand[] {
  const commands: SedCommand[] = [];
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const [text = ''] = pattern.exec(script) ?? [];
    at += text.length;
    return text;
  };
  const until = (delimiter: string): string => {
    const start = at;
    while (at < script.length && script[at] !== delimiter) at += script[at] === '\\' ? 2 : 1;
    return script.slice(start, at++);
  };
  for (take(/[\s;]*/y); at < script.length; take(/[\s;]*/y)) {
    const start = at;
    for (
      take(/[\d$,~+! \t\uFDD0-\uFDD7]*/y);
      script[at] === '/' || script[at] === '\\';
      take(/[\dIM$,~+! \t]*/y)
    )
      until(take(/\\?./sy).at(-1)!);
    const command: SedCommand = { addressed: at > start, letter: script[at++] ?? '' };
    const { letter } = command;
    if (letter === 's' || letter === 'y') {
      const delimiter = script[at++] ?? '';
      Object.assign(command, {
        pattern: until(delimiter),
        replacement: until(delimiter),
        flags: take(/[gpiImMe\d]*w?/y),
      });
      if (command.flags!.includes('w')) command.argument = take(/.*/y).trim();
    } else if ('aic'.includes(letter)) while (take(/.*/y).endsWith('\\')) at++;
    else if ('ewWrR#'.includes(letter)) command.argument = take(/.*/y).trim();
    else if (':btTqQ'.includes(letter)) take(/[^;\n]*/y);
    if (
      !/^[{}sydDgGhHlnNpPxzF=aicewWrR#:btTqQ]$/.test(letter) ||
      (!'{:'.includes(letter) && !/^[ \t]*(?:[;\n}#]|$)/.test(script.slice(at, at + 80)))
    )
      return [{ letter: '', addressed: true }];
    commands.push(command);
  }
  return commands;
}

/** The result of a script made only of plain substitutions. */
function applySed(commands: SedCommand[], extended: boolean, text: string): string {
  if (!isKnown(text)) return derivedHole(text);
  let lines = linesOf(text);
  for (const { letter, addressed, pattern = '', replacement = '', flags = '' } of commands) {
    const plain =
      letter === 's' &&
      !addressed &&
      /^g?$/.test(flags) &&
      pattern !== '' &&
      isKnown(pattern) &&
      !/\\[a-zA-Z\n]/.test(replacement);
    const regex = plain ? simpleRegex(pattern, extended, flags, lines) : undefined;
    if (!regex || replacement.length * lines.join('').length > LIMITS.value.max)
      return HOLE.unknown;
    const spelled = replacement.replace(/\\(.)|[&$]/g, (match, escaped?: string) => {
      if (match === '&') return '$&';
      return /[1-9]/.test(escaped ?? '') ? `$${escaped}` : (escaped ?? match).replace('$', '$$$$');
    });
    lines = lines.map((line) => line.replace(regex, spelled));
  }
  return text.endsWith('\n') ? textOf(lines) : lines.join('\n');
}

function sed(call: Call): void {
  const { files } = call;
  // BSD sed takes the backup suffix as the next word, usually an empty one.
  const args = call.args.filter(
    (word, at, all) =>
      !(
        /^-[a-zA-Z]*i$/.test(all[at - 1] ?? '') &&
        /^(?:\.\w+)?$/.test(word) &&
        at < all.length - 2
      ),
  );
  const options = parseOptions(
    args,
    'e|expression= f|file= i|I|in-place=? n|quiet|silent E|r|regexp-extended l= follow-symlinks',
  );
  const paths = [...options.operands];
  const scripts = options.has('e', 'f')
    ? [...options.values('e'), ...options.values('f').map((file) => call.files.read(file).text)]
    : paths.splice(0, 1);
  const commands = parseSed(scripts.join('\n'));
  for (const { letter, flags = '', argument = '' } of commands) {
    if (letter === 'w' || letter === 'W' || flags.includes('w'))
      call.files.write(argument, Stream.UNKNOWN);
    if (letter === 'e' || flags.includes('e'))
      call.shell(letter === 'e' && argument ? argument : HOLE.unknown);
  }
  const change = (text: string): string =>
    options.has('n', 'z') ? derivedHole(text) : applySed(commands, options.has('E'), text);
  if (!options.has('i')) return call.print(readAll(call, paths).through(change));
  const editInPlace = (path: string): void => {
    const node = files.node(path);
    const isLink = files.node(path, false)?.type === 'link' && !options.has('follow-symlinks');
    if (node?.type === 'directory' || (!node && isKnown(call.state.absolute(path)))) return;
    if (options.value('i'))
      files.copy(path, path + options.value('i'), { follow: !isLink, replaceLinks: true });
    // sed puts a new file in place of a link, and leaves the link's target as it was.
    if (isLink)
      files.putOver(path, { type: 'file', content: files.read(path).through(change) }, false);
    else files.edit(path, change);
  };
  // It may give up at the first folder.
  const firstFolder = paths.findIndex((path) => files.isFolder(path)) >>> 0;
  paths.slice(0, firstFolder).forEach(editInPlace);
  if (firstFolder < paths.length)
    files.perhaps(() => paths.slice(firstFolder).forEach(editInPlace));
  return undefined;
}

export const SED: ProgramTable = { 'sed gsed': sed };
