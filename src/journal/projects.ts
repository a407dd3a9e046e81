import type { Folders } from '../folders.ts';
import type { BytePath } from './names.ts';
import { Project } from './project.ts';

const MAX_OPEN = 8;

/** The projects that one process has open. A process that stays watches them for changes. */
export class Projects {
  private readonly open = new Map<string, Project>();

  constructor(readonly watches = false) {}

  /** How many files and folders they follow in all. */
  get entries(): number {
    return [...this.open.values()].reduce((sum, { state }) => sum + state.tree.size, 0);
  }

  get(folders: Folders, root: BytePath): Project {
    const key = `${folders.state}\0${root}`;
    const project = this.open.get(key) ?? new Project(folders, root, this.watches);
    this.open.delete(key);
    this.open.set(key, project);
    for (const [oldKey, old] of this.open) {
      if (this.open.size <= MAX_OPEN) break;
      old.watcher?.retire();
      this.open.delete(oldKey);
    }
    return project;
  }
}
