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
  type Code,
  type Lowering,
  type NodeTable,
} from './code.ts';
import { decodeEscapes } from './escapes.ts';

function piece(node: Node, to: Lowering): Code {
  if (node.type === 'template_substitution') return first(node, to);
  const text = to.text(node);
  return constant(
    node.type === 'escape_sequence'
      ? decodeEscapes(
          text.replace(/[{}]/g, (brace) => (text[1] === 'u' ? '' : brace)),
          'format',
        ).replace(/^\\\n?(?=.)|^\\\n$/s, '')
      : text,
  );
}

const string = (node: Node, to: Lowering): Code => ({
  type: 'text',
  parts: to.children(node).map((each) => piece(each, to)),
});

function imports(node: Node, to: Lowering): Code {
  const module: Code = {
    type: 'module',
    name: to.text(node.childForFieldName('source')).slice(1, -1),
  };
  const clause = to.children(node).find((child) => child.type === 'import_clause');
  const targets = (clause ? to.children(clause) : []).map((part): Code => {
    if (part.type !== 'named_imports')
      return part.type === 'identifier' ? name(part, to) : first(part, to);
    return {
      type: 'record',
      fields: to
        .children(part)
        .map((each) => [
          constant(to.text(each.childForFieldName('name'))),
          name(each.childForFieldName('alias') ?? each.childForFieldName('name'), to),
        ]),
    };
  });
  return {
    type: 'block',
    items: targets.map((target) => ({ type: 'assign', target, value: module, declares: true })),
  };
}

function call(node: Node, to: Lowering): Code {
  const given = node.childForFieldName('arguments');
  const callee = to.lower(
    node.childForFieldName('function') ?? node.childForFieldName('constructor'),
  );
  return {
    type: 'call',
    callee,
    args: given?.type === 'template_string' ? [string(given, to)] : to.all(given),
    named: [],
    span: spanOf(node),
  };
}

const keyOf = (node: Node | null, to: Lowering): Code =>
  node?.type === 'property_identifier' ? constant(to.text(node)) : to.lower(node);

function record(node: Node, to: Lowering): Code {
  return {
    type: 'record',
    fields: to.children(node).map((field) => {
      if (field.type.startsWith('pair'))
        return [keyOf(field.childForFieldName('key'), to), to.field(field, 'value')];
      return [
        constant(
          to.text(field.childForFieldName('left') ?? field.childForFieldName('name') ?? field),
        ),
        to.lower(field),
      ];
    }),
  };
}

function definition(node: Node, to: Lowering): Code {
  const body = node.childForFieldName('body')!;
  const only = node.childForFieldName('parameter');
  return {
    type: 'function',
    name: to.text(node.childForFieldName('name')) || undefined,
    method: node.type === 'method_definition',
    parameters: only ? [to.lower(only)] : to.all(node.childForFieldName('parameters')),
    body: to.later(() =>
      body.type === 'statement_block'
        ? to.lower(body)
        : { type: 'jump', to: 'return', value: to.lower(body) },
    ),
  };
}

function conditional(node: Node, to: Lowering): Code {
  const otherwise = node.childForFieldName('alternative');
  return {
    type: 'if',
    condition: to.field(node, 'condition'),
    body: to.field(node, 'consequence'),
    otherwise: otherwise ? to.lower(otherwise) : undefined,
  };
}

const parameter = (node: Node, to: Lowering): Code => ({
  type: 'assign',
  target: to.field(node, 'pattern'),
  value: to.field(node, 'value'),
});

/** Serves TypeScript too. */
export const JAVASCRIPT: NodeTable = {
  ...SHARED,
  string,
  template_string: string,
  number,
  null: () => constant(null),
  shorthand_property_identifier: name,
  shorthand_property_identifier_pattern: name,
  this: name,
  import: name,
  meta_property: name,
  import_statement: imports,
  member_expression: (node, to) => ({
    type: 'member',
    object: to.field(node, 'object'),
    key: constant(to.text(node.childForFieldName('property'))),
  }),
  subscript_expression: (node, to) => ({
    type: 'member',
    object: to.field(node, 'object'),
    key: to.field(node, 'index'),
  }),
  call_expression: call,
  new_expression: call,
  array: list,
  array_pattern: list,
  spread_element: spread,
  rest_pattern: spread,
  object: record,
  object_pattern: record,
  binary_expression: binary,
  unary_expression: (node, to) => ({
    type: 'operation',
    operator: to.text(node.childForFieldName('operator')),
    operands: to.all(node),
  }),
  await_expression: first,
  as_expression: first,
  satisfies_expression: first,
  non_null_expression: first,
  computed_property_name: first,
  sequence_expression: (node, to) => ({ type: 'block', items: to.all(node), transparent: true }),
  variable_declarator: (node, to) => ({
    type: 'assign',
    target: to.field(node, 'name'),
    value: to.field(node, 'value'),
    declares: true,
  }),
  assignment_expression: assignment,
  assignment_pattern: assignment,
  object_assignment_pattern: assignment,
  augmented_assignment_expression: compoundAssignment,
  required_parameter: parameter,
  optional_parameter: parameter,
  function_declaration: definition,
  function_expression: definition,
  generator_function_declaration: definition,
  arrow_function: definition,
  method_definition: definition,
  export_statement: (node, to) => to.lower(to.children(node).at(-1)),
  for_in_statement: (node, to) => ({
    type: 'loop',
    target: to.field(node, 'left'),
    over: to.field(node, 'right'),
    body: to.field(node, 'body'),
  }),
  if_statement: conditional,
  ternary_expression: conditional,
  for_statement: sometimes,
  do_statement: sometimes,
  catch_clause: sometimes,
  switch_case: sometimes,
  switch_default: sometimes,
};
