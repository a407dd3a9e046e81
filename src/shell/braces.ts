import { within, type Budget } from '../limits.ts';
import type { Part } from '../syntax/tree.ts';

/** Unquoted text, cut at braces and commas, or a part that brace expansion does not look into. */
type Token = string | Part;

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([A-Za-z])\.\.([A-Za-z]))(?:\.\.([-+]?\d+))?$/;

export function expandBraces(parts: Part[], budget: Budget): Part[][] {
  if (!parts.some((part) => part.type === 'text' && !part.quoted && part.text.includes('{')))
    return [parts];
  const tokens = parts.flatMap((part): Token[] =>
    part.type === 'text' && !part.quoted ? part.text.split(/([{},])/).filter(Boolean) : [part],
  );
  return expand(tokens, budget).map(toParts);
}

function expand(tokens: Token[], budget: Budget): Token[][] {
  let words: Token[][] = [[]];
  let done = 0;
  for (
    let open = tokens.indexOf('{');
    open >= 0;
    open = tokens.indexOf('{', Math.max(open + 1, done))
  ) {
    const group = readGroup(tokens, open, budget);
    if (!group) continue;
    const before = tokens.slice(done, open);
    const choices = group.choices.flatMap((choice) => budget.nested(() => expand(choice, budget)));
    within('fields', words.length * choices.length);
    budget.spend(
      'text',
      words.length * choices.length * (words[0]!.length + before.length + 1) * 4,
    );
    words = words.flatMap((word) => choices.map((choice) => word.concat(before, choice)));
    done = group.end;
  }
  const rest = tokens.slice(done);
  budget.spend('text', words.length * rest.length * 4);
  return words.map((word) => word.concat(rest));
}

function readGroup(
  tokens: Token[],
  open: number,
  budget: Budget,
): { choices: Token[][]; end: number } | undefined {
  // Bash leaves `{}` at the start of a word alone, for the sake of find.
  if (open === 0 && tokens[1] === '}') return undefined;
  const choices: Token[][] = [[]];
  for (let at = open + 1, depth = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    budget.spend('text', 8);
    if (token === '}' && depth === 0) {
      const [only] = choices[0]!;
      const sequence =
        choices.length === 1 && at === open + 2 && typeof only === 'string'
          ? expandSequence(only)
          : undefined;
      if (sequence || choices.length > 1) return { choices: sequence ?? choices, end: at + 1 };
      // Until a comma has been seen, bash keeps looking for a later closing brace.
      if (choices[0]!.some((inner) => typeof inner === 'string' && inner.includes('..')))
        return undefined;
    } else if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    if (token === ',' && depth === 0) choices.push([]);
    else choices.at(-1)!.push(token);
  }
  return undefined;
}

function expandSequence(text: string): Token[][] | undefined {
  const [, first, last, firstLetter, lastLetter, increment] = SEQUENCE.exec(text) ?? [];
  if (!first && !firstLetter) return undefined;
  const [from, to] = first
    ? [Number(first), Number(last)]
    : [firstLetter!.charCodeAt(0), lastLetter!.charCodeAt(0)];
  const step = (Math.abs(Number(increment ?? 1)) || 1) * (to < from ? -1 : 1);
  const length = Math.floor((to - from) / step) + 1;
  within('fields', length);
  const width =
    first && [first, last!].some((end) => /^-?0\d/.test(end))
      ? Math.max(first.length, last!.length)
      : 0;
  const spell = (value: number): string =>
    value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
  return Array.from({ length }, (_, index) => [
    first ? spell(from + index * step) : String.fromCharCode(from + index * step),
  ]);
}

function toParts(tokens: Token[]): Part[] {
  const parts: Part[] = [];
  for (let token of tokens) {
    let last = parts.at(-1);
    // Braces expand first, so `$a{b,c}` is `$ab $ac`.
    if (
      typeof token === 'string' &&
      last?.type === 'parameter' &&
      last.bare &&
      !last.quoted &&
      !last.zshModifiers &&
      /^[A-Za-z_]/.test(last.name)
    ) {
      const more = /^\w*/.exec(token)![0];
      parts[parts.length - 1] = last = { ...last, name: last.name + more };
      token = token.slice(more.length);
    }
    if (typeof token !== 'string') parts.push(token);
    else if (last?.type === 'text' && !last.quoted)
      parts[parts.length - 1] = { ...last, text: last.text + token };
    else if (token) parts.push({ type: 'text', text: token, quoted: false });
  }
  return parts;
}
