import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { decodeEscapes, quote } from '../syntax/escapes.ts';
import { Stream } from '../world/stream.ts';
import { lastName } from './transfer.ts';
import { linesOf } from './filters.ts';
import { splitAt, type Options } from './options.ts';
import { program, type ProgramTable } from './table.ts';

const ITEM = /(?:[^\s"'\\]+|\\.|"[^"\n]*"|'[^'\n]*')+/gs;
const unquote = (item: string): string => item.replace(/\\(.)|"([^"\n]*)"|'([^'\n]*)'/gs, '$1$2$3');
const itemsIn = (text: string): string[] => (text.match(ITEM) ?? []).map(unquote);

function chunks(items: string[], size: number): string[][] {
  const step = size >= 1 ? size : items.length;
  return Array.from({ length: Math.ceil(items.length / step) }, (_, index) =>
    items.slice(index * step, (index + 1) * step),
  );
}

/** The arguments of each run. */
function batchesOf(text: string, options: Options, replaces: boolean): string[][] {
  const delimiter = options.has('0')
    ? '\0'
    : options.has('d')
      ? decodeEscapes(options.value('d')!, 'format')
      : undefined;
  if (delimiter !== undefined)
    return chunks(
      text.split(delimiter).filter(Boolean),
      replaces ? 1 : Number(options.value('n') ?? options.value('L')),
    );
  const lines = linesOf(text)
    .map((line) => line.trimStart())
    .filter(Boolean);
  if (replaces) return lines.map((line) => [unquote(line)]);
  if (!options.has('L', 'l')) return chunks(itemsIn(text), Number(options.value('n')));
  return chunks(lines, Number(options.value('L') || options.value('l') || 1)).map((some) =>
    itemsIn(some.join(' ')),
  );
}

/**
 * Runs `execute` on the input. If it does nothing to an unknown item and prints to no one, the
 * input is never worked out.
 */
function feed(
  call: Call,
  input: Stream,
  batches: (text: string) => string[][],
  execute: (on: Call, items: string[]) => void,
  printsItems = false,
): void {
  if (!printsItems && !call.wouldAct((trial) => execute(trial, [input.taint ?? HOLE.unknown])))
    return call.runsUnseen();
  for (const items of batches(input.taint === HOLE.download ? input.taint : input.text)) {
    if (!input.authored && !printsItems)
      for (const item of items)
        if (isKnown(item))
          call.analysis.discovered.add(
            call.state.disk.resolve(call.state.absolute(item), false).path,
          );
    execute(call, items);
  }
  return undefined;
}

const xargs = program(
  '0|null d|delimiter= a|arg-file= I= J= i|replace=? n|max-args= L|max-lines= l=? P|max-procs= s|max-chars= E= R= S= r|no-run-if-empty',
  (call, options) => {
    const echoes = options.operands.length === 0;
    const command = echoes ? ['echo'] : options.operands;
    const marker =
      options.value('I') ??
      options.value('J') ??
      (options.has('i') ? options.value('i') || '{}' : undefined);
    const input = call.files.read(options.value('a') ?? '-');
    if (echoes && input.taint) return call.print(input);
    const batches = (text: string): string[][] => {
      const found = batchesOf(text, options, marker !== undefined);
      return found.length === 0 && marker === undefined && !options.has('r') ? [[]] : found;
    };
    return feed(
      call,
      input,
      batches,
      (on, items) => {
        on.exec(
          marker === undefined
            ? [...command, ...items]
            : command.map((word) => word.replaceAll(marker, () => items[0]!)),
          { input: Stream.EMPTY },
        );
      },
      echoes && call.isHeard,
    );
  },
  { inOrder: true },
);

const PARALLEL_MARKER = /\{(\d*)(\.|\/\/|\/\.|\/)?\}/g;
const withoutExtension = (path: string): string => path.replace(/\.[^./]*$/, '');
const PARALLEL_FORMS: Record<string, (path: string) => string> = {
  '.': withoutExtension,
  '/': lastName,
  '/.': (path) => withoutExtension(lastName(path)),
  '//': (path) => path.slice(0, Math.max(path.lastIndexOf('/'), 0)) || '.',
};

const parallel = program(
  'j|jobs|P= n|N|max-args= a|arg-file= I= 0|null dry-run|dryrun S|sshlogin= halt= joblog= delay= timeout= retries= colsep=',
  (call, options) => {
    if (options.has('dry-run')) return undefined;
    const [command = [], ...sources] = splitAt(options.operands, (word) => /^::::?\+?$/.test(word));
    const lists = sources.map(([mark, ...words]) =>
      mark!.startsWith('::::')
        ? words.flatMap((file) => linesOf(call.files.read(file).text))
        : words,
    );
    const template = command.join(' ').replaceAll(options.value('I') || '{}', '{}');
    const execute = (on: Call, items: string[]): void => {
      const filled = template.replace(PARALLEL_MARKER, (_, position: string, form = '') =>
        (position ? [items[Number(position) - 1] ?? ''] : items)
          .map((item) => quote(PARALLEL_FORMS[form]?.(item) ?? item))
          .join(' '),
      );
      on.shell(
        template === ''
          ? items.join(' ')
          : filled === template
            ? `${template} ${items.map(quote).join(' ')}`
            : filled,
        { input: Stream.EMPTY },
      );
    };
    if (lists.length === 0)
      return feed(
        call,
        call.files.read(options.value('a') ?? '-'),
        (text) => chunks(text.split(options.has('0') ? '\0' : '\n').filter(Boolean), 1),
        execute,
      );
    const combine = ([list, ...rest]: string[][], items: string[]): void =>
      list ? list.forEach((item) => combine(rest, [...items, item])) : execute(call, items);
    return combine(lists, []);
  },
  { inOrder: true },
);

export const XARGS: ProgramTable = { 'xargs gxargs': xargs, parallel };
