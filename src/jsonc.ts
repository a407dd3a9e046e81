import type * as Jsonc from 'jsonc-parser';
import { lazily } from './lazily.ts';

export const jsonc = lazily<typeof Jsonc>('jsonc-parser');

export interface JsoncDocument {
  /** As much as could be read, even past an error. */
  value: unknown;
  /** The first syntax error, as `line: cause`. */
  error?: string;
  /** It has no value, though it may have comments. */
  isEmpty: boolean;
  /** Each key that its object already has, as `line: cause`. The last one counts. */
  duplicates(): string[];
  lineOf(path: (string | number)[]): number;
}

function repeatedKeys({ type, children = [] }: Jsonc.Node): Jsonc.Node[] {
  const seen = new Set<unknown>();
  const keys =
    type === 'object' ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  const repeated = keys.filter(({ value }) => seen.has(value) || !seen.add(value));
  return [...repeated, ...children.flatMap(repeatedKeys)];
}

/** Reads JSON as people save it: with comments, trailing commas, CRLF or a byte order mark. */
export function readJsonc(source: string): JsoncDocument {
  const { parseTree, getNodeValue, findNodeAtLocation, printParseErrorCode } = jsonc();
  const text = source.replace(/^\uFEFF/, ' ');
  const errors: Jsonc.ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  const [first] = errors;
  const cause = text.includes('\0')
    ? 'the file is not UTF-8'
    : first &&
      printParseErrorCode(first.error)
        .replace(/(?<=.)[A-Z]/g, ' $&')
        .toLowerCase();
  return {
    value: root ? getNodeValue(root) : {},
    error: first && `${lineAt(first.offset)}: ${cause}`,
    isEmpty: !root,
    duplicates: () =>
      (root ? repeatedKeys(root) : []).map(
        ({ offset, value }) =>
          `${lineAt(offset)}: the key "${value}" is given twice, and only the last counts`,
      ),
    lineOf(path) {
      const node = root && findNodeAtLocation(root, path);
      return lineAt((node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0);
    },
  };
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const valueAt = (value: unknown, path: string[]): unknown =>
  path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
