import { derivedHole, HOLE, isKnown, mapKnown } from '../holes.ts';
import type { Call, Program } from '../shell/call.ts';
import { decodeEscapes } from '../syntax/escapes.ts';
import { Stream } from '../world/stream.ts';
import type { Options } from './options.ts';
import { simpleRegex } from './regex.ts';
import { program, type ProgramTable } from './table.ts';

export const linesOf = (text: string): string[] =>
  text === '' ? [] : text.replace(/\n$/, '').split('\n');
export const textOf = (lines: string[] | undefined): string =>
  lines?.map((line) => `${line}\n`).join('') ?? HOLE.unknown;

export function readAll(call: Call, paths: string[]): Stream {
  return (paths.length > 0 ? paths : ['-']).reduce(
    (all, path) => all.followedBy(call.files.read(path)),
    Stream.EMPTY,
  );
}

function deliver(
  call: Call,
  output: Stream,
  file: string | undefined,
  inputs: string[] = [],
): void {
  if (file === undefined) return call.print(output);
  const { files } = call;
  const write = (): void => files.write(file, output);
  // A program that cannot read its input may give up before it opens its output.
  return inputs.every(
    (path) => path === '-' || (files.node(path)?.type === 'file' && !files.node(path)!.doubtful),
  )
    ? write()
    : files.perhaps(write);
}

/**
 * A program that reads files or its input and prints something made from them. Where `change` gives
 * nothing, the
 * output is unknown. One that only `selects` lines keeps what is known about a partly unknown
 * listing.
 */
function filter(
  description: string,
  change?: (lines: string[], options: Options) => string[] | undefined,
  selects = false,
): Program {
  return program(description, (call, options) => {
    const output = readAll(call, options.operands).through((text) => {
      if (!isKnown(text)) return selects && linesOf(text).length === 1 ? text : derivedHole(text);
      return textOf(
        options.operands.length < 2 || call.name === 'sort'
          ? change?.(linesOf(text), options)
          : undefined,
      );
    });
    deliver(call, output, options.value('output'), options.operands);
  });
}

function lineCount(options: Options): string {
  const digits = [...options.given].filter(([id]) => /^\d$/.test(id));
  if (digits.length === 0) return options.hasOnly('n') ? (options.value('n') ?? '10') : '';
  return options.given.size === 1 && digits[0]![1].length === 1 ? digits[0]![0] : '';
}

function expandSet(set: string): string[] {
  const range = (_: string, from: string, to: string): string =>
    String.fromCharCode(
      ...Array.from(
        { length: to.charCodeAt(0) - from.charCodeAt(0) + 1 },
        (__, at) => from.charCodeAt(0) + at,
      ),
    );
  return [
    ...decodeEscapes(set, 'format')
      .replace('[:lower:]', 'a-z')
      .replace('[:upper:]', 'A-Z')
      .replace(/([!-~])-([!-~])/g, range),
  ];
}

