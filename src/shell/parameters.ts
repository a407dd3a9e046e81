import { basename, dirname, extname } from 'node:path/posix';
import { derivedHole, HOLE, isKnown, mapKnown } from '../holes.ts';
import { decodeEscapes, quote } from '../syntax/escapes.ts';
import { parseExpandable } from '../syntax/parse.ts';
import type { Parameter } from '../syntax/tree.ts';
import { Pattern } from '../world/pattern.ts';
import { arithmetic } from './arithmetic.ts';
import { expandAssigned, expandPattern, expandPieces, expandText, type Piece } from './expand.ts';
import type { State } from './state.ts';
import { absent, assign, itemAt, itemsOf, keyOf, resolveName } from './variables.ts';

interface Value {
  /** Empty when the parameter is unset. */
  texts: string[];
  /** Set for `$@`, `$*`, `${a[@]}` and `${a[*]}`. */
  list?: string;
  keys?: string[];
  /** Neither the command nor the environment sets it. */
  absent?: boolean;
}

const single = (text: string | undefined): Value => ({ texts: text === undefined ? [] : [text] });
/** An unknown word may be several words, or none. */
const mayShift = (texts: readonly string[]): boolean =>
  texts.some((text) => text === HOLE.unknown || text === HOLE.unset);

function lookUp(spelled: string, subscript: string | undefined, state: State): Value {
  const { positional } = state;
  if (spelled === '@' || spelled === '*') return { texts: [...positional], list: spelled };
  if (spelled === '#')
    return single(mayShift(positional) ? HOLE.number : String(positional.length));
  // Code that looks at the status expects a failure, however unlikely we find one.
  if (spelled === '?') return single(HOLE.number);
  if (spelled === '$' || spelled === '!') return single(HOLE.number);
  if (spelled === '-' || !isKnown(spelled)) return single(HOLE.unknown);
  if (/^\d+$/.test(spelled))
    return single(
      [state.scriptName, ...positional][Number(spelled)] ??
        (mayShift(positional) ? HOLE.unknown : undefined),
    );
  const { name, index = subscript } = resolveName(spelled, state);
  const variable = state.variable(name);
  const list = index === '@' || index === '*' ? index : undefined;
  const key = index === undefined || list ? undefined : keyOf(variable, index, state);
  if (!variable) return { texts: [], list, absent: true };
  if (variable.items && index === undefined) state.analysis.zshDiffers ??= 'maybe';
  if (list || (variable.items && index === undefined && state.options.has('zsh')))
    return {
      texts: [...itemsOf(variable).values()],
      keys: [...itemsOf(variable).keys()],
      list: list ?? '@',
    };
  const text = key === undefined ? state.text(name) : itemAt(variable, key);
  return text === HOLE.unset
    ? { texts: [], absent: true }
    : single(state.analysis.variablesUncertain ? text?.replaceAll(HOLE.unset, HOLE.unknown) : text);
}

function valueOf(parameter: Parameter, state: State): Value {
  const { name, prefix, operator } = parameter;
  if (prefix === '!' && (operator === '*' || operator === '@') && !parameter.operand?.length)
    return single(HOLE.unknown);
  const value = lookUp(name, parameter.index && expandText(parameter.index, state), state);
  if (prefix === '#') {
    if (value.absent || mayShift(value.texts) || (!value.list && !value.texts.every(isKnown)))
      return single(HOLE.number);
    return single(String(value.list ? value.texts.length : [...(value.texts[0] ?? '')].length));
  }
  if (prefix !== '!') return value;
  if (parameter.index && value.list) return { texts: value.keys ?? [], list: value.list };
  const reference = state.variables.get(name);
  return reference?.flags.includes('n')
    ? single(reference.text)
    : lookUp(value.texts[0] ?? HOLE.unknown, undefined, state);
}

