import type { Disk, Node } from './disk.ts';
import { remembered } from '../remembered.ts';
import type { Facts } from './facts.ts';
import {
  holdsOutput,
  isDatabase,
  isLeftover,
  isOutputFolder,
  isPrecious,
  isRegenerableFile,
  isToolFolder,
  TOOL_MARKERS,
} from './file-kinds.ts';
import { storedObject } from './git-changes.ts';
import type { Knowledge } from './knowledge.ts';
import type { Loss } from './loss.ts';
import { below, childOf, isInside, nameOf, parentOf } from './paths.ts';
import type { Repository } from './repository.ts';
import type { Entry, EntryType } from './world.ts';

export interface Ownership {
  /** Nothing at or below this path matters, as in a temporary folder. */
  isDisposable(path: string): boolean;
  readonly knowledge: Knowledge;
  /**
   * When the conversation began. Where nothing better is known, files born since are the agent's.
   */
  readonly since: number;
  /** The project's root. Names of folders above it say nothing about what is regenerable. */
  readonly project: string;
}

type FileKind = 'edited' | 'untracked' | 'ignored' | 'unversioned';

const MAX_LISTED = 5000;
/** Deeper in a large output folder, only the journal looks. */
const MAX_OUTPUT_FOLDERS = 2000;

/** Whatever git would offer to add is work. Where there is no git, a name is all we have. */
const namesOutput = (folder: string, kind: FileKind): boolean =>
  kind !== 'untracked' && isOutputFolder(folder, kind === 'ignored');

const isRegenerable = (file: string, kind: FileKind): boolean =>
  isRegenerableFile(file, kind === 'ignored') || (kind === 'unversioned' && isLeftover(file));

/** Finds the work that git could not bring back. */
export class Unsaved {
  private readonly found = new Map<string, Loss[]>();
  private outputFoldersSearched = 0;

  constructor(
    private readonly facts: Facts,
    readonly ownership: Ownership,
  ) {}

  /**
   * What is lost with `node`, given the disk just after it is gone. Without that disk, no copy is
   * looked for.
   */
  lostWith(node: Node, disk: Disk, after?: Disk): Loss[] {
    return disk.carriers('', node).flatMap(([, carrier]) => {
      const origin = carrier.origin!;
      const goes = (path: string): boolean =>
        (!carrier.children || disk.at(below(path, origin), carrier)?.origin === path) &&
        !after?.keeps(path);
      // Git calls these files clean today, but a popped stash or an undone commit will have left
      // its work in them.
      const popped = [...(after?.git.values() ?? [])].flatMap((changes) =>
        changes.popped
          .filter(
            ({ origins, partial }) =>
              partial || origins.some((path) => isInside(path, origin) && goes(path)),
          )
          .map(({ loss }) => loss),
      );
      if (storedObject(origin))
        return [...(this.found.get(origin) ?? []).filter(() => goes(origin)), ...popped];
      return [...this.under(origin, carrier.type).filter((loss) => goes(loss.path)), ...popped];
    });
  }

  /** The unsaved work at or below a real path. */
  under(path: string, type = this.facts.stat(path)?.type): Loss[] {
    return remembered(this.found, path, () => {
      const losses: Loss[] = [];
      if (type === undefined || this.ownership.isDisposable(path)) return losses;
      const { project } = this.ownership;
      const own = type === 'directory' ? this.facts.repositoryAt(path) : undefined;
      const repository = this.facts.repositoryOf(parentOf(path)) ?? own;
      const top = repository?.root ?? (isInside(path, project) ? project : parentOf(path));
      const names = below(path, top).split('/');
      // Nobody keeps work in a dependency folder, and asking git about one is slow.
      if (names.includes('node_modules') || names.includes('__pycache__')) return losses;
      if (!repository) this.collect(path, type, 'unversioned', top, losses);
      else if (names[0] === '.git') this.collectGitFile(path, type, repository, losses);
      else if (own) this.collectRepository(own, losses);
      else this.collectChanges(path, repository, losses);
      return losses;
    });
  }

  /** Takes git's word for what is unsaved at an origin, which saves asking again. */
  note(origin: string, losses: Loss[]): void {
    this.found.set(origin, losses);
  }

  noteEdited(path: string, minor: boolean): void {
    const type = this.facts.stat(path)?.type;
    const loss =
      type && type !== 'directory' && !this.ownership.isDisposable(path)
        ? this.describe(path, type, 'edited')
        : undefined;
    if (loss) this.note(path, [{ ...loss, minor: loss.minor || minor }]);
  }

  private collectGitFile(
    path: string,
    type: EntryType,
    repository: Repository,
    losses: Loss[],
  ): void {
    if (this.ownership.knowledge.isAgentsRepository(repository.root)) return;
    if (!path.endsWith('.lock') && repository.holdsUnpushedWork())
      this.walk(path, type, 'unversioned', losses);
  }

  /** A whole repository goes, so its commits are safe only if a remote has them. */
  private collectRepository(repository: Repository, losses: Loss[]): void {
    const isAgents = this.ownership.knowledge.isAgentsRepository(repository.root);
    const holdsHistory = !isAgents && isInside(repository.commonDirectory, repository.root);
    if (holdsHistory && repository.holdsUnpushedWork())
      this.walkEntries(repository.root, 'unversioned', losses);
    else this.collectChanges(repository.root, repository, losses);
  }

