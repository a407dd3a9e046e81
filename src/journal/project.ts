import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import { makePrivateFolder, PRIVATE_FILE, sha256 } from '../store/private-files.ts';
import { JOURNAL_LIMITS } from './limits.ts';
import type { BytePath } from './names.ts';
import { RecentValues } from './recent-values.ts';
import { usesVault, worthOf, type CallMark, type Item, type RecordHead } from './records.ts';
import { Blobs } from './store/blobs.ts';
import {
  adoptRenamed,
  folderFor,
  identityOfFolder,
  readLabel,
  writeLabel,
} from './store/location.ts';
import { withLock } from './store/lock.ts';
import { movedPath, State } from './store/state.ts';
import { Vault } from './store/vault.ts';
import { Watcher } from './survey/watcher.ts';

/** A look that is under way ends within its own limit. */
const LOCK_PATIENCE = JOURNAL_LIMITS.lookMilliseconds + 3000;

/** One project's part of the store. */
export class Project {
  readonly folder: string;
  readonly blobs: Blobs;
  readonly vault: Vault;
  readonly watcher?: Watcher;
  /** The folder that each root named at the last look. */
  readonly rootIdentities = new Map<BytePath, string>();
  /** The files of the commits before and after a change of HEAD. */
  readonly listings = new RecentValues<Map<BytePath, string>>(3);
  /** Committed versions of the files that are being edited. */
  readonly committedTexts = new RecentValues<Buffer | undefined>(16);
  state: State;
  private readonly unwritten = new Map<string, Item[]>();
  private labelled?: string;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly folders: Folders,
    readonly root: BytePath,
    watches = false,
  ) {
    this.folder = folderFor(folders, root);
    this.blobs = new Blobs(`${this.folder}/blobs`);
    this.vault = new Vault(`${this.folder}/vault`);
    this.state = new State(`${this.folder}/ledger.jsonl`);
    if (watches && Watcher.isAvailable) this.watcher = new Watcher(`${this.folder}/project.json`);
  }

  /** Runs `action` on the current state, alone. What it does not commit is forgotten. */
  exclusively<Result>(action: () => Promise<Result>): Promise<Result> {
    const run = (): Promise<Result> => {
      this.makeFolders();
      return withLock(`${this.folder}/lock`, LOCK_PATIENCE, () => {
        this.load();
        return action();
      });
    };
    const result = this.turn.then(run);
    this.turn = result.catch(() => this.watcher?.distrust());
    return result;
  }

  /** The record is stored at the next commit. */
  addRecord(items: Item[], calls: CallMark[], isDiscard = false): RecordHead {
    const { serial, numbers } = this.state;
    const time = new Date().toISOString();
    const id = sha256(`${this.root} ${serial} ${time}`).slice(0, 10);
    const head: RecordHead = {
      id,
      serial,
      time,
      root: this.root,
      calls,
      worth: worthOf(items, isDiscard),
    };
    if (items.some(usesVault)) head.usesVault = true;
    const bytes = items.reduce((sum, { was }) => sum + (was.type === 'file' ? was.size : 0), 0);
    numbers.set('growth', (numbers.get('growth') ?? 0) + bytes);
    numbers.set('serial', serial + 1);
    this.state.records.set(id, head);
    this.unwritten.set(id, items);
    return head;
  }

  /** The items are written first, so that no record names what is not there. */
  commit(): void {
    for (const [id, items] of this.unwritten) {
      writeFileSync(this.itemsFile(id), JSON.stringify(items), { mode: PRIVATE_FILE });
    }
    this.state.ledger.commit();
    this.unwritten.clear();
  }

  itemsFile = (id: string): string => `${this.folder}/records/${id}.json`;

  /** With the paths that they have today, if the project has been renamed. */
  itemsOf({ id, root }: RecordHead): Item[] {
    const items =
      this.unwritten.get(id) ?? (JSON.parse(readFileSync(this.itemsFile(id), 'utf8')) as Item[]);
    for (const item of root === this.root ? [] : items) {
      item.path = movedPath(item.path, root, this.root);
      if (item.was.type === 'staged') item.was.root = movedPath(item.was.root, root, this.root);
    }
    return items;
  }

  private makeFolders(): void {
    if (existsSync(`${this.folder}/records`)) return;
    this.labelled = undefined;
    adoptRenamed(this.folders, this.root);
    for (const name of ['blobs', 'vault', 'records']) makePrivateFolder(`${this.folder}/${name}`);
  }

  private load(): void {
    this.unwritten.clear();
    if (!this.state.ledger.canCatchUp) {
      this.state = new State(`${this.folder}/ledger.jsonl`);
      this.watcher?.distrust();
    }
    // Another process may have found folders that we do not watch yet.
    for (const key of this.state.ledger.catchUp()) {
      if (this.state.tree.has(key)) this.watcher?.suspect(key);
    }
    const identity = identityOfFolder(this.root);
    if (this.labelled !== undefined && (identity ?? this.labelled) === this.labelled) return;
    const label = readLabel(this.folder);
    const formerRoot = label?.formerRoot ?? label?.root ?? this.root;
    if (formerRoot !== this.root) {
      this.state.rename(formerRoot, this.root);
      this.state.ledger.commit();
    }
    const isCurrent =
      label && formerRoot === this.root && (identity ?? label.identity) === label.identity;
    if (!isCurrent) writeLabel(this.folder, this.root);
    this.labelled = identity;
  }
}
