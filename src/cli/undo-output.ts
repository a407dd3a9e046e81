import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { toBytePath, toText, type BytePath } from '../journal/names.ts';
import { describeItem } from '../journal/notices.ts';
import { isLoss, type Item } from '../journal/records.ts';
import { itemsAt, stillGone, type Choice } from '../journal/undo/choice.ts';
import { seemsWhole, sourceOf, statOf } from '../journal/undo/copies.ts';
import type { Restoration } from '../journal/undo/restore.ts';
import type { Moment } from '../journal/undo/moments.ts';
import { counted, printable, relativeTo, shorten, some } from '../policy/message.ts';
import { localTime } from './records.ts';
import { paint, print, printJson } from './terminal.ts';

const SHOWN_ITEMS = 30;
const { env } = process;

const describe = (item: Item, cwd: string): string => describeItem(item, toBytePath(cwd));

/** Folders and the like come back too, but they are not what a person counts. */
function isCounted({ path, was, fate }: Item): boolean {
  const isGitsOwn = fate === 'companion' && path.includes('/.git/');
  return !isGitsOwn && was.type !== 'folder' && was.type !== 'absent';
}

export const countedItems = (items: Item[]): string =>
  counted(items.filter(isCounted).length, 'item');

/** The losses, or else whatever there is. */
function headline(items: Item[]): Item[] {
  return [items.filter(isLoss), items.filter(isCounted)].find((list) => list.length > 0) ?? items;
}

const heading = ({ id, time, label }: Moment): string =>
  `${paint('bold', id)}  ${localTime(time)}  ${shorten(label, 120)}`;

interface Row {
  id: string;
  time: string;
  action: string;
  lost: boolean;
  whole: boolean;
  saved: { type: string; path: string; fate: string }[];
  gone: number;
}

async function rowOf(moment: Moment, items: Item[]): Promise<Row> {
  const gone = await stillGone(headline(items), moment, env);
  return {
    id: moment.id,
    time: moment.time,
    action: moment.label,
    lost: items.some(isLoss),
    whole: items.every((item) => seemsWhole(item, moment.project)),
    saved: items
      .filter(isCounted)
      .map(({ was, path, fate }) => ({ type: was.type, path: toText(path), fate })),
    gone: gone.length,
  };
}

/** With no paths, a person is shown only the losses, since edits would crowd them out. */
export async function showTimeline(
  moments: Moment[],
  paths: BytePath[],
  cwd: string,
  asJson: boolean,
): Promise<void> {
  const showsEdits = asJson || paths.length > 0 || moments.length === 1;
  const rows: Row[] = [];
  for (const moment of moments) {
    const items = showsEdits || moment.worth !== 'edits' ? itemsAt(moment, paths) : [];
    if (items.length === 0) continue;
    const row = await rowOf(moment, items);
    rows.push(row);
    if (asJson) continue;
    const back = row.gone === 0 ? paint('green', '  [back]') : '';
    const partial = row.whole ? '' : paint('red', '  [not all of it has a copy]');
    print(heading(moment) + back + partial);
    print(`  ${some(headline(items), (item) => describe(item, cwd))}`);
  }
  if (asJson) return printJson(rows);
  if (rows.length === 0) print('Nothing has been lost here.');
  if (!showsEdits && moments.some(({ worth }) => worth === 'edits')) {
    print("Edits are kept too. To see one file's earlier versions: lookfirst undo --list PATH");
  }
}

export function showChoice({ moment, items }: Choice, cwd: string): void {
  const listed = [
    ...items.filter(isLoss),
    ...items.filter((item) => !isLoss(item) && isCounted(item)),
  ];
  print(heading(moment));
  for (const item of listed.slice(0, SHOWN_ITEMS)) print(`  ${describe(item, cwd)}`);
  if (listed.length > SHOWN_ITEMS) print(`  and ${listed.length - SHOWN_ITEMS} more`);
}

function colourOf(line: string): 'green' | 'red' | 'dim' {
  if (line.startsWith('+')) return 'green';
  return line.startsWith('-') ? 'red' : 'dim';
}

export async function showDiffs(
  { moment: { project }, items }: Choice,
  cwd: string,
): Promise<void> {
  for (const item of items) {
    const { path, was } = item;
    if (was.type !== 'file' || path.includes('/.git/') || !seemsWhole(item, project)) continue;
    const source = sourceOf(was, project);
    const input = source
      ? readFileSync(source)
      : (await project.vault.read([was.id!], env)).get(was.id!);
    const name = printable(relativeTo(cwd, toText(path)));
    const current = statOf(path)?.isFile() ? toText(path) : '/dev/null';
    const args = ['-u', '-L', `${name} (now)`, '-L', `${name} (restored)`, current, '-'];
    const { stdout, error } = spawnSync('diff', args, {
      input,
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    });
    if (error) throw new Error(`diff could not compare ${name}: ${error.message}`);
    for (const line of stdout.split('\n').slice(0, -1)) {
      print(paint(colourOf(line), line.split('\t').map(printable).join('\t')));
    }
  }
}

export function showRestoration({ results, replaced }: Restoration, cwd: string): void {
  const remarkable = results.filter(({ note, failure }) => failure ?? note);
  for (const { item, note, failure } of remarkable) {
    const outcome = failure ? `not restored, because ${failure}` : `restored ${note}`;
    print(`${describe(item, cwd)}: ${printable(outcome)}`);
  }
  const restored = results.filter(({ failure }) => !failure).map(({ item }) => item);
  const kept = replaced ? ` What was there is kept: lookfirst undo ${replaced}` : '';
  print(`Restored ${countedItems(restored)}.${kept}`);
}
