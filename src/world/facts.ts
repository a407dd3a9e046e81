import { LIMITS, type Budget } from '../limits.ts';
import { remembered } from '../remembered.ts';
import { ancestry, childOf } from './paths.ts';
import { Repository } from './repository.ts';
import type { Entry, Stat, World } from './world.ts';

/** These would show the guard's own process, not the command's. */
const OWN_STREAMS = /^\/dev\/(?:std(?:in|out|err)|fd\/\d+)$/;

/**
 * The world as one check sees it: each fact is fetched once, counted, and forgotten when the check
 * ends.
 */
export class Facts {
  private readonly stats = new Map<string, Stat | undefined>();
  private readonly listings = new Map<string, Entry[]>();
  private readonly repositories = new Map<string, Repository | undefined>();

  constructor(
    readonly world: World,
    readonly budget: Budget,
  ) {}

  stat(path: string): Stat | undefined {
    return remembered(this.stats, path, () => {
      this.budget.spend('files');
      if (path === '/dev/fd') return { type: 'directory', size: 0, bornAt: 0 };
      return OWN_STREAMS.test(path) ? { type: 'other', size: 0, bornAt: 0 } : this.world.stat(path);
    });
  }

  list(path: string): Entry[] {
    return remembered(this.listings, path, () => {
      const entries = this.world.list(path);
      this.budget.spend('files', entries.length + 1);
      return entries;
    });
  }

  /** The text of a regular file that is small enough to be a script. Opening a FIFO would hang. */
  read(path: string): string | undefined {
    const stat = this.stat(path);
    if (stat?.type !== 'file' || stat.size > LIMITS.source.max || path.startsWith('/proc/'))
      return undefined;
    this.budget.spend('text', stat.size);
    return this.world.read(path);
  }

  /** The repository whose work tree starts exactly at `folder`. */
  repositoryAt(folder: string): Repository | undefined {
    return remembered(this.repositories, folder, () => {
      const marker = childOf(folder, '.git');
      const type = this.stat(marker)?.type;
      if (type === 'directory' || type === 'link') return new Repository(this, folder, marker);
      const pointer = type && /^gitdir: (.+)/.exec(this.read(marker) ?? '')?.[1];
      return pointer
        ? new Repository(this, folder, pointer.startsWith('/') ? pointer : childOf(folder, pointer))
        : undefined;
    });
  }

  repositoryOf(path: string): Repository | undefined {
    for (const folder of ancestry(path)) {
      const repository =
        this.stat(folder)?.type === 'directory' ? this.repositoryAt(folder) : undefined;
      if (repository) return repository;
    }
    return undefined;
  }
}
