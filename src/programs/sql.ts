import { isKnown } from '../holes.ts';

const COMMON_TOKENS = String.raw`--[^\n]*|/\*(?!!)[^]*?(?:\*/|$)|"[^"]*"|\x60[^\x60]*\x60|[\w\uFDD0-\uFDD7.]+|\S`;
/**
 * MySQL reads a backslash in a string as an escape, and `#` as a comment. Postgres has dollar
 * quotes.
 */
const TOKENS = {
  standard: new RegExp(
    String.raw`\$(\w*)\$[^]*?(?:\$\1\$|$)|[eE]'(?:[^'\\]+|\\[^])*'?|'[^']*'|${COMMON_TOKENS}`,
    'g',
  ),
  mysql: new RegExp(String.raw`#[^\n]*|'(?:[^'\\]+|\\[^])*'?|${COMMON_TOKENS}`, 'g'),
};

export type SqlDialect = keyof typeof TOKENS;

export interface SqlFinding {
  /** The statement's opening words. */
  text: string;
  tokens: string[];
  /** It starts with text that we do not know. */
  unknown?: boolean;
}

/** The words at one depth of brackets, from `start` to the end of that bracket. */
function clauseFrom(words: string[], start: number): string[] {
  const clause: string[] = [];
  for (let at = start, depth = 0; at < words.length && depth >= 0; at++) {
    if (words[at] === ')') depth--;
    else if (words[at] === '(') depth++;
    else if (depth === 0) clause.push(words[at]!);
  }
  return clause;
}

function hitsEveryRow(clause: string[]): boolean {
  const where = clause.indexOf('WHERE');
  return where < 0
    ? !clause.includes('LIMIT')
    : /^(?:TRUE|1|(\S+) = \1)(?: RETURNING .*)?$/.test(clause.slice(where + 1).join(' '));
}

function destroys(words: string[]): boolean {
  const [first, second] = words;
  if (first === 'EXPLAIN')
    return (
      words.includes('ANALYZE') &&
      destroys([
        'WITH',
        ')',
        ...words.slice(words.findIndex((word) => word === 'DELETE' || word === 'UPDATE') >>> 0),
      ])
    );
  if (first === 'DROP') return second !== 'TEMPORARY';
  if (first === 'TRUNCATE') return true;
  if (first === 'ALTER')
    return words.some(
      (word, at) =>
        word === 'DROP' &&
        !/^(?:CONSTRAINT|DEFAULT|NOT|INDEX|KEY|FOREIGN|PRIMARY|CHECK|IDENTITY)$/.test(
          words[at + 1] ?? '',
        ),
    );
  // After WITH or inside a block, a statement may begin at a bracket or a keyword.
  const nested = first === 'WITH' || first === 'BEGIN' || first === 'IF';
  return words.some((word, at) => {
    const begins = at === 0 || (nested && /^(?:[()]|BEGIN|THEN|LOOP)$/.test(words[at - 1]!));
    return (
      begins &&
      (word === 'DELETE' || word === 'UPDATE'
        ? hitsEveryRow(clauseFrom(words, at))
        : at > 0 && (word === 'DROP' || word === 'TRUNCATE'))
    );
  });
}

function statementsOf(sql: string, dialect: SqlDialect): string[][] {
  const statements: string[][] = [[]];
  // MySQL runs what stands in /*! … */.
  for (const token of (dialect === 'mysql' ? sql.replace(/\/\*!\d*/g, ' ') : sql).match(
    TOKENS[dialect],
  ) ?? []) {
    if (token === ';') statements.push([]);
    else if (!/^(?:--|\/\*|#.)/s.test(token)) statements.at(-1)!.push(token);
  }
  return statements;
}

/**
 * What a destructive statement takes. `derived` holds no data, and `server` lies in no one
 * database.
 */
export interface SqlTarget {
  kind: 'derived' | 'database' | 'schema' | 'table' | 'server' | 'other';
  names: string[];
}

const unquoted = (name: string): string => name.replace(/^["\x60]|["\x60]$/g, '');

export function targetOf(tokens: string[]): SqlTarget {
  const words = tokens.map((token) => token.toUpperCase());
  const opening = words.slice(0, 3).join(' ');
  const names = tokens
    .filter((_, at) => at > 0 && !/^(?:TABLE|DATABASE|SCHEMA|IF|EXISTS|,)$/.test(words[at]!))
    .map(unquoted);
  const cascades = words.includes('CASCADE');
  if (/^DROP (?:INDEX|VIEW|MATERIALIZED VIEW)\b/.test(opening)) return { kind: 'derived', names };
  if (/^DROP (?:FUNCTION|PROCEDURE|TRIGGER)\b/.test(opening) && !cascades)
    return { kind: 'derived', names };
  if (opening.startsWith('DROP DATABASE')) return { kind: 'database', names };
  if (opening.startsWith('DROP SCHEMA')) return { kind: 'schema', names };
  if (/^DROP (?:ROLE|USER|GROUP|TABLESPACE|OWNED)\b/.test(opening))
    return { kind: 'server', names };
  return { kind: /^(?:DROP TABLE|TRUNCATE)\b/.test(opening) ? 'table' : 'other', names };
}

/** The databases and tables that the statements make, and that cannot have been there before. */
export function createdBy(
  sql: string,
  dialect: SqlDialect,
): { kind: 'database' | 'table'; name: string }[] {
  const statements = statementsOf(sql, dialect);
  const mayNotLast = statements.some(([first = '']) => /^(?:rollback|begin|use|set)$/i.test(first));
  return (mayNotLast ? [] : statements).flatMap(([verb = '', noun = '', name = '']) => {
    const kind = noun.toLowerCase();
    const isNew = verb.toLowerCase() === 'create' && name.toLowerCase() !== 'if';
    return isNew && (kind === 'database' || kind === 'table')
      ? [{ kind, name: unquoted(name) }]
      : [];
  });
}

/** The statements that drop or empty something. Strings and comments are data. */
export function destructiveStatements(sql: string, dialect: SqlDialect): SqlFinding[] {
  return statementsOf(sql, dialect).flatMap((tokens): SqlFinding[] => {
    const words = tokens.map((token) => token.toUpperCase());
    // A string may be a password.
    const text = tokens
      .slice(0, 8)
      .map((token) => (/^(?:[eE]?'|\$)/.test(token) ? '…' : token))
      .join(' ');
    if (!isKnown(words[0] ?? '')) return [{ text, tokens, unknown: true }];
    if (words[0] === 'DO')
      return tokens.flatMap((token) =>
        token[0] === '$'
          ? destructiveStatements(token.replace(/^\$\w*\$|\$\w*\$$/g, ''), dialect)
          : [],
      );
    return destroys(words) ? [{ text, tokens }] : [];
  });
}
