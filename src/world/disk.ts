import { HOLE } from '../holes.ts';
import { LIMITS } from '../limits.ts';
import type { Facts } from './facts.ts';
import { mergeGitChanges, type GitChanges } from './git-changes.ts';
import { ancestry, childOf, isTooLong, nameOf, parentOf } from './paths.ts';
import { Stream } from './stream.ts';
import type { EntryType } from './world.ts';

/** A file, folder or link as it would be at some point in the command. */
export interface Node {
  type: EntryType;
  /**
   * The real path whose work it holds. A move or a copy keeps it, so work can be followed wherever
   * it goes.
   */
  origin?: string;
  /** Text that the command wrote. */
  content?: Stream;
  target?: string;
  /** A second name for this path's file. In a folder, each file is one for its counterpart. */
  hardLinkTo?: string;
  /** Entries that the command added, replaced or (null) removed. */
  children?: Map<string, Node | null>;
  /** For an archive made by the command, the name of each of its children. */
  members?: string[];
  /** A folder that a program filled with entries we do not know. */
  opaque?: boolean;
  /** It is here only on some paths through the command. */
  doubtful?: boolean;
  /** What is here on other paths through the command. */
  alternatives?: Node[];
  owner?: object;
}

export interface Place {
  /** The real path, with links resolved. */
  path: string;
  node?: Node;
  /** A folder on the way is missing, so the system would refuse the path. */
  unreachable?: boolean;
  /** A folder or link on the way is there only on some paths through the command. */
  doubtful?: boolean;
  loops?: boolean;
}

const MAX_ALTERNATIVES = 16;

/**
 * Whether the node at `path` surely holds its origin's work. An edited copy no longer does, and a
 * hard link is no copy.
 */
export const vouchesFor = (node: Node, path: string): boolean =>
  !node.doubtful && !node.hardLinkTo && (path === node.origin || !node.content);

/** A folder's entry, with what it takes over from the folder. */
function within({ doubtful, hardLinkTo }: Node, name: string, node: Node): Node {
  if (!doubtful && hardLinkTo === undefined) return node;
  return {
    ...node,
    doubtful: doubtful || node.doubtful,
    hardLinkTo: node.hardLinkTo ?? (hardLinkTo && node.origin && childOf(hardLinkTo, name)),
  };
}

/**
 * The disk with the command's earlier changes laid over it. Forks share whatever neither has
 * changed.
 */
export class Disk {
  private owner: object = {};
  /** What git commands have changed, by work tree. */
  git: ReadonlyMap<string, GitChanges> = new Map();

  constructor(
    readonly facts: Facts,
    private root: Node = { type: 'directory', origin: '/' },
    /** For each origin, every path it was ever moved or copied to, on any fork. */
    readonly placements = new Map<string, Set<string>>(),
    /** Every path from which a folder was moved, on any fork. */
    readonly movedFolders = new Set<string>(),
  ) {}

  /**
   * Makes sure that nodes handed out so far never change, as when a folder is copied into itself.
   */
  freeze(): void {
    this.owner = {};
  }

  fork(): Disk {
    this.freeze();
    const copy = new Disk(this.facts, this.root, this.placements, this.movedFolders);
    copy.git = this.git;
    return copy;
  }

  equals(other: Disk): boolean {
    return this.root === other.root && this.git === other.git;
  }

  child(folder: Node, name: string): Node | undefined {
    const changed = folder.children?.get(name);
    if (changed !== undefined) return changed ? within(folder, name, changed) : undefined;
    if (folder.origin === undefined || folder.type !== 'directory') return undefined;
    const origin = childOf(folder.origin, name);
    const type = this.facts.stat(origin)?.type;
    return type && within(folder, name, { type, origin });
  }

  entries(folder: Node): [name: string, node: Node][] {
    const { origin, children } = folder;
    const found: [string, Node][] = [];
    if (origin !== undefined && folder.type === 'directory') {
      for (const { name, type } of this.facts.list(origin))
        if (!children?.has(name))
          found.push([name, within(folder, name, { type, origin: childOf(origin, name) })]);
    }
    for (const [name, node] of children ?? [])
      if (node) found.push([name, within(folder, name, node)]);
    this.facts.budget.spend('text', found.length * 8);
    return found.toSorted(([a], [b]) => (a < b ? -1 : 1));
  }

