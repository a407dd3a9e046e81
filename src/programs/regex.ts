/**
 * The most backtracking that a user's regular expression may cost us. Past it, the result is
 * unknown.
 */
const MAX_WORK = 20_000_000;

/**
 * A grep or sed pattern as a JavaScript one, if it is simple enough to mean the same and to finish
 * quickly on `lines`.
 */
export function simpleRegex(
  pattern: string,
  extended: boolean,
  flags: string,
  lines: string[],
): RegExp | undefined {
  if (pattern.length > 500 || /\[[:=.]|\\[\d<>a-zA-Z]|\[[^\]]*\\|\[\^?\]/.test(pattern))
    return undefined;
  const swapEscapes = (match: string, escaped?: string): string =>
    escaped === undefined ? `\\${match}` : '(){}+?|'.includes(escaped) ? escaped : match;
  const source = extended ? pattern : pattern.replace(/\\(.)|[(){}+?|]/gs, swapEscapes);
  const repeats = source.match(/[*+?{]/g)?.length ?? 0;
  const work =
    lines.reduce((sum, line) => sum + line.length ** (repeats + 1), 0) *
    2 ** source.split('|').length;
  if (/\)[*+?{]|[*+?]\?|\(\?/.test(source) || work > MAX_WORK) return undefined;
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
