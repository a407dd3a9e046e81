import type { Call } from '../../shell/call.ts';
import { childOf } from '../../world/paths.ts';
import { parseOptions } from '../options.ts';

/** A project generator told to overwrite first empties its folder, all but `.git`. */
export function scaffold(call: Call, args: string[]): void {
  const options = parseOptions(
    args.filter((word) => word !== '--'),
    't|template= overwrite=? f|force',
  );
  const [folder] = options.operands;
  const node = folder === undefined ? undefined : call.files.node(folder);
  if (
    !node ||
    !options.has('overwrite', 'f') ||
    /^(?:ignore|false|no)$/.test(options.value('overwrite') ?? '')
  )
    return;
  for (const [name] of call.state.disk.entries(node))
    if (name !== '.git') call.files.remove(childOf(folder!, name), { recursive: true });
}
