import type { Environment } from '../../folders.ts';
import type { PathSet } from '../../world/path-set.ts';
import type { Changes, Entry } from '../entries.ts';
import { JOURNAL_LIMITS } from '../limits.ts';
import type { BytePath } from '../names.ts';
import { Pace } from '../pace.ts';
import type { Project } from '../project.ts';
import type { State } from '../store/state.ts';
import { Repositories } from './repositories.ts';
import type { Watcher } from './watcher.ts';

/** One comparison of the disk with the tree: what its steps share, and what they found. */
export class Look {
  readonly changes: Changes = new Map();
  readonly startedAt = Date.now();
  readonly pace: Pace;
  readonly state: State;
  readonly watcher: Watcher | undefined;
  readonly repositories: Repositories;
  /** Repositories' own folders, which need not be called `.git`. */
  readonly gitFolders: Set<BytePath>;
  /** Why some file that should have a copy has none. */
  failure?: Error;

  constructor(
    readonly project: Project,
    readonly env: Environment,
    /** Paths whose contents never count as work. */
    readonly excluded: PathSet,
    waitingSince = Date.now(),
  ) {
    const { lookMilliseconds, shortestLookMilliseconds } = JOURNAL_LIMITS;
    const left = lookMilliseconds - (this.startedAt - waitingSince);
    this.pace = new Pace(Math.max(left, shortestLookMilliseconds));
    this.state = project.state;
    this.watcher = project.watcher;
    this.repositories = new Repositories(project, env);
    const known = [...this.state.repositories.values()];
    this.gitFolders = new Set(known.map(({ commonDirectory }) => commonDirectory));
  }

  put(path: BytePath, entry: Entry | undefined): void {
    const { tree } = this.state;
    const earlier = this.changes.get(path);
    this.changes.set(path, { before: earlier ? earlier.before : tree.get(path), after: entry });
    tree.set(path, entry);
  }

  remove(path: BytePath): void {
    for (const each of this.state.tree.below(path)) {
      this.put(each, undefined);
      this.watcher?.forget(each);
    }
  }
}
