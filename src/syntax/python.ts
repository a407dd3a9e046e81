import type { Node } from 'web-tree-sitter';
import {
  assignment,
  binary,
  compoundAssignment,
  constant,
  first,
  list,
  name,
  number,
  SHARED,
  sometimes,
  spanOf,
  spread,
  UNKNOWN,
  type Code,
  type Lowering,
  type NodeTable,
} from './code.ts';
import { decodeEscapes } from './escapes.ts';

function string(node: Node, to: Lowering): Code {
  const [start, ...pieces] = to.children(node);
  const prefix = to.text(start).toLowerCase();
  const parts = pieces.flatMap((piece): Code[] => {
    if (piece.type === 'interpolation') return [to.field(piece, 'expression')];
    if (piece.type !== 'string_content') return [];
    const text = prefix.includes('f')
      ? to.text(piece).replace(/\{\{|\}\}/g, (pair) => pair[0]!)
      : to.text(piece);
    return [
      constant(
        prefix.includes('r')
          ? text
          : decodeEscapes(
              text.replace(/\\./gs, (escape) => (escape === '\\\n' ? '' : escape)),
              'format',
            ),
      ),
    ];
  });
  return { type: 'text', parts };
}

function imports(node: Node, to: Lowering): Code {
  const from = node.childForFieldName('module_name');
  const items = node.childrenForFieldName('name').map((item): Code => {
    const alias = item.childForFieldName('alias');
    const spelled = to.text(alias ? item.childForFieldName('name') : item);
    // `import os.path` binds `os`.
    const imported = alias || from ? spelled : spelled.split('.')[0]!;
    return {
      type: 'assign',
      target: { type: 'name', name: to.text(alias) || imported },
      value: { type: 'module', name: from ? `${to.text(from)}.${imported}` : imported },
    };
  });
  return items.length > 0
    ? { type: 'block', items }
    : { type: 'module', name: to.text(from), everything: true };
}

function call(node: Node, to: Lowering): Code {
  const given = node.childForFieldName('arguments')!;
  const all = given.type === 'argument_list' ? to.children(given) : [given];
  const named = all
    .filter((each) => each.type === 'keyword_argument')
    .map((each): [string, Code] => [
      to.text(each.childForFieldName('name')),
      to.field(each, 'value'),
    ]);
  return {
    type: 'call',
    callee: to.field(node, 'function'),
    args: all.filter((each) => each.type !== 'keyword_argument').map(to.lower),
    named,
    span: spanOf(node),
  };
}

function comprehension(node: Node, to: Lowering): Code {
  const [body, ...clauses] = to.children(node);
  return clauses.reduceRight(
    (inner: Code, clause): Code =>
      clause.type === 'if_clause'
        ? { type: 'if', condition: first(clause, to), body: inner }
        : {
            type: 'loop',
            target: to.field(clause, 'left'),
            over: to.field(clause, 'right'),
            body: inner,
          },
    to.lower(body),
  );
}

const withDefault = (node: Node, to: Lowering): Code => ({
  type: 'assign',
  target: to.field(node, 'name'),
  value: to.field(node, 'value'),
});
const conditional = (node: Node, to: Lowering, otherwise?: Code): Code => ({
  type: 'if',
  condition: to.field(node, 'condition'),
  body: to.field(node, 'consequence'),
  otherwise,
});

export const PYTHON: NodeTable = {
  ...SHARED,
  string,
  concatenated_string: (node, to) => ({ type: 'text', parts: to.all(node) }),
  integer: number,
  none: () => constant(null),
  import_statement: imports,
  import_from_statement: imports,
  attribute: (node, to) => ({
    type: 'member',
    object: to.field(node, 'object'),
    key: constant(to.text(node.childForFieldName('attribute'))),
  }),
  subscript(node, to) {
    const [, start] = /^(\d+):$/.exec(to.text(node.childForFieldName('subscript'))) ?? [];
    const object = to.field(node, 'value');
    return start
      ? { type: 'operation', operator: 'slice', operands: [object, constant(Number(start))] }
      : { type: 'member', object, key: to.field(node, 'subscript') };
  },
  call,
  list,
  tuple: list,
  set: list,
  expression_list: list,
  pattern_list: list,
  tuple_pattern: list,
  list_pattern: list,
  list_splat: spread,
  list_splat_pattern: spread,
  dictionary: (node, to) => ({
    type: 'record',
    fields: to.children(node).map((pair) => [to.field(pair, 'key'), to.field(pair, 'value')]),
  }),
  list_comprehension: comprehension,
  set_comprehension: comprehension,
  generator_expression: comprehension,
  binary_operator: binary,
  boolean_operator: binary,
  comparison_operator: (node, to) => ({
    type: 'operation',
    operator: node.childrenForFieldName('operators').map(to.text).join(' '),
    operands: to.all(node),
  }),
  not_operator: (node, to) => ({ type: 'operation', operator: '!', operands: to.all(node) }),
  await: first,
  typed_parameter: first,
  as_pattern_target: first,
  assignment,
  augmented_assignment: compoundAssignment,
  named_expression: withDefault,
  default_parameter: withDefault,
  typed_default_parameter: withDefault,
  as_pattern: (node, to) => ({
    type: 'assign',
    target: to.field(node, 'alias'),
    value: first(node, to),
  }),
  global_statement: (node, to) => ({
    type: 'operation',
    operator: 'global',
    operands: to.children(node).map((each) => constant(to.text(each))),
  }),
  function_definition(node, to) {
    const parameters = to.all(node.childForFieldName('parameters'));
    const [self] = parameters;
    const method = self?.type === 'name' && /^(?:self|cls)$/.test(self.name);
    return {
      type: 'function',
      name: to.text(node.childForFieldName('name')),
      method,
      parameters: parameters.slice(Number(method)),
      body: to.later(() => to.field(node, 'body')),
    };
  },
  // A decorator may well call the function, as `@click.command()` and `@atexit.register` do.
  decorated_definition(node, to) {
    const definition = node.childForFieldName('definition')!;
    return {
      type: 'block',
      items: [
        to.lower(definition),
        {
          type: 'call',
          callee: UNKNOWN,
          args: [name(definition.childForFieldName('name'), to)],
          named: [],
          span: spanOf(node),
        },
      ],
    };
  },
  lambda: (node, to) => ({
    type: 'function',
    parameters: to.all(node.childForFieldName('parameters')),
    body: to.later(() => ({ type: 'jump', to: 'return', value: to.field(node, 'body') })),
  }),
  for_statement: (node, to) => ({
    type: 'block',
    items: [
      {
        type: 'loop',
        target: to.field(node, 'left'),
        over: to.field(node, 'right'),
        body: to.field(node, 'body'),
      },
      to.field(node, 'alternative'),
    ],
  }),
  if_statement: (node, to) =>
    conditional(
      node,
      to,
      node
        .childrenForFieldName('alternative')
        .reduceRight(
          (otherwise: Code | undefined, clause) =>
            clause.type === 'elif_clause' ? conditional(clause, to, otherwise) : to.lower(clause),
          undefined,
        ),
    ),
  conditional_expression(node, to) {
    const [body = UNKNOWN, condition = UNKNOWN, otherwise] = to.all(node);
    return { type: 'if', condition, body, otherwise };
  },
  except_clause: sometimes,
  case_clause: sometimes,
};
