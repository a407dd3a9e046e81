import type { PathEntry } from '../../world/path-set.ts';
import { isInside } from '../../world/paths.ts';
import type { Owner } from '../entries.ts';
import type { BytePath } from '../names.ts';
import type { RecordHead } from '../records.ts';
import { Ledger, Table } from './ledger.ts';
import { Tree } from './tree.ts';

/** A file or folder that each look starts from. */
export interface Root {
  /**
   * `named`: a call was to change it. `parked`: the last copy of the user's work lies there.
   * `output`: the agent has written it where all else is regenerable.
   */
  reason: 'project' | 'named' | 'parked' | 'output';
  until: number;
}

export interface StagedFile {
  /** Absent when its removal is staged. */
  id?: string;
  mode: string;
  owner?: Owner;
}

/** Where one work tree's repository stood at the last look. */
export interface RepositoryState {
  gitDirectory: BytePath;
  /** Differs from `gitDirectory` in a linked worktree, whose refs belong to the main checkout. */
  commonDirectory: BytePath;
  /** Tells the folder from one that has taken its place. */
  identity: string;
  format: 'sha1' | 'sha256';
  head?: string;
  refs: Record<string, string>;
  stashes: { id: string; label: string }[];
  /** By path from the work tree's root. */
  staged: Record<BytePath, StagedFile>;
  /** Some branch has a commit that is on no remote. */
  unpushed: boolean;
  /** Set if an agent made it, and nothing of the user's has gone into it. */
  owner?: Owner;
  /** Git did not answer, so the next look asks again. */
  stale?: true;
}

/** All that the journal knows of one project. */
export class State {
  readonly ledger: Ledger;
  readonly tree: Tree;
  readonly roots: Table<Root>;
  readonly repositories: Table<RepositoryState>;
  /** Commits and stashes that hold only an agent's work, with its conversation. */
  readonly agentCommits: Table<string>;
  /** The content of the user's work that has left the project's files, with the time. */
  readonly departed: Table<number>;
  /** Places out of sight that calls have moved or copied files to, with the time. */
  readonly destinations: Table<number>;
  /** Objects that git has dropped and a record may need, with the next record's number then. */
  readonly retired: Table<{ serial: number; size: number }>;
  readonly records: Table<RecordHead>;
  readonly settings: Table<PathEntry[]>;
  readonly numbers: Table<number>;

  constructor(file: string) {
    this.ledger = new Ledger(file);
    this.tree = this.ledger.table('tree', Tree);
    this.roots = this.ledger.table('roots', Table<Root>);
    this.repositories = this.ledger.table('repositories', Table<RepositoryState>);
    this.agentCommits = this.ledger.table('agentCommits', Table<string>);
    this.departed = this.ledger.table('departed', Table<number>);
    this.destinations = this.ledger.table('destinations', Table<number>);
    this.retired = this.ledger.table('retired', Table<{ serial: number; size: number }>);
    this.records = this.ledger.table('records', Table<RecordHead>);
    this.settings = this.ledger.table('settings', Table<PathEntry[]>);
    this.numbers = this.ledger.table('numbers', Table<number>);
  }

  /** The number that the next record gets. */
  get serial(): number {
    return this.numbers.get('serial') ?? 0;
  }

  /** Follows the project's folder to its new name. */
  rename(from: BytePath, to: BytePath): void {
    const moved = (path: BytePath): BytePath => movedPath(path, from, to);
    const byPath: Table<unknown>[] = [this.tree, this.roots, this.repositories];
    for (const table of byPath) {
      const rows = [...table].filter(([path]) => isInside(path, from));
      for (const [path] of rows) table.set(path, undefined);
      for (const [path, row] of rows) table.set(moved(path), row);
    }
    for (const [root, repository] of this.repositories) {
      this.repositories.set(root, {
        ...repository,
        gitDirectory: moved(repository.gitDirectory),
        commonDirectory: moved(repository.commonDirectory),
      });
    }
  }
}

export const movedPath = (path: BytePath, from: BytePath, to: BytePath): BytePath =>
  isInside(path, from) ? to + path.slice(from.length) : path;
