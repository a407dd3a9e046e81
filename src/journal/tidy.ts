import { rmSync, statSync } from 'node:fs';
import type { Environment, Folders } from '../folders.ts';
import { DAY, namesIn, quietly, removeOlderThan } from '../store/private-files.ts';
import { OpenCalls } from './calls.ts';
import { JOURNAL_LIMITS } from './limits.ts';
import type { Project } from './project.ts';
import type { RecordHead } from './records.ts';
import { checkpointFolder } from './store/checkpoints.ts';
import { storedProjects } from './store/location.ts';
import type { Table } from './store/ledger.ts';

const HOUR = 3_600_000;
const GROWTH_BYTES = 256 * 2 ** 20;
const MAX_DEPARTED = 50_000;
const MAX_AGENT_COMMITS = 5000;
const RANK: Record<RecordHead['worth'], number> = { work: 0, scratch: 1, edits: 2 };

function blobsOf(project: Project, head: RecordHead): Map<string, number> {
  const blobs = new Map<string, number>();
  for (const { was } of quietly(() => project.itemsOf(head)) ?? []) {
    if (was.type === 'file' && was.held === 'blob') blobs.set(was.id!, was.size);
  }
  return blobs;
}

/**
 * Drops records past the limits, edits and scratch first. Gives the blobs that are still needed.
 */
function dropRecords(project: Project): Set<string> {
  const { records, tree, retired } = project.state;
  const needed = new Set<string>();
  for (const entry of tree.values()) {
    if (entry.type === 'file' && entry.held === 'blob') needed.add(entry.id!);
  }
  const byWorth = [...records.values()].toSorted(
    (a, b) => RANK[a.worth] - RANK[b.worth] || b.serial - a.serial,
  );
  let uncharged = [...retired.values()];
  let bytes = 0;
  for (const [rank, head] of byWorth.entries()) {
    const blobs = [...blobsOf(project, head)].filter(([id]) => !needed.has(id));
    const objects = head.usesVault ? uncharged.filter(({ serial }) => serial >= head.serial) : [];
    const sizes = [...blobs.map(([, size]) => size), ...objects.map(({ size }) => size)];
    const cost = sizes.reduce((sum, size) => sum + size, 0);
    const isNewestLoss = rank === 0 && head.worth !== 'edits';
    const fits = rank < JOURNAL_LIMITS.records && bytes + cost <= JOURNAL_LIMITS.pastBytes;
    const expired = Date.now() - Date.parse(head.time) > JOURNAL_LIMITS.keptMilliseconds;
    if (expired || !(fits || isNewestLoss)) {
      records.set(head.id, undefined);
      continue;
    }
    bytes += cost;
    for (const [id] of blobs) needed.add(id);
    if (head.usesVault) uncharged = uncharged.filter(({ serial }) => serial < head.serial);
  }
  return needed;
}

/** Removes the objects that git has dropped and no record needs. */
async function dropObjects({ state, vault }: Project, env: Environment): Promise<void> {
  const { records, retired, tree } = state;
  const users = [...records.values()].filter(({ usesVault }) => usesVault);
  const oldest = Math.min(...users.map(({ serial }) => serial));
  const unneeded = [...retired].filter(([, { serial }]) => serial < oldest);
  for (const [name] of unneeded) {
    if (tree.countOf(name) === 0) rmSync(vault.pathOf(name), { force: true });
    retired.set(name, undefined);
  }
  if (unneeded.length === 0) return;
  // A file whose only copy was in those objects needs one of its own.
  const relying = [...tree].flatMap(([path, entry]) =>
    entry.type === 'file' && entry.held === 'history' ? [{ path, entry }] : [],
  );
  const ids = relying.map(({ entry }) => entry.id!);
  const sizes = await vault.sizesOf(ids, env).catch(() => new Map<string, number>());
  for (const { path, entry } of relying) {
    if (!sizes.has(entry.id!)) tree.set(path, { ...entry, held: 'not-yet' });
  }
}

function keepNewest(table: Table<unknown>, count: number): void {
  for (const key of [...table.keys()].slice(0, -count)) table.set(key, undefined);
}

function removeOthers(folder: string, isNeeded: (name: string) => boolean): void {
  for (const name of namesIn(folder)) {
    if (!isNeeded(name)) rmSync(`${folder}/${name}`, { force: true });
  }
}

/** Brings one project's part of the store within its limits. The caller holds its lock. */
export async function tidy(project: Project, env: Environment): Promise<void> {
  const { state, blobs, vault, folder } = project;
  const needed = dropRecords(project);
  await dropObjects(project, env);
  keepNewest(state.departed, MAX_DEPARTED);
  keepNewest(state.agentCommits, MAX_AGENT_COMMITS);
  state.numbers.set('tidied', Date.now());
  state.numbers.set('growth', 0);
  // The ledger goes first, so that it never names what is not there.
  project.commit();
  removeOthers(blobs.folder, (id) => needed.has(id));
  removeOthers(`${folder}/records`, (name) => state.records.has(name.replace('.json', '')));
  for (const each of [folder, vault.folder])
    removeOthers(each, (name) => !name.endsWith('.partial'));
}

/** Removes what no project's own tidying would: the journals of those that are no longer used. */
function tidyStore(folders: Folders): void {
  const isAbandoned = (path: string): boolean => {
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Date.now() - changedAt > JOURNAL_LIMITS.keptMilliseconds;
  };
  // Each look takes its project's lock, which changes the folder's time.
  const stores = [
    ...storedProjects(folders).map(({ folder }) => folder),
    checkpointFolder(folders),
  ];
  for (const folder of stores.filter(isAbandoned)) rmSync(folder, { recursive: true, force: true });
  removeOlderThan(new OpenCalls(folders).folder, DAY);
}

export async function tidyIfDue(project: Project, env: Environment): Promise<void> {
  const isDue = (): boolean => {
    const { numbers } = project.state;
    const grown = (numbers.get('growth') ?? 0) > GROWTH_BYTES;
    return grown || Date.now() - (numbers.get('tidied') ?? Infinity) > HOUR;
  };
  if (!isDue()) return;
  await project.exclusively(async () => {
    if (isDue()) await tidy(project, env);
  });
  tidyStore(project.folders);
}
