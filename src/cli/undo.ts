import { rmSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import { scopeOf } from '../hook/scope.ts';
import { situate } from '../inspect.ts';
import { toBytePath, type BytePath } from '../journal/names.ts';
import { checkpointFolder } from '../journal/store/checkpoints.ts';
import { journalFolder } from '../journal/store/location.ts';
import { itemsAt, latestLoss, stillGone, type Choice } from '../journal/undo/choice.ts';
import { restore } from '../journal/undo/restore.ts';
import { Timeline } from '../journal/undo/timeline.ts';
import { here } from './here.ts';
import { confirm, isInteractive, print, readArguments, type Command } from './terminal.ts';
import {
  countedItems,
  showChoice,
  showDiffs,
  showRestoration,
  showTimeline,
} from './undo-output.ts';

const { env } = process;

async function approved(question: string, yes: boolean | undefined): Promise<boolean> {
  if (!yes && !isInteractive())
    throw new Error('nothing was changed; run this in a terminal or add --yes');
  return yes === true || confirm(question);
}

async function purge(folders: Folders, yes: boolean | undefined): Promise<number> {
  if (!(await approved('Delete all kept copies, of every project?', yes))) return 1;
  for (const folder of [journalFolder(folders), checkpointFolder(folders)]) {
    rmSync(folder, { recursive: true, force: true });
  }
  print('All kept copies were deleted.');
  return 0;
}

export const undo: Command = async (args) => {
  const flag = { type: 'boolean' } as const;
  const options = { yes: { ...flag, short: 'y' }, list: flag, diff: flag, json: flag, purge: flag };
  const { values, positionals } = readArguments(args, options);
  const { folders, disk, cwd } = here();
  if (values.purge) return purge(folders, values.yes);

  const pathOf = (path: string): BytePath =>
    toBytePath(disk.resolve(path.startsWith('/') ? path : `${cwd}/${path}`, false).path);
  const { root } = scopeOf({ cwd }, situate({ cwd }, {}));
  const timeline = new Timeline(folders, env, [root, toBytePath(cwd), ...positionals.map(pathOf)]);
  const [first = ''] = positionals;
  const chosen = /^[\da-f]{4,10}$/.test(first) ? await timeline.find(first) : undefined;
  if (!chosen && /^[\da-f]{10}$/.test(first)) {
    throw new Error(`nothing was lost under the id ${first}; lookfirst undo --list shows what was`);
  }
  const paths = positionals.slice(chosen ? 1 : 0).map(pathOf);
  const moments = chosen ? [chosen] : await timeline.moments();
  if (values.list || values.json) {
    await showTimeline(moments, paths, cwd, values.json === true);
    return 0;
  }

  const choice: Choice | undefined = chosen
    ? { moment: chosen, items: await stillGone(itemsAt(chosen, paths), chosen, env) }
    : await latestLoss(moments, paths, env);
  if (!choice?.items.length) {
    print('There is nothing to undo: no call has lost work that is still gone.');
    return 1;
  }
  showChoice(choice, cwd);
  if (values.diff) {
    await showDiffs(choice, cwd);
    return 0;
  }
  if (!(await approved(`Restore ${countedItems(choice.items)}?`, values.yes))) return 1;
  const restoration = await restore(choice, env, paths.length === 0);
  showRestoration(restoration, cwd);
  return Number(restoration.results.some(({ failure }) => failure));
};
