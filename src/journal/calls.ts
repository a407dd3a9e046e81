import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import {
  makePrivateFolder,
  namesIn,
  PRIVATE_FILE,
  quietly,
  sha256,
  writePrivate,
} from '../store/private-files.ts';
import { nearestIn, type BytePath } from './names.ts';
import type { CallMark } from './records.ts';
import { journalFolder } from './store/location.ts';

/** `edit`: part of the text changes. `write`: the call spells the new text out. */
export type Prediction = 'edit' | 'write' | 'other';

/** What analysis expects of a call. */
export interface Forecast {
  label: string;
  predicted: [BytePath, Prediction][];
  /** Where it moves or copies files to. */
  destinations: BytePath[];
  /** It runs a program that we cannot see into. */
  unseen: boolean;
  /** It leaves something running. */
  background: boolean;
  discard?: 'named' | 'sweeping';
  destroysData: boolean;
}

/** A call that may write, from its before-call hook until it is known to be over. */
export interface Call extends Forecast {
  version: 2;
  id: string;
  /** Names it among the open calls: its conversation, what the host calls it, and its id. */
  name: string;
  conversation: string;
  /** The project's folder, and the work tree in it that the agent works in. */
  root: BytePath;
  workTree: BytePath;
  began: number;
  /** The number that the project's next record had when it began, if the project could be read. */
  serial?: number;
  /** A person was asked about it, or has let it through. */
  asked: boolean;
  state: CallMark['state'];
  /** Its conversation has moved on, so later changes are not laid at its door. */
  overdue?: true;
  /** The host has said that it is over, but it has left something running. */
  returned?: true;
}

const predictions = new WeakMap<Forecast, Map<BytePath, Prediction>>();

/** What the call was expected to do to a path, or to a folder that holds it. */
export function predictionFor(call: Forecast, path: BytePath): Prediction | undefined {
  if (!predictions.has(call)) predictions.set(call, new Map(call.predicted));
  const byPath = predictions.get(call)!;
  const nearest = nearestIn(byPath, path);
  if (nearest === undefined) return undefined;
  return nearest === path ? byPath.get(path) : 'other';
}

export const markOf = ({ id, label, state }: Call): CallMark => ({ id, label, state });

const digest = (text: string): string => sha256(text).slice(0, 12);

/**
 * The calls that are under way, of all projects: one small file each, so that no lock is needed.
 */
export class OpenCalls {
  readonly folder: string;

  constructor(folders: Folders) {
    this.folder = `${journalFolder(folders)}/calls`;
  }

  /** `key` is the host's id for the call, or else its input. */
  static prefixOf(root: BytePath, conversation: string, key: string): string {
    return `${digest(root)}-${digest(conversation)}-${digest(key)}-`;
  }

  ofProject(root: BytePath): Call[] {
    return this.matching(`${digest(root)}-`);
  }

  ofConversation(conversation: string, key?: string): Call[] {
    return this.matching(`-${digest(conversation)}-${key === undefined ? '' : digest(key)}`);
  }

  open(call: Call): void {
    const file = `${makePrivateFolder(this.folder)}/${call.name}`;
    writeFileSync(file, JSON.stringify(call), { mode: PRIVATE_FILE });
  }

  update(call: Call): void {
    writePrivate(`${this.folder}/${call.name}`, JSON.stringify(call));
  }

  close(call: Call): void {
    rmSync(`${this.folder}/${call.name}`, { force: true });
  }

  /** The newest first. A file that was cut short belongs to a call that never got its answer. */
  private matching(part: string): Call[] {
    const read = (name: string): Call | undefined =>
      quietly(() => JSON.parse(readFileSync(`${this.folder}/${name}`, 'utf8')) as Call);
    return namesIn(this.folder)
      .filter((name) => name.includes(part))
      .flatMap((name) => read(name) ?? [])
      .toSorted((a, b) => b.began - a.began);
  }
}
