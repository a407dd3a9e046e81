import { remembered } from '../remembered.ts';
import { quietly } from '../store/private-files.ts';
import { filesBelow } from './changes/survivors.ts';
import { asFile, type FileEntry } from './entries.ts';
import { JOURNAL_LIMITS } from './limits.ts';
import { outermost, type BytePath } from './names.ts';
import { formatOf, idOfBytes, readPlainFile } from './store/blobs.ts';
import type { State } from './store/state.ts';

const MAX_TWINS = 8;

/** Finds the other files that have a file's content, as of the last look. */
export class Twins {
  private followed?: Map<string, BytePath[]>;
  private outOfSight?: Map<number, BytePath[]>;
  private readonly ids = new Map<BytePath, string | undefined>();

  constructor(private readonly state: State) {}

  of(path: BytePath): BytePath[] {
    const file = asFile(this.state.tree.get(path));
    if (file?.id === undefined || file.linked) return [];
    const inTree = this.state.tree.countOf(file.id) > 1 ? this.followedWith(file.id) : [];
    return [...inTree.filter((twin) => twin !== path), ...this.copiesOutOfSight(file)];
  }

  private followedWith(id: string): BytePath[] {
    if (!this.followed) {
      const { tree } = this.state;
      this.followed = new Map();
      for (const [path, entry] of tree) {
        const file = asFile(entry);
        if (file?.id === undefined || tree.countOf(file.id) < 2) continue;
        if (file.scratch || path.includes('/.git/')) continue;
        remembered(this.followed, file.id, () => []).push(path);
      }
    }
    return this.followed.get(id)?.slice(0, MAX_TWINS) ?? [];
  }

  /** Earlier calls may have copied it to a temporary folder. */
  private copiesOutOfSight({ id, size }: FileEntry): BytePath[] {
    const { tree, destinations } = this.state;
    if (size > JOURNAL_LIMITS.smallFileBytes) return [];
    if (!this.outOfSight) {
      this.outOfSight = new Map();
      for (const found of filesBelow(outermost(destinations.keys()))) {
        if (!tree.has(found.path))
          remembered(this.outOfSight, found.size, () => []).push(found.path);
      }
    }
    const idOf = (path: BytePath): string | undefined =>
      remembered(this.ids, path, () =>
        quietly(() => idOfBytes(readPlainFile(path), formatOf(id!))),
      );
    return (this.outOfSight.get(size) ?? [])
      .slice(0, MAX_TWINS ** 2)
      .filter((path) => idOf(path) === id);
  }
}