/** `${x:-y}` and its kin. Gives nothing when the parameter's own value stands. */
function substitute(parameter: Parameter, value: Value, state: State): Piece[] | undefined {
  const { operator = '', operand = [], quoted } = parameter;
  const joined = value.texts.join(' ');
  const missing = value.texts.length === 0 || (operator[0] === ':' && joined === '');
  const action = operator.at(-1);
  const pieces = (): Piece[] =>
    expandPieces(operand, state, true).map((piece) =>
      piece.kind === 'literal' ? { ...piece, kind: 'expanded' } : piece,
    );
  const just = (text: string): Piece[] => [{ text, kind: quoted ? 'quoted' : 'expanded' }];
  if (action === '?') return missing ? just(HOLE.unknown) : undefined;
  // An unknown value may be empty, so the other side may run too.
  if (operator[0] === ':' && joined === HOLE.unknown) {
    pieces();
    return just(HOLE.unknown);
  }
  if (action === '+') return missing ? just('') : [...just(''), ...pieces()];
  if (!missing) return undefined;
  if (action === '-') return [...just(''), ...pieces()];
  const text = expandAssigned(operand, state);
  assign(
    parameter.index ? `${parameter.name}[${expandText(parameter.index, state)}]` : parameter.name,
    text,
    state,
  );
  return just(text);
}

function slice<T>(items: T[], { operand = [], second }: Parameter, state: State): T[] | undefined {
  const offset = arithmetic(expandText(operand, state), state);
  const length = second ? arithmetic(expandText(second, state), state) : BigInt(items.length);
  if (offset === undefined || length === undefined) return undefined;
  const start = Number(offset) + (offset < 0n ? items.length : 0);
  return start < 0 ? [] : items.slice(start, length < 0n ? Number(length) : start + Number(length));
}

function trim(text: string, pattern: Pattern, operator: string): string {
  if (operator[0] === '#')
    return text.slice(pattern.ends(text, 0).at(operator === '#' ? 0 : -1) ?? 0);
  for (let step = 0; step <= text.length; step++) {
    const start = operator === '%' ? text.length - step : step;
    if (pattern.ends(text, start).at(-1) === text.length) return text.slice(0, start);
  }
  return text;
}

function replace(
  text: string,
  pattern: Pattern,
  operator: string,
  replacement: (match: string) => string,
): string {
  let result = '';
  let copied = 0;
  for (let start = 0; start <= (operator === '/#' ? 0 : text.length); start++) {
    const end = pattern.ends(text, start).at(-1);
    if (
      end === undefined ||
      (operator === '/%' && end !== text.length) ||
      (operator === '//' && start === text.length && start > 0)
    )
      continue;
    result += text.slice(copied, start) + replacement(text.slice(start, end));
    copied = end;
    if (operator !== '//') break;
    start = Math.max(start, end - 1);
  }
  return result + text.slice(copied);
}

const swapCase = (text: string): string =>
  text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase();
const CASES: Record<string, (text: string) => string> = {
  '^': (text) => text.toUpperCase(),
  ',': (text) => text.toLowerCase(),
  '~': swapCase,
};
const ZSH_MODIFIERS: Record<string, (path: string) => string> = {
  h: dirname,
  t: basename,
  r: (path) => path.slice(0, path.length - extname(path).length),
  e: (path) => extname(path).slice(1),
};

function transformation(letter: string, state: State): (text: string) => string {
  const transformations: Record<string, (text: string) => string> = {
    U: CASES['^']!,
    L: CASES[',']!,
    u: (text) => text.replace(/^./su, CASES['^']!),
    Q: (text) => (quote(text) === text ? `'${text}'` : quote(text)),
    E: (text) => decodeEscapes(text, 'string'),
    P: (text) => expandText(parseExpandable(text, state.analysis.budget), state),
  };
  return transformations[letter] ?? (() => HOLE.unknown);
}

