import { remembered } from '../../remembered.ts';
import {
  holdsOutput,
  isLeftover,
  isOutputFolder,
  isPrecious,
  isRegenerableFile,
  isToolFolder,
} from '../../world/file-kinds.ts';
import { below, nameOf, parentOf } from '../../world/paths.ts';
import type { Zone } from '../entries.ts';
import { isUtf8, toText, type BytePath } from '../names.ts';
import type { Git } from '../store/git.ts';

/** A new path whose name says that it may be regenerable. Git has the evidence. */
export interface Candidate {
  path: BytePath;
  isFolder: boolean;
  /** Its name or its content shows that a tool made it, whether or not git ignores it. */
  isTools: boolean;
  parentZone: Zone | undefined;
}

/** Past this many, listing the whole index is quicker than matching each path against it. */
const MAX_PATHSPECS = 50;

export function mayBeRegenerable({ path, isFolder, isTools, parentZone }: Candidate): boolean {
  const name = nameOf(path);
  if (!isFolder && isPrecious(name)) return false;
  if (isTools || parentZone === 'mixed') return true;
  return isFolder ? isOutputFolder(name, true) : isRegenerableFile(name, true);
}

export const isToolsName = (name: string, isFolder: boolean): boolean =>
  isFolder ? isToolFolder(name) : isRegenerableFile(name, false);

/** The zone of a path for which git has no evidence. Only a name at the top is suggestive. */
export function zoneByName(
  { path, isFolder, isTools }: Candidate,
  atTop: boolean,
): Zone | undefined {
  const name = nameOf(path);
  if (isTools) return 'tool';
  const suggestive = isFolder ? atTop && isOutputFolder(name, false) : isLeftover(name);
  return suggestive ? 'scratch' : undefined;
}

/**
 * The zone of each candidate in one work tree. For a file, `tool` and `output` mean regenerable.
 */
export async function zonesByGit(git: Git, candidates: Candidate[]): Promise<(Zone | undefined)[]> {
  const root = git.place.workTree;
  const ignored = await ignoredAmong(git, candidates);
  const doubted = candidates.filter(({ path, isTools }) => isTools || ignored.has(path));
  const tracked = await trackedAmong(git, doubted);
  return candidates.map((candidate): Zone | undefined => {
    const { path, isFolder, isTools, parentZone } = candidate;
    const isTracked = tracked.has(below(path, root));
    if (isTools && !isTracked) return 'tool';
    if (ignored.has(path) && !isTracked) {
      // Inside a folder that is ignored whole, being ignored says nothing about what a path is.
      const isSingledOut = parentZone === 'mixed' || !ignored.has(parentOf(path));
      return isSingledOut ? 'output' : zoneByName(candidate, true);
    }
    if (!isFolder) return undefined;
    return isTools || parentZone === 'mixed' || holdsOutput(nameOf(path)) ? 'mixed' : undefined;
  });
}

async function ignoredAmong(git: Git, candidates: Candidate[]): Promise<Set<BytePath>> {
  const root = git.place.workTree;
  const paths = candidates.filter(({ isTools }) => !isTools).map(({ path }) => path);
  if (paths.length === 0) return new Set();
  const asked = new Set([...paths, ...paths.map(parentOf)]);
  asked.delete(root);
  // The dot keeps a name that starts with a colon from being read as pathspec magic.
  const input = [...asked].map((path) => `./${below(path, root)}`);
  const ignored = await git.fields(['check-ignore', '--no-index', '-z', '--stdin'], input, 1);
  return new Set(ignored.map((path) => root + path.slice(1)));
}

/** Tracked files at or below the candidates, and the folders that hold them, from the root. */
async function trackedAmong(git: Git, candidates: Candidate[]): Promise<Map<BytePath, true>> {
  const tracked = new Map<BytePath, true>();
  if (candidates.length === 0) return tracked;
  const paths = candidates.map(({ path }) => below(path, git.place.workTree));
  const narrow = paths.length <= MAX_PATHSPECS && paths.every(isUtf8);
  const pathspecs = narrow ? paths.map((path) => `:(literal)${toText(path)}`) : [];
  const add = (path: BytePath): true =>
    remembered(tracked, path, () => !path.includes('/') || add(parentOf(path)));
  for (const path of await git.fields(['ls-files', '-z', '--', ...pathspecs])) add(path);
  return tracked;
}
