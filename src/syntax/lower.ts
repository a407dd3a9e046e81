import type { Detail, Outline } from './outline.ts';
import type { Shape } from './shape.ts';
import { NOTHING, Unreadable, type Statement } from './tree.ts';

interface Command {
  statement: Statement;
  detail: Detail;
  /** The operator after it. */
  operator: string;
}

/** Turns the shape of the outline into our own tree, putting the words back. */
export function lower(top: Shape[][], outline: Outline, length: number): Statement {
  let unseen = 0;
  for (const start of outline.details.keys()) if (start < length) unseen++;

  const readLists = (shapes: Shape[][]): Statement[] =>
    shapes.map((list) => joinCommands(list.map(readCommand)));

  function readCommand({ type, start, end, lists: inner }: Shape): Command {
    const detail = outline.details.get(start);
    if (!detail || (type === 'command' && end !== start + 1))
      throw new Unreadable('the parser misread a command');
    unseen--;
    let statement =
      type === 'command'
        ? detail.statement!
        : compound(type, readLists(inner), detail, outline.text[start] === 'u');
    if (detail.redirects)
      statement = {
        type: 'redirected',
        body: statement,
        redirects: detail.redirects.list,
        start: detail.redirects.start,
        end: detail.redirects.end,
      };
    if (detail.functionName !== undefined)
      statement = { type: 'function', name: detail.functionName, body: statement };
    if (detail.coprocess) statement = { type: 'background', body: statement };
    const operator = outline.text[end + 1]!;
    return {
      statement,
      detail,
      operator: outline.text[end + 2] === operator ? operator + operator : operator,
    };
  }

  const lists = readLists(top);
  if (unseen !== 0 || lists.length !== 1) throw new Unreadable('the parser lost a command');
  return lists[0]!;
}

function compound(
  type: string,
  lists: Statement[],
  { statement: header, initial }: Detail,
  until: boolean,
): Statement {
  const [first = NOTHING, second = NOTHING] = lists;
  if (header?.type === 'case')
    return {
      ...header,
      arms: header.arms.map((arm, index) => ({ ...arm, body: lists[index + 1]! })),
    };
  if (header?.type === 'for' || header?.type === 'while')
    return { type: 'sequence', statements: [initial ?? NOTHING, { ...header, body: second }] };
  if (type === 'while_statement') return { type: 'while', until, condition: first, body: second };
  if (type === 'if_statement') {
    const otherwise = lists.length % 2 === 1 ? lists.pop() : undefined;
    const branches = lists.flatMap((condition, index) =>
      index % 2 === 0 ? [{ condition, body: lists[index + 1]! }] : [],
    );
    return { type: 'if', branches, otherwise };
  }
  return type === 'subshell' ? { type: 'subshell', body: first } : first;
}

/**
 * Groups by bash's precedence, from source order: the grammar's own grouping of `|` and `&&` is
 * often wrong.
 */
function joinCommands(commands: Command[]): Statement {
  const statements: Statement[] = [];
  let chain: { onSuccess: boolean; statement: Statement }[] = [];
  let stages: Command[] = [];
  let onSuccess = true;
  for (const command of commands) {
    stages.push(command);
    if (command.operator === '|') continue;
    const pipeline: Statement =
      stages.length === 1
        ? command.statement
        : { type: 'pipeline', stages: stages.map((stage) => stage.statement) };
    chain.push({
      onSuccess,
      statement: stages[0]!.detail.negated ? { type: 'not', body: pipeline } : pipeline,
    });
    stages = [];
    onSuccess = command.operator === '&&';
    if (onSuccess || command.operator === '||') continue;
    const first = chain[0]!.statement;
    const body: Statement =
      chain.length === 1 ? first : { type: 'chain', first, rest: chain.slice(1) };
    statements.push(command.operator === '&' ? { type: 'background', body } : body);
    chain = [];
  }
  return statements.length === 1 ? statements[0]! : { type: 'sequence', statements };
}
