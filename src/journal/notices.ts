import { counted, printable, relativeTo, shorten, some } from '../policy/message.ts';
import { predictionFor, type Call } from './calls.ts';
import { asFile, hasCopy } from './entries.ts';
import { toText, type BytePath } from './names.ts';
import type { Project } from './project.ts';
import { isLoss, type Item, type RecordHead } from './records.ts';

function isPredicted({ path, was }: Item, call: Call): boolean {
  if (was.type === 'stash' || was.type === 'commits') return call.discard !== undefined;
  return predictionFor(call, path) !== undefined;
}

function deservesNotice(item: Item, call: Call): boolean {
  if (!isLoss(item) || item.scratch) return false;
  const predicted = isPredicted(item, call);
  if (predicted && call.asked) return false;
  const { owner } = item;
  if (owner?.conversation !== call.conversation) return true;
  if (!predicted) return owner.how === 'wrote';
  // The user may have been typing while the unseen program ran.
  if (call.discard && owner.how === 'unseen') return true;
  return call.discard === 'sweeping' && owner.how === 'wrote';
}

/** The call that it points to will tell of it, unless that one may never have run. */
function isAnothers({ by }: Item, head: RecordHead, call: Call): boolean {
  return by !== call.id && head.calls.some(({ id, state }) => id === by && state !== 'asked');
}

function isStillGone({ path, was }: Item, { state }: Project): boolean {
  if (was.type !== 'file' || was.id === undefined) return true;
  return asFile(state.tree.get(path))?.id !== was.id;
}

const lacksCopy = ({ was }: Item): boolean => was.type === 'file' && !hasCopy(was);

export function describeItem({ path, was, fate }: Item, folder: BytePath): string {
  const name = shorten(toText(relativeTo(folder, path)), 100);
  if (was.type === 'stash') return `stash "${shorten(toText(was.label), 60)}"`;
  if (was.type === 'commits') return `commits of ${shorten(toText(was.label), 60)}`;
  if (was.type === 'staged') return `${name} (staged version)`;
  if (was.type === 'history') return `${name} (the repository's history)`;
  if (was.type === 'folder') return `${name}/`;
  return fate === 'companion' ? name : `${name} (${fate})`;
}

/** What to tell the user and the model of a call's losses, if anything. */
export function noticeFor(
  call: Call,
  records: [RecordHead, Item[]][],
  project: Project,
): string | undefined {
  const lost = records.flatMap(([head, items]) =>
    items.filter(
      (item) =>
        deservesNotice(item, call) && !isAnothers(item, head, call) && isStillGone(item, project),
    ),
  );
  if (lost.length === 0) return undefined;
  const list = (items: Item[]): string => some(items, (item) => describeItem(item, call.workTree));
  const uncopied = lost.filter(lacksCopy);
  const lines = [
    `lookfirst: unsaved work is gone after \`${printable(call.label)}\`: ${list(lost)}.`,
  ];
  if (uncopied.length > 0) {
    lines.push(`No copy could be kept of ${counted(uncopied.length, 'file')}: ${list(uncopied)}.`);
  }
  if (uncopied.length < lost.length) {
    const which = uncopied.length > 0 ? 'the rest' : 'it';
    lines.push(`If that was not meant, this brings ${which} back: lookfirst undo ${call.id} --yes`);
  }
  return lines.join('\n');
}
