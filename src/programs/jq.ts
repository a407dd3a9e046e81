import { derivedHole, HOLE } from '../holes.ts';
import { isRecord, valueAt } from '../jsonc.ts';
import { readAll } from './filters.ts';
import { program } from './table.ts';

const STEP =
  /\s*(?:\.|((?:\.\w+)+)\s*(\+?=)\s*((?:"(?:[^"\\]|\\.)*"|[^|"])+)|del\(((?:\.\w+)+)\))\s*(?:\||$)/y;

/**
 * Follows filters that only set, extend or delete named keys, which is how agents edit a settings
 * file.
 */
function applyFilter(filter: string, text: string): string {
  try {
    const root: unknown = JSON.parse(text);
    for (STEP.lastIndex = 0; STEP.lastIndex < filter.length;) {
      const [, assigned, operator, literal, deleted] = STEP.exec(filter)!;
      const keys = (assigned ?? deleted ?? '').split('.').slice(1);
      const last = keys.pop();
      if (last === undefined) continue;
      if ([...keys, last].some((key) => key in Object.prototype)) return HOLE.unknown;
      const holder = keys.reduce(
        (outer, key) => (outer[key] ??= {}) as Record<string, unknown>,
        root as Record<string, unknown>,
      );
      const [old, value] = [
        valueAt(holder, [last]),
        literal === undefined ? undefined : (JSON.parse(literal) as unknown),
      ];
      if (operator !== '+=' || old === undefined) holder[last] = value;
      else if (Array.isArray(old) || isRecord(old))
        holder[last] = Array.isArray(old) ? old.concat(value) : { ...old, ...(value as object) };
      else return HOLE.unknown;
    }
    return isRecord(root) ? `${JSON.stringify(root, undefined, 2)}\n` : HOLE.unknown;
  } catch {
    return derivedHole(text);
  }
}

export const jq = program('i|inplace f|from-file= arg= argjson= indent=', (call, options) => {
  // Each --arg leaves its value among the operands.
  const [filter = '.', ...paths] = [
    ...options.values('f'),
    ...options.operands.slice(options.values('arg').length + options.values('argjson').length),
  ];
  if (options.has('i')) for (const path of paths) call.files.edit(path);
  else
    call.print(
      readAll(call, paths).through((text) =>
        options.given.size === 0 ? applyFilter(filter, text) : derivedHole(text),
      ),
    );
});
