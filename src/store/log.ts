import { appendFileSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import { makePrivateFolder, namesIn, PRIVATE_FILE, quietly } from './private-files.ts';

export interface LogEntry {
  version: 1;
  time: string;
  /** `overridden`: it would have been stopped, and a person had allowed it. */
  verdict: 'ask' | 'deny' | 'overridden';
  rule: string;
  host: string;
  cwd: string;
  /** The stopped step, without the values that may be secret. */
  action: string;
  targets: string[];
  /** The call's fingerprint, whose start is its code. */
  call?: string;
  project?: string;
  /** What a yes covers beyond the call, in words. */
  covers?: string;
  /** What would let it through for good. */
  grants?: Grant[];
}

export type Grant = { path: string } | { invocation: string };

const FILE_BYTES = 2 ** 20;
const KEPT_FILES = 3;

const logFolder = (folders: Folders): string => `${folders.state}/log`;
const filesIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .toSorted()
    .map((name) => `${folder}/${name}`);

/** Each entry is one append, so parallel hooks never mix their lines. A failure is ignored. */
export function appendToLog(folders: Folders, entry: Omit<LogEntry, 'version' | 'time'>): void {
  quietly(() => {
    const folder = makePrivateFolder(logFolder(folders));
    const file = `${folder}/current.jsonl`;
    appendFileSync(
      file,
      `${JSON.stringify({ version: 1, time: new Date().toISOString(), ...entry })}\n`,
      { mode: PRIVATE_FILE },
    );
    if (statSync(file).size < FILE_BYTES) return;
    // A name of its own, so that two hooks that rotate at once do not overwrite each other.
    renameSync(file, `${folder}/${Date.now()}-${process.pid}.jsonl`);
    for (const old of filesIn(folder).slice(0, -KEPT_FILES)) rmSync(old, { force: true });
  });
}

/** Oldest first. A line that a full disk cut short is passed over. */
export function readLog(folders: Folders): LogEntry[] {
  const lines = filesIn(logFolder(folders)).flatMap(
    (file) => quietly(() => readFileSync(file, 'utf8').split('\n')) ?? [],
  );
  return lines
    .flatMap((line) => quietly(() => JSON.parse(line) as LogEntry) ?? [])
    .filter((entry) => entry.version === 1);
}
