import { HOLE, isKnown } from '../holes.ts';
import { within } from '../limits.ts';
import type { Part } from '../syntax/tree.ts';
import { glob } from '../world/glob.ts';
import { childOf, parentOf } from '../world/paths.ts';
import { escapePattern, Pattern } from '../world/pattern.ts';
import { Stream } from '../world/stream.ts';
import { arithmetic, spellNumber } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { expandParameter } from './parameters.ts';
import { captureOutput } from './processes.ts';
import type { State } from './state.ts';

/**
 * Text on its way to becoming words. Literal text is globbed; expanded text is split first; a
 * boundary parts the items of `$@`.
 */
export interface Piece {
  text: string;
  kind: 'quoted' | 'literal' | 'expanded' | 'boundary';
}

interface Field {
  text: string;
  pattern: string;
  globs: boolean;
}

const GLOB_CHARACTERS = /[*?[(]/;
const ZSH_QUALIFIER = /(?<=[*?])\(([./@\dDNAo^,[\]-]+)\)$/;

function tildeValue(user: string, state: State): string {
  const home = state.text('HOME') ?? state.analysis.around.home;
  if (user === '' || user === state.environment.USER)
    return user === '' ? home : state.analysis.around.home;
  if (user === '+' || user === '-')
    return state.text(user === '+' ? 'PWD' : 'OLDPWD') ?? HOLE.unknown;
  if (/^[-+]?\d+$/.test(user))
    return [state.folder.spelled, ...state.directories][Number(user)] ?? HOLE.unknown;
  return user === 'root' ? '/root' : childOf(parentOf(state.analysis.around.home), user);
}

/**
 * A tilde counts at the start of a word, and in an assignment also after a colon. Quoting any of
 * the name turns it off.
 */
function literalPieces(
  text: string,
  place: { first: boolean; last: boolean; assigned: boolean },
  state: State,
): Piece[] {
  if (!text.includes('~')) return [{ text, kind: 'literal' }];
  const start = [place.first ? '^' : '(?!)', ...(place.assigned ? [':', '^\\w+\\+?='] : [])].join(
    '|',
  );
  const tilde = new RegExp(`(?<=${start})~([\\w.+-]*)(?=[/:]${place.last ? '|$' : ''})`);
  return text
    .split(tilde)
    .map((piece, index) =>
      index % 2 === 0
        ? { text: piece, kind: 'literal' }
        : { text: tildeValue(piece, state), kind: 'quoted' },
    );
}

function substitution(part: Part & { type: 'command' | 'process' }, state: State): string {
  const output = captureOutput(
    part.body,
    state,
    part.type === 'process' && part.writes ? Stream.UNKNOWN : state.input,
  );
  if (part.type === 'command') {
    if (output.taint) return output.taint;
    const text = output.text.replaceAll('\0', '');
    let end = text.length;
    while (text[end - 1] === '\n') end--;
    return text.slice(0, end);
  }
  const path = `/dev/fd/${63 + state.analysis.serial++}`;
  state.disk.put(path, { type: 'file', content: output });
  return path;
}

export function expandPieces(parts: Part[], state: State, tilde: boolean | 'assigned'): Piece[] {
  const pieces = parts.flatMap((part, index): Piece[] => {
    const kind = part.quoted ? 'quoted' : 'expanded';
    if (part.type === 'parameter') return expandParameter(part, state);
    if (part.type === 'arithmetic')
      return [{ text: spellNumber(arithmetic(expandText(part.expression, state), state)), kind }];
    if (part.type !== 'text') return [{ text: substitution(part, state), kind }];
    if (part.quoted || !tilde)
      return [{ text: part.text, kind: part.quoted ? 'quoted' : 'literal' }];
    return literalPieces(
      part.text,
      { first: index === 0, last: index === parts.length - 1, assigned: tilde === 'assigned' },
      state,
    );
  });
  const length = pieces.reduce((sum, piece) => sum + piece.text.length, 0);
  within('value', length);
  state.analysis.budget.spend('text', length + pieces.length * 8);
  return pieces;
}

const joinPieces = (pieces: Piece[]): string => pieces.map((piece) => piece.text).join('');

/** Expands without splitting or globbing. */
export const expandText = (parts: Part[], state: State, tilde = false): string =>
  joinPieces(expandPieces(parts, state, tilde));

export const expandAssigned = (parts: Part[], state: State): string =>
  joinPieces(expandPieces(parts, state, 'assigned'));

const patternOf = ({ text, kind }: Piece): string =>
  kind === 'quoted' ? escapePattern(text) : text;

export const expandPattern = (parts: Part[], state: State): string =>
  expandPieces(parts, state, true).map(patternOf).join('');

/** Matches one separator: a run of IFS blanks, with at most one other IFS character inside it. */
export function separatorFor(ifs: string): RegExp {
  const set = (characters: string): string => `[${characters.replace(/[\\\]^-]/g, '\\$&')}]`;
  const blank = set(ifs.replace(/[^ \t\n]/g, ''));
  const other = set(ifs.replace(/[ \t\n]/g, ''));
  return new RegExp(`(${blank}+(?:${other}${blank}*)?|${other}${blank}*)`);
}

function splitFields(pieces: Piece[], state: State): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  /**
   * A blank has just ended a field, so one other separator may follow without making an empty one.
   */
  let afterBlank = false;
  const add = (piece: Piece): void => {
    if (piece.text === '' && piece.kind !== 'quoted') return;
    if (!open) fields.push((open = { text: '', pattern: '', globs: false }));
    open.text += piece.text;
    open.pattern += patternOf(piece);
    open.globs ||= piece.kind !== 'quoted' && GLOB_CHARACTERS.test(piece.text);
    afterBlank = false;
  };
  const ifs = state.text('IFS') ?? ' \t\n';
  for (const [at, given] of pieces.entries()) {
    // Unquoted items are joined by the first IFS character and split again, which can make empty
    // fields.
    const piece: Piece =
      given.kind === 'boundary' && pieces[at + 1]?.kind === 'expanded' && ifs !== ''
        ? { text: ifs[0]!, kind: 'expanded' }
        : given;
    if (piece.kind === 'boundary') open = undefined;
    else if (piece.kind !== 'expanded') add(piece);
    else if (!isKnown(ifs)) add({ text: HOLE.unknown, kind: 'quoted' });
    else {
      piece.text.split(separatorFor(ifs)).forEach((text, index) => {
        if (index % 2 === 0) return add({ text, kind: 'literal' });
        const blank = !/[^ \t\n]/.test(text);
        if (!blank && !afterBlank) add({ text: '', kind: 'quoted' });
        afterBlank = blank && (afterBlank || open !== undefined);
        open = undefined;
      });
    }
  }
  return fields;
}

function matchFiles(field: Field, state: State): string[] {
  const { analysis, options } = state;
  if (
    !field.globs ||
    options.has('noglob') ||
    new Pattern(field.pattern, analysis.budget).isLiteral
  )
    return [field.text];
  const known = isKnown(field.text) && (field.text.startsWith('/') || isKnown(state.cwd));
  // The pattern is matched later, once a program says what it does with the path.
  if (!known || state.machine) return [field.text.replace(/\*+|\?|\[[^\]/]+\]/g, HOLE.wildcard)];
  const zsh = options.has('zsh');
  const qualifier = ZSH_QUALIFIER.exec(field.pattern)?.[1];
  if (qualifier) analysis.zshDiffers = 'surely';
  else if (field.pattern.includes('**/')) analysis.zshDiffers ??= 'maybe';
  const matches = glob(
    state.disk,
    state.cwd,
    zsh ? field.pattern.replace(ZSH_QUALIFIER, '') : field.pattern,
    {
      dotglob:
        options.has('dotglob') ||
        Boolean(state.text('GLOBIGNORE')) ||
        (zsh && qualifier?.includes('D')),
      globstar: zsh || options.has('globstar'),
      nocaseglob: options.has('nocaseglob'),
    },
  );
  for (const match of matches)
    analysis.discovered.add(state.disk.resolve(state.absolute(match), false).path);
  return matches.length > 0 || options.has('nullglob') ? matches : [field.text];
}

/** Expands one word of a command into arguments, in bash's order. */
export function expandFields(parts: Part[], state: State): string[] {
  const [first] = parts;
  if (
    parts.length === 1 &&
    first?.type === 'text' &&
    (first.quoted || !/[*?[({~]/.test(first.text))
  )
    return [first.text];
  // Bash expands the tilde in any argument that looks like an assignment, as in `dd of=~/file`.
  const tilde =
    first?.type === 'text' && !first.quoted && /^[A-Za-z_]\w*\+?=/.test(first.text)
      ? 'assigned'
      : true;
  const words = expandBraces(parts, state.analysis.budget);
  const fields = words
    .flatMap((word) => splitFields(expandPieces(word, state, words.length > 1 || tilde), state))
    .flatMap((field) => matchFiles(field, state));
  within('fields', fields.length);
  state.analysis.budget.spend('text', fields.length * 64);
  return fields;
}