  private collectChanges(path: string, repository: Repository, losses: Loss[]): void {
    const changes = repository.changesAt(path);
    if (!changes)
      return path === repository.root
        ? this.walkEntries(path, 'unversioned', losses)
        : this.collect(
            path,
            this.facts.stat(path)?.type ?? 'file',
            'unversioned',
            repository.root,
            losses,
          );
    const listed = new Set(changes.map((change) => change.path));
    for (const change of changes) {
      const start = isInside(path, change.path) ? path : change.path;
      const type = this.facts.stat(start)?.type;
      if (!type) continue;
      if (change.state === 'tracked') {
        if (type !== 'directory') losses.push(this.describe(start, type, 'edited'));
      } else
        this.collect(
          start,
          type,
          change.state,
          parentOf(change.path),
          losses,
          listed,
          repository.root,
        );
    }
    for (const submodule of repository.submodules()) {
      const inner = isInside(submodule, path) ? this.facts.repositoryAt(submodule) : undefined;
      if (inner && inner !== repository) this.collectChanges(submodule, inner, losses);
    }
  }

  /** Collects from a path that holds nothing tracked below `top`. */
  private collect(
    path: string,
    type: EntryType,
    kind: FileKind,
    top: string,
    losses: Loss[],
    listed?: Set<string>,
    root = top,
  ): void {
    const folders = below(path, top).split('/').slice(0, -1);
    if (folders.some(isToolFolder)) return;
    const [first = nameOf(path)] = folders;
    // `dist/*` in .gitignore lists the files one by one, so the tracked folders above count too.
    const tracked = kind === 'ignored' && top !== root ? below(top, root).split('/') : [];
    const isFolder = folders.length > 0 || type === 'directory';
    if (tracked.some(holdsOutput) || (isFolder && namesOutput(first, kind)))
      this.searchOutput(path, type, kind, losses);
    else this.walk(path, type, kind, losses, listed);
  }

  /** People leave databases, keys and whole repositories among output. */
  private searchOutput(path: string, type: EntryType, kind: FileKind, losses: Loss[]): void {
    if (this.ownership.isDisposable(path)) return;
    if (type === 'file' && isPrecious(nameOf(path))) losses.push(this.describe(path, type, kind));
    const entries = type === 'directory' ? this.entriesOfInterest(path, losses) : [];
    for (const entry of entries) {
      if (entry.type === 'directory' && this.outputFoldersSearched++ > MAX_OUTPUT_FOLDERS) continue;
      if (entry.type === 'directory' || isPrecious(entry.name))
        this.searchOutput(childOf(path, entry.name), entry.type, kind, losses);
    }
  }

  /** What a folder holds, unless it is a tool's. A repository is collected as such. */
  private entriesOfInterest(folder: string, losses: Loss[]): Entry[] {
    if (isToolFolder(nameOf(folder))) return [];
    const entries = this.facts.list(folder);
    const hasMarker = entries.some(({ name }) => name === '.git');
    const inner = hasMarker ? this.facts.repositoryAt(folder) : undefined;
    if (inner) this.collectRepository(inner, losses);
    return inner || entries.some(({ name }) => TOOL_MARKERS.includes(name)) ? [] : entries;
  }

  private walk(
    path: string,
    type: EntryType,
    kind: FileKind,
    losses: Loss[],
    listed?: Set<string>,
  ): void {
    if (this.ownership.isDisposable(path)) return;
    if (type === 'link' || (type === 'file' && !isRegenerable(nameOf(path), kind)))
      losses.push(this.describe(path, type, kind));
    if (type !== 'directory') return;
    const isOutput = kind !== 'untracked' && isOutputFolder(nameOf(path), false);
    if (isOutput && !path.includes('/.git/')) this.searchOutput(path, type, kind, losses);
    else if (this.entriesOfInterest(path, losses).length > 0)
      this.walkEntries(path, kind, losses, listed);
  }

  private walkEntries(path: string, kind: FileKind, losses: Loss[], listed?: Set<string>): void {
    for (const entry of this.facts.list(path)) {
      if (losses.length >= MAX_LISTED) return void losses.push({ kind, path, partial: true });
      const child = childOf(path, entry.name);
      if (!listed?.has(child)) this.walk(child, entry.type, kind, losses, listed);
    }
  }

  private describe(path: string, type: EntryType, kind: FileKind): Loss {
    const stat = this.facts.stat(path);
    const name = nameOf(path);
    const precious = type === 'file' && isPrecious(name);
    const { knowledge, since } = this.ownership;
    // Age cannot show that a person has edited a file, or typed keys into an .env that the agent
    // made.
    const isNew =
      kind !== 'edited' && (!precious || isDatabase(name)) && (stat?.bornAt ?? 0) > since;
    const scratch = knowledge.isAgentsFile(path) ?? isNew;
    return {
      kind,
      path,
      size: stat?.size,
      precious,
      link: type === 'link',
      minor: scratch || type === 'link' || (stat?.size === 0 && kind !== 'edited'),
    };
  }
}
