import type { Call } from '../shell/call.ts';
import { remembered } from '../remembered.ts';
import { sendToNetwork } from '../shell/secrets.ts';
import { hasSubcommand, parseOptions, type Options } from './options.ts';
import {
  RESOURCE_OPTIONS,
  RESOURCE_ROWS,
  SINGLE_DASH,
  UPLOADS,
  type ResourceRow,
} from './resource-rows.ts';
import { byName } from './table.ts';
import { destroysThrowaway, noteCreations } from './throwaway.ts';

const optionsOf = byName(RESOURCE_OPTIONS);
let rowsByTool: Map<string, ResourceRow[]> | undefined;

export function resourceRows(tool: string): ResourceRow[] | undefined {
  if (!rowsByTool) {
    rowsByTool = new Map();
    for (const row of RESOURCE_ROWS)
      for (const name of row.tool.split(' ')) remembered(rowsByTool, name, () => []).push(row);
  }
  return rowsByTool.get(tool);
}

/**
 * `--dry-run=none` and `--force=false` are options that are not on. `method=DELETE` asks for that
 * value.
 */
const isOn = (options: Options, names: string): boolean =>
  names.split(' ').some((spelled) => {
    const [name = '', wanted] = spelled.split('=');
    const value = options.value(name);
    return (
      value !== undefined &&
      (wanted === undefined ? !/^(?:none|false)$/.test(value) : value.toUpperCase() === wanted)
    );
  });

export function reportResources(call: Call, rows: ResourceRow[]): void {
  const options = parseOptions(call.args, optionsOf(call.name) ?? '', {
    singleDash: SINGLE_DASH.has(call.name),
  });
  if (
    isOn(options, 'help dry-run dryrun') ||
    options.operands.at(-1) === 'help' ||
    options.operands[0] === 'help' ||
    call.args.at(-1) === '-h'
  )
    return;
  const uploads = Object.hasOwn(UPLOADS, call.name) && hasSubcommand(options, UPLOADS[call.name]!);
  // The last operand of a copy is where it goes.
  for (const path of uploads ? options.operands.slice(0, call.name === 'gh' ? undefined : -1) : [])
    sendToNetwork(call.state, call.name, call.files.secretIn(call.files.locate(path)));
  const row = rows.find(
    ({ command, with: needs, unless }) =>
      hasSubcommand(options, command) &&
      (!needs || isOn(options, needs)) &&
      !(unless && isOn(options, unless)),
  );
  if (row) call.destroys(row.destroys, destroysThrowaway(call));
  else noteCreations(call);
}