const grep = program(
  `e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context= include= exclude= exclude-dir= g|glob= t|type= T|type-not=
  v|invert-match i|ignore-case E|extended-regexp F|fixed-strings q|quiet|silent l|files-with-matches L|files-without-match c|count r|R|recursive files`,
  (call, options) => {
    const paths = [...options.operands];
    const pattern = options.has('e', 'f', 'files') ? options.value('e') : paths.shift();
    if (options.has('q')) return undefined;
    if (options.has('c')) return call.print(`${HOLE.number}\n`);
    // The names it lists lie in the folder it was given.
    if (options.has('l', 'L', 'files'))
      return call.print(
        call.isHeard && paths.length === 1 && call.files.isFolder(paths[0]!)
          ? `${paths[0]}/${HOLE.unknown}`
          : HOLE.unknown,
      );
    const plain =
      call.name !== 'rg' &&
      paths.length < 2 &&
      options.values('e').length < 2 &&
      pattern !== undefined &&
      isKnown(pattern) &&
      options.hasOnly('e', 'v', 'i', 'E', 'F');
    return call.print(
      readAll(call, paths).through((text) => {
        const lines = linesOf(text);
        if (!plain || !isKnown(text)) return plain && lines.length === 1 ? text : derivedHole(text);
        const source =
          options.has('F') || call.name === 'fgrep'
            ? pattern.replace(/[\\.*[^$]/g, '\\$&')
            : pattern;
        const regex = simpleRegex(
          source,
          options.has('E') || call.name === 'egrep',
          options.has('i') ? 'i' : '',
          lines,
        );
        return textOf(regex && lines.filter((line) => regex.test(line) !== options.has('v')));
      }),
    );
  },
);

export const FILTERS: ProgramTable = {
  'cat gcat': program('', (call, options) => {
    const text = readAll(call, options.operands);
    call.print(options.given.size === 0 ? text : text.through(derivedHole));
    return options.operands.length === 0 || undefined;
  }),
  'grep egrep fgrep ggrep rg ag': grep,
  head: filter(
    'n|lines= c|bytes=',
    (lines, options) =>
      /^-?\d+$/.test(lineCount(options)) ? lines.slice(0, Number(lineCount(options))) : undefined,
    true,
  ),
  tail: filter(
    'n|lines= c|bytes=',
    (lines, options) => {
      const count = lineCount(options);
      return /^[-+]?[1-9]\d*$/.test(count)
        ? lines.slice(count[0] === '+' ? Number(count) - 1 : -Math.abs(Number(count)))
        : undefined;
    },
    true,
  ),
  sort: filter(
    'o|output= k|key= t|field-separator= r|reverse u|unique S= T=',
    (lines, options) => {
      const sorted = [...(options.has('u') ? new Set(lines) : lines)].toSorted();
      return options.hasOnly('r', 'u', 'o')
        ? options.has('r')
          ? sorted.toReversed()
          : sorted
        : undefined;
    },
    true,
  ),
  uniq: program('f= s= w=', (call, { operands: [input = '-', file, ...extra], given }) => {
    if (extra.length > 0 && [input, file!, ...extra].every(isKnown)) return;
    const unique = (text: string): string =>
      given.size > 0
        ? derivedHole(text)
        : textOf(linesOf(text).filter((line, at, all) => line !== all[at - 1]));
    deliver(call, file === input ? Stream.UNKNOWN : call.files.read(input).through(unique), file, [
      input,
    ]);
  }),
  tac: filter('', (lines) => lines.toReversed(), true),
  rev: filter('', (lines) => lines.map((line) => [...line].toReversed().join(''))),
  cut: filter('d|delimiter= f|fields= c|characters= b|bytes=', (lines, options) => {
    const [, from, dash, to] =
      /^(\d+)(-?)(\d*)$/.exec(options.value('f') ?? options.value('c') ?? '') ?? [];
    if (!from || !options.hasOnly('d', 'f', 'c')) return undefined;
    const separator = options.has('c') ? '' : (options.value('d') ?? '\t');
    return lines.map((line) =>
      line.includes(separator)
        ? line
            .split(separator)
            .slice(Number(from) - 1, dash ? Number(to) || undefined : Number(from))
            .join(separator)
        : line,
    );
  }),
  tr: program('d|delete', (call, options) =>
    call.print(
      call.files.takeInput().through((text) =>
        mapKnown(text, () => {
          const [from = [], to = []] = options.operands.map(expandSet);
          if (
            !options.hasOnly('d') ||
            !options.operands.every(isKnown) ||
            [...from, ...to].includes('[')
          )
            return HOLE.unknown;
          const mapping = new Map(
            from.map((character, at) => [
              character,
              options.has('d') ? '' : (to[at] ?? to.at(-1) ?? ''),
            ]),
          );
          return text.replace(/./gsu, (character) => mapping.get(character) ?? character);
        }),
      ),
    ),
  ),
  'base64 gbase64': program('d|D|decode w|wrap= i o|output=', (call, options) => {
    const convert = (text: string): string =>
      options.has('d')
        ? Buffer.from(text, 'base64').toString()
        : `${Buffer.from(text).toString('base64')}\n`;
    deliver(
      call,
      readAll(call, options.operands).through((text) => mapKnown(text, convert)),
      options.value('o'),
    );
  }),
  xxd: program('r p l= s= c= g=', (call, options) => {
    const [input = '-', file] = options.operands;
    const decode = (hex: string): string =>
      options.has('r') && options.has('p')
        ? Buffer.from(hex.replace(/\s/g, ''), 'hex').toString()
        : HOLE.unknown;
    deliver(
      call,
      call.files.read(input).through((text) => mapKnown(text, decode)),
      file,
    );
  }),
  'shuf iconv': filter('o|output= n= f= t='),
  'less more most bat batcat nl strings od hexdump base32 fold fmt paste column comm join diff sdiff colordiff expand pr zcat pbcopy xclip':
    filter(''),
  wc: (call) =>
    call.print(
      call.args.length === 1 && call.args[0]![0] === '-' ? `${HOLE.number}\n` : HOLE.unknown,
    ),
};