/** The change that an operator makes to each text. */
function edit(parameter: Parameter, state: State): (text: string) => string {
  const { operator = '', operand = [], second = [] } = parameter;
  if (operator === '@') return transformation(expandText(operand, state), state);
  if (operator === ':')
    return (text) => slice([...text], parameter, state)?.join('') ?? HOLE.unknown;
  const source = expandPattern(operand, state);
  const replacement = expandPieces(second, state, true);
  if (!isKnown(source)) return () => HOLE.unknown;
  const changeCase = CASES[operator[0]!];
  const pattern = new Pattern(source || (changeCase ? '?' : ''), state.analysis.budget);
  if (changeCase)
    return (text) =>
      text.replace(operator.length === 1 ? /^./su : /./gsu, (letter) =>
        pattern.matches(letter) ? changeCase(letter) : letter,
      );
  if (operator[0] !== '/') return (text) => trim(text, pattern, operator);
  if (source === '' && !/[#%]/.test(operator)) return (text) => text;
  return (text) =>
    replace(text, pattern, operator, (match) => {
      const result = replacement
        .map((piece) =>
          piece.kind === 'quoted' ? piece.text : piece.text.replaceAll('&', () => match),
        )
        .join('');
      state.analysis.budget.spend('text', result.length * 8);
      return result;
    });
}

function zshModifiersOf({ zshModifiers, operator, operand }: Parameter): string | undefined {
  const [only] = operand ?? [];
  return (
    zshModifiers ??
    (operator === ':' && only?.type === 'text' && /^[htreaA]$/.test(only.text)
      ? `:${only.text}`
      : undefined)
  );
}

export function expandParameter(parameter: Parameter, state: State): Piece[] {
  const { operator, quoted, name } = parameter;
  const value = valueOf(parameter, state);
  const chooses = operator !== undefined && /^:?[-=?+]$/.test(operator);
  const substituted = chooses ? substitute(parameter, value, state) : undefined;
  if (substituted) return substituted;

  let texts = value.absent ? [absent(state)] : value.texts;
  const modifiers = zshModifiersOf(parameter);
  const zsh = state.options.has('zsh');
  if (modifiers) state.analysis.zshDiffers = 'surely';
  if (modifiers && zsh) {
    for (const letter of modifiers.split(':'))
      texts = texts.map((text) => mapKnown(text, ZSH_MODIFIERS[letter] ?? String));
  } else if (operator === ':' && value.list) {
    texts = (mayShift(texts)
      ? undefined
      : slice(/^[@*]$/.test(name) ? [state.scriptName, ...texts] : texts, parameter, state)) ?? [
      HOLE.unknown,
    ];
  } else if (operator && !chooses && !(modifiers && !state.variable(modifiers.slice(1)))) {
    const change = edit(parameter, state);
    // An absent variable stays absent: `rm -rf "${DIR%/}"/*` still empties to `/*`.
    texts = texts.map((text) =>
      isKnown(text) ? change(text) : text === HOLE.unset ? text : derivedHole(text),
    );
  }

  const ifs = state.text('IFS') ?? ' ';
  if (!quoted && texts.some((text) => /[\s*?[]/.test(text))) state.analysis.zshDiffers ??= 'maybe';
  // zsh neither splits nor globs the value of a variable.
  const kind = quoted || (zsh && texts.some(Boolean)) ? 'quoted' : 'expanded';
  const pieces: Piece[] =
    !value.list || (value.list === '*' && quoted)
      ? [{ text: texts.join(ifs.slice(0, 1)), kind }]
      : texts.flatMap((text, index): Piece[] =>
          index === 0
            ? [{ text, kind }]
            : [
                { text: value.list === '*' ? ifs.slice(0, 1) : ' ', kind: 'boundary' },
                { text, kind },
              ],
        );
  if (parameter.zshModifiers && !zsh) pieces.push({ text: parameter.zshModifiers, kind: 'quoted' });
  return pieces;
}
