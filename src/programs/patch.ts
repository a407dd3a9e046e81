import { HOLE } from '../holes.ts';
import type { Files } from '../shell/files.ts';
import { Stream } from '../world/stream.ts';

/**
 * Hosts match loosely, so text that we cannot find may still be replaced, and then the result is
 * unknown.
 */
export function replaceText(text: string, old: string, replacement: string, all = false): string {
  if (old === '' || !text.includes(old)) return HOLE.unknown;
  return all ? text.replaceAll(old, () => replacement) : text.replace(old, () => replacement);
}

const side = (hunk: string[], mark: string): string =>
  hunk
    .filter((line) => line[0] === mark || line[0] === ' ')
    .map((line) => line.slice(1))
    .join('\n');

/** The patch format of Codex and others. Gives the number of files it names. */
export function applyPatch(files: Files, patch: string): number {
  const sections = patch
    .replaceAll('\r\n', '\n')
    .split(/^[ \t]*\*\*\* (?=(?:Add|Update|Delete) File: )/m)
    .slice(1);
  for (const section of sections) {
    const [, action, spelled = '', body = ''] = /^(\w+) File: ([^\n]*)\n?(.*)$/s.exec(section)!;
    const path = spelled.trim();
    const moved = /^[ \t]*\*\*\* Move to: (.*)/m.exec(body)?.[1]?.trim();
    if (action === 'Delete') files.remove(path);
    else if (action === 'Add')
      files.write(path, Stream.spelled(`${side(body.split('\n'), '+')}\n`));
    else {
      const hunks = body
        .split(/^@@.*\n/m)
        .map((hunk) => hunk.split('\n'))
        .filter((hunk) => hunk.some((line) => /^[-+]/.test(line)));
      files.edit(
        path,
        (text) =>
          hunks.reduce(
            (edited, hunk) => replaceText(edited, side(hunk, '-'), side(hunk, '+')),
            text,
          ),
        false,
      );
      if (moved && !files.move(path, moved)) files.create(moved, { type: 'file' });
    }
  }
  return sections.length;
}
