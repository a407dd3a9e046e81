import type { TreeCursor } from 'web-tree-sitter';
import type { Budget } from '../limits.ts';
import { withTree } from './tree-sitter.ts';

/** A command in an outline: its place, and the lists of commands inside it. */
export interface Shape {
  type: string;
  start: number;
  end: number;
  lists: Shape[][];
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

/** An outline has no words, so most commands share one of a few short ones. */
const KEPT = { length: 100, count: 500 };
const known = new Map<string, { lists: Shape[][]; steps: number }>();

/**
 * The lists of commands inside the cursor's node. Walked without recursion, as a long `&&` chain is
 * a deep tree.
 */
function readLists(cursor: TreeCursor): Shape[][] {
  const lists: Shape[][] = [[]];
  let depth = cursor.gotoFirstChild() ? 1 : 0;
  while (depth > 0) {
    const type = cursor.nodeType;
    if (DIVIDERS.has(type)) lists.push([]);
    if (COMMANDS.has(type))
      lists
        .at(-1)!
        .push({
          type,
          start: cursor.startIndex,
          end: cursor.endIndex,
          lists: type === 'command' ? [] : readLists(cursor),
        });
    else if (cursor.gotoFirstChild()) {
      depth++;
      continue;
    }
    while (depth > 0 && !cursor.gotoNextSibling()) {
      cursor.gotoParent();
      depth--;
    }
  }
  return lists;
}

/** How tree-sitter nests the commands of an outline. */
export function shapeOf(outline: string, budget: Budget): Shape[][] {
  const seen = known.get(outline);
  // It counts as the same work each time, so that earlier checks cannot change a verdict.
  if (seen) return (budget.spend('steps', seen.steps), seen.lists);
  const before = budget.steps;
  const lists = withTree('bash', outline, budget, (tree) => {
    const cursor = tree.walk();
    try {
      return readLists(cursor);
    } finally {
      cursor.delete();
    }
  });
  if (known.size >= KEPT.count) known.clear();
  if (outline.length <= KEPT.length) known.set(outline, { lists, steps: budget.steps - before });
  return lists;
}
