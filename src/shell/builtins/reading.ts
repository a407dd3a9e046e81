import { derivedHole, HOLE, isKnown } from '../../holes.ts';
import { Stream } from '../../world/stream.ts';
import { separatorFor } from '../expand.ts';
import type { State } from '../state.ts';
import { assign, bind } from '../variables.ts';
import { builtinOptions, type Builtin } from './index.ts';

/** Stands in for an escaped blank while a line is split. */
const PROTECTED = '\uFDEF';

const delimiterOf = (options: Map<string, string>): string =>
  options.has('d') ? options.get('d')!.slice(0, 1) || '\0' : '\n';

/** The input's text, or a hole if the options read it in a way that we do not follow. */
function inputText(options: Map<string, string>, unfollowed: string, state: State): string {
  return [...unfollowed].some((letter) => options.has(letter))
    ? HOLE.unknown
    : (state.input.taint ?? state.input.text);
}

/** Splits a line into at most `count` fields; the last takes all that is left. */
function splitLine(line: string, count: number, ifs: string): string[] {
  const isBlank = (character: string | undefined): boolean =>
    character !== undefined && ' \t\n'.includes(character) && ifs.includes(character);
  let [start, end] = [0, line.length];
  while (isBlank(line[start])) start++;
  while (end > start && isBlank(line[end - 1])) end--;
  const pieces = line.slice(start, end).split(separatorFor(ifs));
  const fields = pieces.filter((_, index) => index % 2 === 0);
  if (fields.at(-1) === '') fields.pop();
  return fields.length > count
    ? [...fields.slice(0, count - 1), pieces.slice((count - 1) * 2).join('')]
    : fields;
}

const read: Builtin = ({ args, state }) => {
  const { options, operands } = builtinOptions(args, 'adinNptu');
  const names = operands.length > 0 ? operands : ['REPLY'];
  const array = options.get('a');
  const text = inputText(options, 'nNu', state);
  const delimiter = delimiterOf(options);
  let end = text.indexOf(delimiter);
  while (
    !options.has('r') &&
    end > 0 &&
    /(?<!\\)(?:\\\\)*\\$/.test(text.slice(Math.max(0, end - 64), end))
  )
    end = text.indexOf(delimiter, end + 1);
  const raw = end < 0 ? text : text.slice(0, end);
  const ifs = state.text('IFS') ?? ' \t\n';
  if (!isKnown(raw.replaceAll(HOLE.number, '') + ifs)) {
    // A hole may hold any number of lines, so it is never used up. The known start of a line still
    // holds for each of them.
    const value =
      names.length === 1 && !array && raw.length > 1 && !/\s/.test(raw) ? raw : derivedHole(raw);
    for (const name of array ? [array] : names) assign(name, value, state);
    if (end >= 0 && end + 1 < text.length) state.input = Stream.UNKNOWN;
    return undefined;
  }
  state.input = end < 0 ? Stream.EMPTY : new Stream(text.slice(end + 1), state.input);
  const escaped: string[] = [];
  const line = options.has('r')
    ? raw
    : raw.replace(/\\(.?)/gs, (_, character: string) =>
        character === '\n' ? '' : PROTECTED.repeat(Math.sign(escaped.push(character))),
      );
  const fields = (
    operands.length === 0 && !array ? [line] : splitLine(line, array ? Infinity : names.length, ifs)
  ).map((field) => field.replaceAll(PROTECTED, () => escaped.shift() ?? ''));
  if (array) bind({ name: array, elements: fields.map((field) => ({ text: field })) }, state);
  else names.forEach((name, index) => assign(name, fields[index] ?? '', state));
  return end >= 0;
};

const mapfile: Builtin = ({ args, state }) => {
  const {
    options,
    operands: [name = 'MAPFILE'],
  } = builtinOptions(args, 'dnOsuCc');
  const delimiter = delimiterOf(options);
  const lines = inputText(options, 'nOsu', state).split(delimiter);
  const last = lines.pop()!;
  const elements = [
    ...lines.map((line) => (options.has('t') || delimiter === '\0' ? line : line + delimiter)),
    ...(last ? [last] : []),
  ];
  bind({ name, elements: elements.map((text) => ({ text })) }, state);
  state.input = isKnown(last) ? Stream.EMPTY : state.input;
  return true;
};

/** Follows options that stand one to a word; anything cleverer gives unknown values. */
const getopts: Builtin = ({ args: [letters = '', name = '', ...given], state }) => {
  const words = given.length > 0 ? given : state.positional;
  const spelled = state.variables.get('OPTIND')?.text ?? '1';
  const index = Number(spelled);
  const word = words[index - 1] ?? '';
  assign('OPTIND', spelled, state);
  if (isKnown(spelled + word) && (word === '--' || !/^-./.test(word)))
    return (assign('OPTIND', String(index + Number(word === '--')), state), false);
  const plain = isKnown(spelled + word) && word.length === 2 && letters.includes(word[1]!);
  const valued = letters.includes(`${word[1]}:`);
  assign(name, plain ? word[1]! : HOLE.unknown, state);
  assign('OPTARG', plain ? (valued && words[index]) || '' : HOLE.unknown, state);
  assign('OPTIND', plain ? String(index + (valued ? 2 : 1)) : HOLE.number, state);
  return plain || undefined;
};

export const READING: Record<string, Builtin> = { read, mapfile, readarray: mapfile, getopts };
