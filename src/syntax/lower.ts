import type { TreeCursor } from 'web-tree-sitter';
import type { Detail, Outline } from './outline.ts';
import { NOTHING, Unreadable, type Statement } from './tree.ts';

interface Command {
  statement: Statement;
  detail: Detail;
  /** The operator after it. */
  operator: string;
}

const COMMANDS = new Set([
  'command',
  'subshell',
  'compound_statement',
  'if_statement',
  'while_statement',
  'for_statement',
  'case_statement',
]);
/** Each of these starts a new list of commands inside a compound command. */
const DIVIDERS = new Set(['then', 'elif', 'else', 'do', 'case_item']);

/** Turns tree-sitter's tree of the outline into our own tree, putting the words back. */
export function lower(cursor: TreeCursor, outline: Outline, length: number): Statement {
  let unseen = 0;
  for (const start of outline.details.keys()) if (start < length) unseen++;

  /** The lists of commands inside the cursor's node. Walked without recursion, as a long `&&` chain is a deep tree. */
  function readLists(): Statement[] {
    const lists: Command[][] = [[]];
    let depth = cursor.gotoFirstChild() ? 1 : 0;
    while (depth > 0) {
      const type = cursor.nodeType;
      if (DIVIDERS.has(type)) lists.push([]);
      if (COMMANDS.has(type)) lists.at(-1)!.push(readCommand(type));
      else if (cursor.gotoFirstChild()) {
        depth++;
        continue;
      }
      while (depth > 0 && !cursor.gotoNextSibling()) {
        cursor.gotoParent();
        depth--;
      }
    }
    return lists.map(joinCommands);
  }

  function readCommand(type: string): Command {
    const { startIndex, endIndex } = cursor;
    const detail = outline.details.get(startIndex);
    if (!detail || (type === 'command' && endIndex !== startIndex + 1)) throw new Unreadable('the parser misread a command');
    unseen--;
    let statement = type === 'command' ? detail.statement! : compound(type, readLists(), detail, outline.text[startIndex] === 'u');
    if (detail.redirects)
      statement = {
        type: 'redirected',
        body: statement,
        redirects: detail.redirects.list,
        start: detail.redirects.start,
        end: detail.redirects.end,
      };
    if (detail.functionName !== undefined) statement = { type: 'function', name: detail.functionName, body: statement };
    if (detail.coprocess) statement = { type: 'background', body: statement };
    const operator = outline.text[endIndex + 1]!;
    return { statement, detail, operator: outline.text[endIndex + 2] === operator ? operator + operator : operator };
  }

  const lists = readLists();
  if (unseen !== 0 || lists.length !== 1) throw new Unreadable('the parser lost a command');
  return lists[0]!;
}

function compound(type: string, lists: Statement[], { statement: header, initial }: Detail, until: boolean): Statement {
  const [first = NOTHING, second = NOTHING] = lists;
  if (header?.type === 'case') return { ...header, arms: header.arms.map((arm, index) => ({ ...arm, body: lists[index + 1]! })) };
  if (header?.type === 'for' || header?.type === 'while')
    return { type: 'sequence', statements: [initial ?? NOTHING, { ...header, body: second }] };
  if (type === 'while_statement') return { type: 'while', until, condition: first, body: second };
  if (type === 'if_statement') {
    const otherwise = lists.length % 2 === 1 ? lists.pop() : undefined;
    const branches = lists.flatMap((condition, index) => (index % 2 === 0 ? [{ condition, body: lists[index + 1]! }] : []));
    return { type: 'if', branches, otherwise };
  }
  return type === 'subshell' ? { type: 'subshell', body: first } : first;
}

/** Groups by bash's precedence, from source order: the grammar's own grouping of `|` and `&&` is often wrong. */
function joinCommands(commands: Command[]): Statement {
  const statements: Statement[] = [];
  let chain: { onSuccess: boolean; statement: Statement }[] = [];
  let stages: Command[] = [];
  let onSuccess = true;
  for (const command of commands) {
    stages.push(command);
    if (command.operator === '|') continue;
    const pipeline: Statement =
      stages.length === 1 ? command.statement : { type: 'pipeline', stages: stages.map((stage) => stage.statement) };
    chain.push({ onSuccess, statement: stages[0]!.detail.negated ? { type: 'not', body: pipeline } : pipeline });
    stages = [];
    onSuccess = command.operator === '&&';
    if (onSuccess || command.operator === '||') continue;
    const first = chain[0]!.statement;
    const body: Statement = chain.length === 1 ? first : { type: 'chain', first, rest: chain.slice(1) };
    statements.push(command.operator === '&' ? { type: 'background', body } : body);
    chain = [];
  }
  return statements.length === 1 ? statements[0]! : { type: 'sequence', statements };
}