  /** The node at a path that holds no links or dots. */
  at(path: string, from: Node = this.root): Node | undefined {
    let node: Node | undefined = from;
    for (const name of path.split('/')) if (name && node) node = this.child(node, name);
    return node;
  }

  /**
   * Resolves a path as the kernel does: `..` goes up from where a link led, and a final slash
   * follows a link.
   */
  resolve(absolute: string, followLast = true): Place {
    if (isTooLong(absolute)) return { path: absolute, unreachable: true };
    const pending = absolute.split('/').toReversed();
    const trail: Place[] = [{ path: '/', node: this.root }];
    let unreachable = false;
    let doubtful = false;
    let links = 0;
    this.facts.budget.spend('text', absolute.length);
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      const here = trail.at(-1)!;
      this.facts.budget.spend('text', here.path.length >> 2);
      if (here.node?.type !== 'directory' && (name !== '' || here.node)) unreachable = true;
      doubtful ||= here.node?.doubtful === true;
      if (name === '..' && trail.length > 1) trail.pop();
      if (name === '' || name === '.' || name === '..') continue;
      let node = here.node && this.child(here.node, name);
      const spelled =
        node?.origin !== undefined && !here.node!.children?.has(name)
          ? this.facts.stat(node.origin)?.name
          : undefined;
      if (spelled && spelled !== name) node = this.child(here.node!, (name = spelled));
      if (node?.type === 'link' && (followLast || pending.length > 0)) {
        if (++links > LIMITS.links.max)
          return {
            path: childOf(here.path, name),
            unreachable: true,
            doubtful: doubtful || node.doubtful,
            loops: true,
          };
        doubtful ||= node.doubtful === true;
        const target = this.targetOf(node);
        if (target.startsWith('/')) trail.length = 1;
        pending.push(...target.split('/').toReversed());
      } else trail.push({ path: childOf(here.path, name), node });
    }
    return { ...trail.at(-1)!, unreachable, doubtful };
  }

  targetOf(link: Node): string {
    return link.target ?? this.facts.world.readLink(link.origin!);
  }

  contentOf(node: Node): Stream {
    const { content, origin, alternatives } = node;
    if (alternatives) return new Stream(HOLE.unknown, content);
    if (content) return content;
    return new Stream(
      () => (origin === undefined ? undefined : this.facts.read(origin)) ?? HOLE.unknown,
    );
  }

  /** Sets or removes the node at a real path, making any missing folders above it. */
  put(path: string, node: Node | null): void {
    if (path === '/') return;
    let folder = (this.root = this.owned(this.root));
    for (const name of parentOf(path).split('/')) {
      if (!name) continue;
      const existing = this.child(folder, name);
      const next = this.owned(
        existing?.type === 'directory' ? existing : { type: 'directory', doubtful: node?.doubtful },
      );
      folder.children!.set(name, next);
      folder = next;
    }
    folder.children!.set(nameOf(path), node);
  }

  /** Puts a node that came from elsewhere, and notes where its work now lies. */
  place(path: string, node: Node): void {
    if (node.children) this.freeze();
    this.put(path, node);
    for (const [at, { origin }] of this.carriers(path, node))
      this.placements.set(origin!, (this.placements.get(origin!) ?? new Set<string>()).add(at));
  }

  /** The nodes in a tree at which a real file or folder is attached. */
  carriers(
    path: string,
    node: Node,
    inherited?: string,
    found: [string, Node][] = [],
  ): [path: string, node: Node][] {
    this.facts.budget.spend('text', 8);
    if (node.origin !== undefined && node.origin !== inherited) found.push([path, node]);
    for (const other of node.alternatives ?? []) this.carriers(path, other, undefined, found);
    for (const [name, child] of node.children ?? [])
      if (child)
        this.carriers(childOf(path, name), child, node.origin && childOf(node.origin, name), found);
    return found;
  }

  /** Paths below a folder that the command has written, moved or removed. */
  touched(path: string, node = this.at(path)): string[] {
    return [...(node?.children ?? [])].flatMap(([name, child]) => {
      const at = childOf(path, name);
      if (child?.type !== 'directory') return [at];
      if (child.origin === at) return this.touched(at, child);
      const files = this.filesIn(at, child);
      return files.length > 0 ? files : [at];
    });
  }

  filesIn(path: string, node: Node): string[] {
    return node.type === 'directory'
      ? this.entries(node).flatMap(([name, child]) =>
          name === '.git' ? [] : this.filesIn(childOf(path, name), child),
        )
      : [path];
  }

  /** Whether the work first found at `origin` is certainly still somewhere. */
  keeps(origin: string): boolean {
    const holds = (path: string): boolean => {
      const node = this.at(path);
      return node?.origin === origin && vouchesFor(node, path);
    };
    for (const changes of this.git.values())
      for (const kept of changes.kept.values())
        if (kept.get(origin)?.doubtful === false) return true;
    return (
      holds(origin) ||
      ancestry(origin).some((folder) =>
        [...(this.placements.get(folder) ?? [])].some((path) =>
          holds(path + origin.slice(folder.length)),
        ),
      )
    );
  }

  /** A disk that holds whatever either might hold. */
  merge(other: Disk): Disk {
    this.freeze();
    other.freeze();
    const merged = new Disk(
      this.facts,
      this.mergeNodes(this.root, other.root)!,
      this.placements,
      this.movedFolders,
    );
    merged.git =
      this.git === other.git
        ? this.git
        : new Map(
            [...this.git.keys(), ...other.git.keys()].map((root) => [
              root,
              mergeGitChanges(this.git.get(root), other.git.get(root)),
            ]),
          );
    return merged;
  }

  private mergeNodes(a: Node | undefined, b: Node | undefined): Node | undefined {
    if (a === b) return a;
    if (!a || !b) return { ...(a ?? b)!, doubtful: true };
    const doubtful = a.doubtful || b.doubtful;
    if (a.type !== b.type || a.origin !== b.origin || a.target !== b.target) {
      // A link or a folder leads elsewhere, so it is the one that paths must resolve through.
      const [main, rest] = b.type === 'file' ? [a, b] : [b, a];
      const all = [
        ...(main.alternatives ?? []),
        { ...rest, alternatives: undefined },
        ...(rest.alternatives ?? []),
      ];
      const distinct = all.filter(
        (node, at) =>
          (node.origin !== undefined || node.children) &&
          (node.children || all.findIndex((twin) => twin.origin === node.origin) === at),
      );
      this.facts.budget.spend('steps', distinct.length > MAX_ALTERNATIVES ? distinct.length : 0);
      return { ...main, doubtful: true, alternatives: distinct };
    }
    const alternatives =
      a.alternatives === b.alternatives
        ? a.alternatives
        : [...new Set([...(a.alternatives ?? []), ...(b.alternatives ?? [])])];
    if (a.type !== 'directory')
      return {
        ...a,
        doubtful,
        alternatives,
        content: a.content === b.content ? a.content : this.contentOf(a).or(this.contentOf(b)),
      };
    const names = new Set([...(a.children?.keys() ?? []), ...(b.children?.keys() ?? [])]);
    this.facts.budget.spend('text', names.size * 16);
    const children = new Map(
      [...names].map((name) => [
        name,
        this.mergeNodes(this.child(a, name), this.child(b, name)) ?? null,
      ]),
    );
    return {
      ...a,
      doubtful,
      alternatives,
      opaque: a.opaque || b.opaque,
      children,
      owner: undefined,
    };
  }

  private owned(folder: Node): Node {
    if (folder.owner === this.owner) return folder;
    this.facts.budget.spend('text', (folder.children?.size ?? 0) * 4);
    return { ...folder, children: new Map(folder.children), owner: this.owner };
  }
}
