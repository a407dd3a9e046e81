import { lstatSync, readdirSync } from 'node:fs';
import { remembered } from '../../remembered.ts';
import { quietly } from '../../store/private-files.ts';
import { childOf } from '../../world/paths.ts';
import { identityOf } from '../entries.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import { onDisk, outermost, type BytePath } from '../names.ts';
import { surveyPaths } from '../survey/survey.ts';
import { blobHash, digestOf, formatOf } from '../store/blobs.ts';
import type { Comparison } from './comparison.ts';
import type { Departure } from './fates.ts';
import { isCheckoutOf, keepsWork, linesOf } from './similarity.ts';

/** Each takes versions that left their path, and gives those whose work it did not find. */
type Search = (comparison: Comparison, missing: Departure[]) => Promise<Departure[]>;

/** Past these, text is no longer compared, and what is missing counts as lost. */
const MAX_COMPARED_FILES = 500;
const MAX_SEARCHED_FILES = 20_000;
const MOVED_SHARE = 0.8;

const inAnotherFile: Search = async (comparison, missing) => {
  const holders = comparison.holdersOf(missing.map(({ before }) => identityOf(before)));
  const bequeathed = new Set<string>();
  return missing.filter(({ before }) => {
    const identity = identityOf(before);
    // Thousands of files may have one content.
    const claim = `${identity} ${before.owner === undefined}`;
    const heirs = bequeathed.has(claim) ? [] : (holders.get(identity) ?? []);
    for (const heir of heirs) comparison.bequeath(heir, before.owner);
    bequeathed.add(claim);
    return !holders.has(identity);
  });
};

/** The index does not count: the next reset or add replaces it without a word. */
const inGit: Search = async (comparison, missing) => {
  const { look, texts } = comparison;
  const compared = missing.slice(0, MAX_COMPARED_FILES);
  await texts.prefetch(compared.map(({ base }) => base));
  const left: Departure[] = [];
  for (const [at, departure] of missing.entries()) {
    const { path, before } = departure;
    const workTree = look.repositories.workTreeOf(path);
    const versions = await comparison.otherVersionsIn(workTree);
    const committed = await look.repositories.committed(path, 'now');
    const isSaved =
      (before.id !== undefined && (versions.ids.has(before.id) || committed === before.id)) ||
      (at < compared.length &&
        (await isConverted(comparison, departure, versions.byPath.get(path))));
    if (!isSaved) left.push(departure);
    else if (!before.owner) comparison.inheritingHistory.add(workTree!);
  }
  return left;
};

/**
 * Git may hold the file with other line ends, as an LFS pointer, or as a commit hook formatted it.
 */
async function isConverted(
  { texts, look }: Comparison,
  { path, before, base }: Departure,
  versions: string[] = [],
): Promise<boolean> {
  const work = (await texts.stored(before)) ?? Buffer.alloc(0);
  const baseText = await texts.inGit(base);
  if (baseText && isCheckoutOf(baseText, work, before.size)) return true;
  const refsChanged = look.repositories.before.has(look.repositories.workTreeOf(path) ?? '');
  const newest = refsChanged ? await texts.inGit(versions[0]) : undefined;
  if (!newest) return false;
  const isWhole = work.length === before.size && linesOf(work).length > 0;
  return (
    isCheckoutOf(newest, work, before.size) ||
    (isWhole && keepsWork(work, newest, { base: baseText, byLines: true }))
  );
}

interface Found {
  path: BytePath;
  size: number;
  inode: number;
}

/** The files at or below some paths, as far as it is worth looking. */
export function filesBelow(starts: BytePath[]): Found[] {
  const found: Found[] = [];
  const queue = [...starts];
  for (const path of queue) {
    const stats = quietly(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));
    if (stats?.isFile()) found.push({ path, size: stats.size, inode: stats.ino });
    if (!stats?.isDirectory()) continue;
    const names = quietly(() => readdirSync(onDisk(path), 'latin1')) ?? [];
    const room = Math.max(MAX_SEARCHED_FILES - queue.length, 0);
    for (const name of names.slice(0, room)) queue.push(childOf(path, name));
  }
  return found;
}

/** A copy that a call has put out of sight, such as in /tmp, is now the last, and is followed. */
const parked: Search = async (comparison, missing) => {
  const { look } = comparison;
  const { tree, roots, destinations } = look.state;
  const fresh = comparison.suspects.flatMap((call) => call.destinations);
  const starts = outermost([...fresh, ...destinations.keys()]);
  const wanted = new Set(missing.map(({ before }) => identityOf(before)));
  const format = formatOf(missing[0]!.before.id ?? '');
  const sizes = new Set(missing.map(({ before }) => before.size));
  const found: BytePath[] = [];
  for (const { path, size, inode } of filesBelow(starts)) {
    if (!sizes.has(size) || tree.get(path)?.type === 'file' || look.pace.isLate) continue;
    const hash = (): Promise<string> => digestOf(onDisk(path), blobHash(size, format), look.pace);
    const isCopy = wanted.delete(`${inode}:${size}`) || wanted.delete(await hash().catch(() => ''));
    if (isCopy) found.push(path);
  }
  if (found.length === 0) return missing;
  const until = Date.now() + JOURNAL_LIMITS.keptMilliseconds;
  for (const path of found) roots.set(path, { reason: 'parked', until });
  await surveyPaths(look, found);
  return inAnotherFile(comparison, missing);
};

/** A file that was moved and edited in one call, or whose text went into another. */
const inChangedText: Search = async (comparison, missing) => {
  const { texts, arrivals } = comparison;
  if (arrivals.length === 0 || arrivals.length > MAX_COMPARED_FILES) return missing;
  const filesWith = new Map<string, BytePath[]>();
  for (const [path, file] of arrivals) {
    const lines = new Set(linesOf(texts.current(path, file) ?? Buffer.alloc(0)));
    for (const line of lines) remembered(filesWith, line, () => []).push(path);
  }
  const left = missing.slice(MAX_COMPARED_FILES);
  for (const departure of missing.slice(0, MAX_COMPARED_FILES)) {
    const { path, before, base } = departure;
    const work = await texts.stored(before);
    const saved = new Set(linesOf((await texts.inGit(base)) ?? Buffer.alloc(0)));
    const lines = work?.length === before.size ? linesOf(work) : [];
    const unsaved = lines.filter((line) => !saved.has(line));
    const heirs = unsaved.map((line) => filesWith.get(line)?.filter((heir) => heir !== path) ?? []);
    const moved = heirs.filter((files) => files.length > 0).length;
    if (moved === 0 || moved < unsaved.length * MOVED_SHARE) left.push(departure);
    else for (const heir of new Set(heirs.flat())) comparison.bequeath(heir, before.owner);
  }
  return left;
};

/**
 * The versions whose work exists nowhere else. Whatever holds the others takes over their owner.
 */
export async function withoutSurvivors(
  comparison: Comparison,
  departures: Departure[],
): Promise<Departure[]> {
  let missing = departures;
  for (const search of [inAnotherFile, inGit, parked, inChangedText]) {
    if (missing.length > 0) missing = await search(comparison, missing);
  }
  return missing;
}
