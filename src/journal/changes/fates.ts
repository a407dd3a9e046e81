import { databaseOf, isDotenv } from '../../world/file-kinds.ts';
import { childOf, nameOf, parentOf } from '../../world/paths.ts';
import { predictionFor } from '../calls.ts';
import { asFile, identityOf, type Entry, type FileEntry } from '../entries.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import type { BytePath } from '../names.ts';
import type { Fate } from '../records.ts';
import { contentChanged, type Comparison } from './comparison.ts';
import { hasNoneOf, isCompiled, keepsWork, shareOfWork } from './similarity.ts';

const TEMPLATE_ENDINGS = ['.example', '.sample', '.template', '.dist', '.defaults'];

/** A file's version that is no longer at its path. */
export interface Departure {
  path: BytePath;
  before: FileEntry;
  after?: Entry;
  /** The blob that the checked-out commit had there. */
  base?: string;
}

/** A database and its logs change together, so a log counts only when it goes alone. */
function fateOfDatabasePart(comparison: Comparison, departure: Departure): Fate | undefined {
  const { path, after } = departure;
  const database = databaseOf(path);
  if (database === undefined) return undefined;
  // A dropped table leaves most of the file as it was.
  if (asFile(after)?.size && comparison.suspectFor(path)?.destroysData) return 'replaced';
  if (database === path) return undefined;
  const change = comparison.look.changes.get(database);
  const databaseChanged = change !== undefined && contentChanged(change);
  if (databaseChanged && change.after && comparison.suspectFor(path)?.destroysData)
    return 'replaced';
  return databaseChanged || asFile(after)?.size ? 'edited' : undefined;
}

/** The work in an `.env` file is what it adds to the template that set-up scripts copy over it. */
function templateOf({ look, texts }: Comparison, path: BytePath): Buffer | undefined {
  if (!isDotenv(nameOf(path))) return undefined;
  const stems = [path, childOf(parentOf(path), '.env')];
  for (const template of stems.flatMap((stem) => TEMPLATE_ENDINGS.map((ending) => stem + ending))) {
    const file = asFile(look.state.tree.get(template));
    if (file) return texts.current(template, file);
  }
  return undefined;
}

async function fateOfText(
  comparison: Comparison,
  { path, before, base }: Departure,
  after: FileEntry,
): Promise<Fate> {
  const { texts, look } = comparison;
  const [work, later] = [await texts.stored(before), texts.current(path, after)];
  const isLarge = before.size > JOURNAL_LIMITS.smallFileBytes;
  // One build takes the place of another.
  if (work && later && isCompiled(work) && isCompiled(later)) return 'edited';
  if (isLarge && after.size < before.size / 2) return 'replaced';
  if (!work || !later) return before.inode === after.inode ? 'edited' : 'replaced';
  if (shareOfWork(work, later, { byLines: true }) === 1) return 'edited';
  const identity = identityOf(after);
  const isAnotherFiles =
    look.state.tree.countOf(identity) > 1 || comparison.departedIds.has(identity);
  // An edit that names its text is meant, even where it takes what the user has just added.
  const suspect = comparison.suspectFor(path);
  const isNamedEdit = suspect && predictionFor(suspect, path) === 'edit';
  const how = {
    base: isNamedEdit ? undefined : ((await texts.inGit(base)) ?? templateOf(comparison, path)),
    byLines: isAnotherFiles,
  };
  if (keepsWork(work, later, how)) return 'edited';
  if (hasNoneOf(work, later, how.base)) comparison.vacated.add(path);
  return 'replaced';
}

/** What happened at the path itself. Whether the work lives on elsewhere is asked next. */
export async function fateOf(comparison: Comparison, departure: Departure): Promise<Fate> {
  const { path, base } = departure;
  const ofDatabase = fateOfDatabasePart(comparison, departure);
  if (ofDatabase) return ofDatabase;
  const after = asFile(departure.after);
  if (!after) return 'deleted';
  if (after.size === 0) return 'emptied';
  // What the user writes between calls is an edit, however much it changes. So is git's own.
  if (comparison.suspects.length === 0 || comparison.isGitsOwn(path)) return 'edited';
  const indexed = await comparison.look.repositories.indexed(path, 'earlier');
  if (after.id !== undefined && (after.id === base || after.id === indexed)) return 'reverted';
  return fateOfText(comparison, departure, after);
}
