import type { Node } from 'web-tree-sitter';
import { fillHoles } from '../holes.ts';
import { within, type Budget } from '../limits.ts';
import { withTree, type Grammar } from './tree-sitter.ts';
import { Unreadable, type Span } from './tree.ts';

/**
 * Python and JavaScript, cut down to the few forms that they share and that decide which paths a
 * program touches.
 */
export type Code =
  | { type: 'constant'; value: string | number | boolean | null | undefined }
  | { type: 'text'; parts: Code[] }
  | { type: 'name'; name: string }
  | { type: 'module'; name: string; everything?: boolean }
  | { type: 'member'; object: Code; key: Code }
  | { type: 'call'; callee: Code; args: Code[]; named: [string, Code][]; span: Span }
  | { type: 'spread'; value: Code }
  | { type: 'list'; items: Code[] }
  | { type: 'record'; fields: [key: Code, value: Code][] }
  | { type: 'operation'; operator: string; operands: Code[] }
  | { type: 'assign'; target: Code; value: Code; declares?: boolean }
  | { type: 'function'; name?: string; method?: boolean; parameters: Code[]; body: () => Code }
  | { type: 'loop'; target: Code; over: Code; body: Code }
  | { type: 'if'; condition: Code; body: Code; otherwise?: Code }
  | { type: 'jump'; to: 'return' | 'continue' | 'break'; value?: Code }
  /** Its value is that of its last item if it is `transparent`, and unknown otherwise. */
  | { type: 'block'; items: Code[]; transparent?: boolean };

export const UNKNOWN: Code = { type: 'constant', value: undefined };
export const constant = (value: string | number | boolean | null): Code => ({
  type: 'constant',
  value,
});
export const maybe = (body: Code): Code => ({ type: 'if', condition: UNKNOWN, body });

/** What a grammar's table of node types is given to work with. */
export interface Lowering {
  lower(node: Node | null | undefined): Code;
  field(node: Node, name: string): Code;
  children(node: Node): Node[];
  all(node: Node | null): Code[];
  text(node: Node | null | undefined): string;
  /** Puts off lowering a function's body until it is called. */
  later(make: () => Code): () => Code;
}

export type NodeTable = Record<string, (node: Node, to: Lowering) => Code>;

const MAX_DEPTH = 500;

/**
 * Parses a program and lends it to `run`. Unless it is `kept`, its functions must not be called
 * after that.
 */
export function withCode(
  grammar: Grammar,
  table: NodeTable,
  source: string,
  budget: Budget,
  kept: boolean,
  run: (code: Code) => void,
): void {
  within('source', source.length);
  let depth = 0;
  const to: Lowering = {
    lower(node) {
      if (!node) return UNKNOWN;
      if (++depth > MAX_DEPTH) throw new Unreadable(`this ${grammar} is nested too deeply`);
      budget.spend('text', 64);
      const code: Code = table[node.type]?.(node, to) ?? { type: 'block', items: to.all(node) };
      depth--;
      return code;
    },
    field: (node, name) => to.lower(node.childForFieldName(name)),
    children: (node) => node.namedChildren.filter((child) => !child.isExtra),
    all: (node) => (node ? to.children(node).map(to.lower) : []),
    text: (node) => (node ? source.slice(node.startIndex, node.endIndex) : ''),
    later(make) {
      let code = kept ? make() : undefined;
      return () => (code ??= make());
    },
  };
  // To the parser, a hole left by the shell is a letter.
  withTree(
    grammar,
    fillHoles(source, () => 'x'),
    budget,
    (tree) => run(to.lower(tree.rootNode)),
  );
}

export const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });

export const name = (node: Node | null | undefined, to: Lowering): Code => ({
  type: 'name',
  name: to.text(node),
});
export const list = (node: Node, to: Lowering): Code => ({ type: 'list', items: to.all(node) });
export const first = (node: Node, to: Lowering): Code => to.lower(to.children(node)[0]);
export const spread = (node: Node, to: Lowering): Code => ({
  type: 'spread',
  value: first(node, to),
});
export const number = (node: Node, to: Lowering): Code => constant(Number(to.text(node)));
export const binary = (node: Node, to: Lowering): Code => ({
  type: 'operation',
  operator: to.text(node.childForFieldName('operator')).replace(/(?<=^[-+/])=/, ''),
  operands: [to.field(node, 'left'), to.field(node, 'right')],
});
export const assignment = (node: Node, to: Lowering): Code => ({
  type: 'assign',
  target: to.field(node, 'left'),
  value: to.field(node, 'right'),
});
export const compoundAssignment = (node: Node, to: Lowering): Code => ({
  type: 'assign',
  target: to.field(node, 'left'),
  value: binary(node, to),
});
export const sometimes = (node: Node, to: Lowering): Code =>
  maybe({ type: 'block', items: to.all(node) });

/** A class stands for its constructor. Its other methods are found by name. */
function classDefinition(node: Node, to: Lowering): Code {
  const items = to.all(node.childForFieldName('body'));
  const constructor = items.find(
    (item) => item.type === 'function' && /^(?:__init__|constructor)$/.test(item.name ?? ''),
  );
  return {
    type: 'block',
    items: [
      ...items,
      {
        type: 'assign',
        target: name(node.childForFieldName('name'), to),
        value: constructor ?? UNKNOWN,
        declares: true,
      },
    ],
  };
}

/** The forms that both grammars name alike. */
export const SHARED: NodeTable = {
  identifier: name,
  true: () => constant(true),
  false: () => constant(false),
  parenthesized_expression: first,
  expression_statement: (node, to) => ({ type: 'block', items: to.all(node), transparent: true }),
  class_definition: classDefinition,
  class_declaration: classDefinition,
  while_statement: sometimes,
  return_statement: (node, to) => ({ type: 'jump', to: 'return', value: first(node, to) }),
  continue_statement: () => ({ type: 'jump', to: 'continue' }),
  break_statement: () => ({ type: 'jump', to: 'break' }),
};
