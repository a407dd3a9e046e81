import { HOLE, isKnown, mapKnown } from '../../holes.ts';
import { within } from '../../limits.ts';
import { decodeEscapes, quote } from '../../syntax/escapes.ts';
import { Stream } from '../../world/stream.ts';
import { assign } from '../variables.ts';
import type { Builtin } from './index.ts';

const DIRECTIVE = /(%[-+ #0']*(?:\d+|\*)?(?:\.(?:\d*|\*))?(?:\([^)]*\))?[a-zA-Z%])/;
const RADIX: Record<string, number> = { d: 10, i: 10, u: 10, x: 16, o: 8 };

function convert(directive: string, next: () => string): string {
  const [, flags = '', width = '0', precision, letter = ''] =
    /^%([-+ #0']*)(\d+|\*)?(?:\.(\d*|\*))?.*(.)$/.exec(directive)!;
  if (letter === '%') return '%';
  const [size, digits] = [width, precision].map((part) => Number(part === '*' ? next() : part));
  const argument = next();
  within('value', size!);
  let text: string = HOLE.number;
  if (letter === 's' || letter === 'b')
    text = letter === 'b' ? decodeEscapes(argument, 'argument') : argument;
  else if (letter === 'q') text = quote(argument);
  else if (letter === 'c') text = argument.slice(0, 1);
  else if (
    RADIX[letter] &&
    /^(?:0|[1-9]\d*)?$/.test(argument) &&
    precision === undefined &&
    !/[+ #]/.test(flags)
  )
    text = BigInt(argument).toString(RADIX[letter]);
  if (precision !== undefined && 'sb'.includes(letter))
    text = mapKnown(text, (known) => known.slice(0, digits));
  if (!isKnown(text)) return text;
  return flags.includes('-')
    ? text.padEnd(size!)
    : text.padStart(size!, flags.includes('0') && RADIX[letter] ? '0' : ' ');
}

/** The format is used again until the arguments run out. */
export function formatText(format: string, args: string[]): string {
  const pieces = format.split(DIRECTIVE);
  let text = '';
  const waiting = args.toReversed();
  do {
    text += pieces
      .map((piece, index) =>
        index % 2 === 0
          ? decodeEscapes(piece, 'format')
          : convert(piece, () => waiting.pop() ?? ''),
      )
      .join('');
    within('value', text.length);
  } while (waiting.length > 0 && waiting.length < args.length);
  return text;
}

export const PRINTING: Record<string, Builtin> = {
  echo(call) {
    if (!call.isHeard) return true;
    const { args, state } = call;
    const count = args.findIndex((argument) => !/^-[neE]+$/.test(argument)) >>> 0;
    const flags = args.slice(0, count).join('');
    const text = args.slice(count).join(' ') + (flags.includes('n') ? '' : '\n');
    // zsh and dash read escapes without being asked to.
    if (text.includes('\\')) call.analysis.zshDiffers ??= 'maybe';
    const escapes =
      /e[^E]*$/.test(flags) ||
      (!flags.includes('E') && (state.options.has('zsh') || state.options.has('xpg_echo')));
    call.print(Stream.spelled(escapes ? decodeEscapes(text, 'echo') : text));
    return true;
  },
  printf(call) {
    const [, attached] = /^-v(.*)$/s.exec(call.args[0] ?? '') ?? [];
    const name = attached === '' ? call.args[1] : attached;
    const rest = call.args.slice(attached === undefined ? 0 : attached ? 1 : 2);
    const [format = '', ...args] = rest[0] === '--' ? rest.slice(1) : rest;
    if (name !== undefined) assign(name, formatText(format, args), call.state);
    else if (call.isHeard) call.print(Stream.spelled(formatText(format, args)));
    return /%[^sbq%]/.test(format) ? undefined : true;
  },
};
