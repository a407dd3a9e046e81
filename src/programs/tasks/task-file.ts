import { HOLE, isKnown } from '../../holes.ts';
import type { Script } from '../../shell/analysis.ts';
import type { Call } from '../../shell/call.ts';
import { ancestry, childOf } from '../../world/paths.ts';

export type TaskFile = Script & { file: string; folder: string };

/**
 * Reads the first of `names` in `folder`, or with `upwards` in the nearest folder above that has
 * one.
 */
export function findTaskFile(
  call: Call,
  folder: string,
  names: string[],
  upwards: boolean,
): TaskFile | undefined {
  const start = call.files.locate(folder).path;
  if (!isKnown(start) || call.state.machine) return undefined;
  for (const each of upwards ? ancestry(start) : [start]) {
    const path = names
      .map((name) => (name.startsWith('/') ? name : childOf(each, name)))
      .find((candidate) => /^(?:file|other)$/.test(call.files.node(candidate)?.type ?? ''));
    if (path === undefined) continue;
    const script = call.readScript(path);
    // Another program wrote it, or it is too large: then the runner is one more program that we
    // cannot see into.
    return !script || script.source === HOLE.unknown
      ? undefined
      : {
          ...script,
          source: script.source.replaceAll('\r\n', '\n'),
          file: script.file!,
          folder: each,
        };
  }
  return undefined;
}

/** Some text from a task file, as a script that is shown under `name` at `firstLine`. */
export const scriptIn = (
  { file, fresh }: TaskFile,
  name: string,
  source: string,
  firstLine: number,
): Script => ({ name, file, fresh, source, firstLine });

/**
 * The lines of a file with their numbers. A line that ends in a backslash takes the next one with
 * it.
 */
export function logicalLines(source: string): { text: string; line: number }[] {
  const lines: { text: string; line: number }[] = [];
  let continues = false;
  source.split('\n').forEach((text, index) => {
    if (continues) lines.at(-1)!.text += `\n${text}`;
    else lines.push({ text, line: index + 1 });
    continues = text.endsWith('\\');
  });
  return lines;
}
