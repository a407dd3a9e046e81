import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { isGone, restore } from '../checkpoints/restore.ts';
import { CheckpointStore, type Checkpoint, type Saved } from '../checkpoints/store.ts';
import { formatSize, printable, relativeTo, shorten } from '../policy/message.ts';
import { quietly } from '../store/private-files.ts';
import { isInside } from '../world/paths.ts';
import { here } from './here.ts';
import { localTime } from './records.ts';
import {
  confirm,
  counted,
  isInteractive,
  paint,
  print,
  printJson,
  readArguments,
  type Command,
} from './terminal.ts';

const SHOWN_ENTRIES = 30;
const { env } = process;

function describe(entry: Saved): string {
  const path = relativeTo(process.cwd(), entry.path);
  if (entry.type === 'file') return printable(`${path} (${formatSize(entry.blob.size)})`);
  if (entry.type === 'link' || entry.type === 'staged')
    return printable(`${path} (${entry.type === 'link' ? 'symlink' : 'staged version'})`);
  return printable(entry.type === 'stash' ? `stash "${entry.label}"` : entry.label);
}

const heading = ({ id, time, action }: Checkpoint): string =>
  `${paint('bold', id)}  ${localTime(time)}  ${shorten(action, 120)}`;

function showDiff(entry: Saved, store: CheckpointStore): void {
  if (entry.type !== 'file') return;
  const name = printable(relativeTo(process.cwd(), entry.path));
  const current = quietly(() => lstatSync(entry.path).isFile()) ? entry.path : '/dev/null';
  const { stdout, error } = spawnSync(
    'diff',
    ['-u', '-L', `${name} (now)`, '-L', `${name} (restored)`, current, store.pathOf(entry.blob)],
    { encoding: 'utf8', maxBuffer: 2 ** 26 },
  );
  if (error) throw new Error(`diff could not compare ${name}: ${error.message}`);
  for (const line of stdout.split('\n').slice(0, -1))
    print(
      paint(
        line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim',
        line.split('\t').map(printable).join('\t'),
      ),
    );
}

function list(
  checkpoints: Checkpoint[],
  goneIn: (checkpoint: Checkpoint) => Saved[],
  store: CheckpointStore,
  json: boolean,
): number {
  const rows = checkpoints.map((checkpoint) => ({
    checkpoint,
    whole: store.isWhole(checkpoint, false),
    gone: goneIn(checkpoint),
  }));
  if (json)
    printJson(
      rows.map(({ checkpoint: { id, time, action, entries }, whole, gone }) => ({
        id,
        time,
        action,
        whole,
        saved: entries.map(({ type, path }) => ({ type, path })),
        gone: gone.length,
      })),
    );
  else if (rows.length === 0) print('There are no checkpoints for this project.');
  for (const { checkpoint, whole, gone } of json ? [] : rows) {
    print(
      `${heading(checkpoint)}\n  ${whole ? `${counted(checkpoint.entries.length, 'item')} saved, ${gone.length} gone or changed` : paint('red', 'damaged')}`,
    );
  }
  return 0;
}

async function approved(question: string, yes: boolean | undefined): Promise<boolean> {
  if (!yes && !isInteractive())
    throw new Error('nothing was changed; run this in a terminal or add --yes');
  return yes === true || confirm(question);
}

export const undo: Command = async (args) => {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = readArguments(args, {
    yes: { ...flag, short: 'y' },
    list: flag,
    diff: flag,
    json: flag,
    purge: flag,
  });
  const { folders, project, disk } = here();
  const store = new CheckpointStore(folders);
  if (values.purge) {
    if (
      !(await approved(
        `Delete all ${counted(store.list().length, 'checkpoint')}, of every project?`,
        values.yes,
      ))
    )
      return 1;
    store.purge();
    return (print('All checkpoints were deleted.'), 0);
  }

  const all = store.list();
  const [first = ''] = positionals;
  const chosen = all.find(({ id }) => /^[\da-f]{4,}$/.test(first) && id.startsWith(first));
  if (!chosen && /^[\da-f]{10}$/.test(first))
    throw new Error(`there is no checkpoint ${first}; lookfirst undo --list shows them`);
  const paths = positionals
    .slice(chosen ? 1 : 0)
    .map(
      (path) => disk.resolve(path.startsWith('/') ? path : `${process.cwd()}/${path}`, false).path,
    );
  const wanted = (entry: Saved): boolean =>
    paths.length === 0 || paths.some((path) => isInside(entry.path, path));
  const goneIn = (checkpoint: Checkpoint): Saved[] =>
    checkpoint.entries.filter((entry) => wanted(entry) && isGone(entry, env));
  const inProject = (each: Checkpoint): boolean =>
    isInside(each.project, project) ||
    isInside(project, each.project) ||
    each.entries.some((entry) => isInside(entry.path, project));
  const candidates = chosen
    ? [chosen]
    : all.filter((each) => inProject(each) && each.entries.some(wanted));
  if (values.list || values.json) return list(candidates, goneIn, store, values.json === true);

  const checkpoint = candidates.find((each) => (chosen || !each.spent) && goneIn(each).length > 0);
  if (!checkpoint) return (print('There is nothing to undo: no saved work is gone or changed.'), 1);
  const entries = goneIn(checkpoint);
  if (!store.isWhole({ ...checkpoint, entries }, true))
    throw new Error(
      `checkpoint ${checkpoint.id} is damaged, so nothing was changed; name an earlier one, or the paths that you need`,
    );
  print(heading(checkpoint));
  for (const entry of entries.slice(0, SHOWN_ENTRIES)) print(`  ${describe(entry)}`);
  if (entries.length > SHOWN_ENTRIES) print(`  and ${entries.length - SHOWN_ENTRIES} more`);
  if (values.diff) return (entries.forEach((entry) => showDiff(entry, store)), 0);
  if (!(await approved(`Restore ${counted(entries.length, 'item')}?`, values.yes))) return 1;

  const { results, replaced } = restore(checkpoint, entries, store, env);
  const failures = results.filter((result) => result.failure);
  for (const { entry, note, failure } of results)
    if (note ?? failure)
      print(
        `${describe(entry)}: ${printable(failure ? `not restored, because ${failure}` : `restored ${note}`)}`,
      );
  if (failures.length === 0 && paths.length === 0) store.write({ ...checkpoint, spent: true });
  print(
    `Restored ${counted(results.length - failures.length, 'item')}.${replaced ? ` What was there is kept: lookfirst undo ${replaced.id}` : ''}`,
  );
  return Number(failures.length > 0);
};
