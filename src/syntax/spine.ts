import type { Span, Statement } from './tree.ts';

/** The commands that must each have succeeded if the whole statement did. */
export function spineOf(statement: Statement): Span[] {
  switch (statement.type) {
    case 'simple':
      return [statement];
    case 'sequence':
      return statement.statements.slice(-1).flatMap(spineOf);
    case 'pipeline':
      return statement.stages.slice(-1).flatMap(spineOf);
    case 'subshell':
    case 'redirected':
      return spineOf(statement.body);
    case 'chain': {
      const { first, rest } = statement;
      const parts = [first, ...rest.map((link) => link.statement)];
      return rest.every(({ onSuccess }) => onSuccess) ? parts.flatMap(spineOf) : [];
    }
    default:
      return [];
  }
}
