import { PROJECT_CONFIG, userConfigPath, type Environment, type Folders } from '../folders.ts';
import type { Disk } from '../world/disk.ts';
import { isCredentialStore, isToolFolder } from '../world/file-kinds.ts';
import type { Knowledge } from '../world/knowledge.ts';
import { PathSet, type PathEntry } from '../world/path-set.ts';
import { below, childOf, isInside, parentOf } from '../world/paths.ts';
import type { Ownership } from '../world/unsaved.ts';
import { configuredFolders, type Settings } from './config.ts';

const TEMPORARY = [
  '/tmp',
  '/var/tmp',
  '/private/tmp',
  '/private/var/tmp',
  '/private/var/folders',
  '/dev/shm',
  '/dev/fd',
];
/** Below the home folder: caches, and where hosts keep their plans and notes. */
const SCRATCH = [
  '.cache',
  'Library/Caches',
  'Library/Developer/Xcode/DerivedData',
  '.npm',
  '.bun/install/cache',
  '.gradle/caches',
  '.claude/plans',
  '.claude/todos',
  '.codex/memories',
  '.gemini/tmp',
  '.copilot/session-state',
  '.cursor/plans',
  '.local/share/opencode/plans',
];
const CLAUDE_MEMORY = /^\.claude\/(?:projects\/[^/]+\/memory|agent-memory)(?:\/|$)/;
/** Below the home folder: where many programs each keep a folder of their own. */
const SHARED_FOLDERS =
  /^(?:\.config|\.local(?:\/(?:share|state))?|Library(?:\/Application Support)?)$/;
const SYSTEM =
  /^\/(?:bin|boot|dev|etc|lib\w*|opt|proc|run|sbin|sys|usr|var|nix|snap|System|Library|Applications|private)(?:\/|$)/;

export const isSystemFolder = (path: string): boolean =>
  /^\/(?:(?:home|Users|root|srv|mnt|media|Volumes|tmp)?$|(?:home|Users)\/[^/]+$)/.test(path) ||
  (SYSTEM.test(path) && path.split('/').length <= 3 && !/^\/(?:opt|dev)\/./.test(path));

export const isTemporary = (path: string): boolean =>
  TEMPORARY.some((folder) => isInside(path, folder));

export interface PlaceSources {
  /** The disk before the call. */
  disk: Disk;
  folders: Folders;
  env: Environment;
  project: string;
  settings: Settings;
  addedFolders(): string[];
  /** The guard's own program files, where they must be kept from change. */
  programFiles: string[];
  knowledge: Knowledge;
  /** When the conversation began. */
  since?: number;
}

/**
 * Which paths belong to the project, which are disposable, and which are the guard's own. All are
 * real paths.
 */
export class Places implements Ownership {
  readonly project: string;
  /** Work trees that the call itself adds. */
  readonly newWorktrees: string[] = [];
  readonly knowledge: Knowledge;
  readonly since: number;
  private readonly cache: {
    home?: string;
    scratch?: string[];
    workTrees?: string[];
    companions?: string[];
    others?: string[];
    sets?: Record<'writable' | 'protected' | 'disposable', PathSet>;
    guard?: string[];
  } = {};

  constructor(private readonly sources: PlaceSources) {
    this.project = sources.project;
    this.knowledge = sources.knowledge;
    this.since = sources.since ?? Infinity;
  }

  real = (path: string): string => this.sources.disk.resolve(path).path;

  exists = (path: string): boolean => this.sources.disk.at(path) !== undefined;

  get home(): string {
    return (this.cache.home ??= this.real(this.sources.folders.home));
  }

  get guardPaths(): string[] {
    return (this.cache.guard ??= this.findGuardPaths());
  }

  private findGuardPaths(): string[] {
    const { disk, folders, programFiles } = this.sources;
    const projectFiles = configuredFolders(disk, this.project, folders.home).map((folder) =>
      childOf(folder, PROJECT_CONFIG),
    );
    const own = [userConfigPath(folders), folders.config, folders.state, folders.data];
    // A configuration file may be a link, and then both ends count.
    return [...projectFiles, ...[...projectFiles, ...own, ...programFiles].map(this.real)];
  }

  /** The paths that the configuration lists. */
  get configured(): NonNullable<typeof this.cache.sets> {
    const { settings } = this.sources;
    const setOf = (entries: PathEntry[]): PathSet =>
      new PathSet(entries.map((entry) => ({ ...entry, base: this.real(entry.base) })));
    return (this.cache.sets ??= {
      writable: setOf(settings.writable),
      protected: setOf(settings.protected),
      disposable: setOf(settings.disposable),
    });
  }

  /** Whether a protected path lies somewhere below a folder. */
  holdsProtected(folder: string): boolean {
    const { plain, patterns } = this.configured.protected;
    if (plain.some((path) => isInside(path, folder))) return true;
    const { facts } = this.sources.disk;
    const holdsMatch = (path: string, matches: (path: string) => boolean): boolean =>
      facts.list(path).some(({ name, type }) => {
        const child = childOf(path, name);
        return (
          matches(child) ||
          (type === 'directory' && !isToolFolder(name) && holdsMatch(child, matches))
        );
      });
    return patterns.some(({ base, matches }) => {
      const start = isInside(base, folder) ? base : folder;
      return isInside(start, base) && holdsMatch(start, matches);
    });
  }

  get stateFolder(): string {
    return this.real(this.sources.folders.state);
  }

  /**
   * All work trees of the project's repository, the main one first, unless that is the home folder.
   */
  get workTrees(): string[] {
    const repository = this.sources.disk.facts.repositoryOf(this.project);
    const roots = (): string[] => (repository ? [...repository.worktrees(), repository.root] : []);
    return (this.cache.workTrees ??= roots()
      .map(this.real)
      .filter((root) => !this.isTooWideToKeep(root)));
  }

  /** Those, and folders that the host has added to the project. */
  get companionFolders(): string[] {
    return (this.cache.companions ??= [
      ...this.workTrees,
      ...this.sources.addedFolders().map(this.real),
    ]);
  }

  private get otherRoots(): string[] {
    return (this.cache.others ??= [...this.companionFolders, ...this.configured.writable.plain]);
  }

  private get scratch(): string[] {
    const { env } = this.sources;
    const named = [env.TMPDIR, env.XDG_CACHE_HOME].filter(
      (path): path is string => path?.startsWith('/') === true,
    );
    return (this.cache.scratch ??= [
      ...TEMPORARY,
      ...[...named, ...SCRATCH.map((path) => childOf(this.home, path))].map(this.real),
    ]);
  }

  /** The deepest folder that holds a path decides, so a project inside /tmp is still a project. */
  zoneOf(path: string): 'project' | 'disposable' | 'outside' {
    const deepest = (roots: string[]): number =>
      roots.reduce((most, root) => (isInside(path, root) ? Math.max(most, root.length) : most), -1);
    const { home, project } = this;
    const inProject = isInside(path, project);
    if (
      inProject &&
      !isInside(home, project) &&
      this.sources.settings.disposable.length === 0 &&
      !this.sources.env.TMPDIR?.startsWith(project)
    )
      return 'project';
    const inHome = isInside(path, home) ? below(path, home) : undefined;
    if (inHome !== undefined && CLAUDE_MEMORY.test(inHome)) return 'disposable';
    // Started in the home folder or above it, an agent still may not change the system or the
    // user's dotfiles.
    const shielded =
      inProject &&
      isInside(home, project) &&
      (inHome === undefined ? SYSTEM.test(path) : /^(?:\.|Library(?:\/|$))/.test(inHome));
    const owned = deepest([
      ...(shielded ? [] : [project]),
      ...this.otherRoots,
      ...this.newWorktrees,
      ...this.knowledge.clones.filter((clone) => this.mayOwn(clone)),
      ...this.configured.writable.holdersOf(path),
    ]);
    const scratch = deepest([...this.scratch, ...this.configured.disposable.holdersOf(path)]);
    if (scratch > Math.max(owned, deepest([home]))) return 'disposable';
    return owned >= 0 ? 'project' : 'outside';
  }

  isDisposable(path: string): boolean {
    return (
      this.zoneOf(path) === 'disposable' &&
      ![this.project, ...this.otherRoots, ...this.knowledge.parked].some((root) =>
        isInside(root, path),
      )
    );
  }

  /**
   * Whether a clone there is the agent's to work in. Among settings, it would be a way to change
   * them.
   */
  private mayOwn(clone: string): boolean {
    const isHidden =
      isInside(clone, this.home) && /^(?:\.|Library\/)/.test(below(clone, this.home));
    return (
      !isHidden &&
      !this.isOffLimits(clone, true) &&
      !this.scratch.some((folder) => isInside(clone, folder) && !isInside(this.home, folder))
    );
  }

  /**
   * A system folder, another user's home or a credential store. With `whole`, also a folder that
   * holds such a store.
   */
  isOffLimits(path: string, whole: boolean): boolean {
    if (isInside(path, this.home)) return isCredentialStore(below(path, this.home), whole);
    const isAnothers = /^\/(?:home|Users|root)\//.test(path);
    return isAnothers || SYSTEM.test(path) || isSystemFolder(path) || parentOf(path) === '/';
  }

  /**
   * What a yes to a change outside the project covers: its checkout, else its folder, else only
   * itself.
   */
  extentOfYes(path: string): string {
    const checkout = this.sources.disk.facts.repositoryOf(path)?.root;
    if (checkout !== undefined && !this.isTooWideToKeep(checkout)) return checkout;
    const folder = parentOf(path);
    const isShared = isInside(folder, this.home) && SHARED_FOLDERS.test(below(folder, this.home));
    return isShared || this.isTooWideToKeep(folder) ? path : folder;
  }

  /** The home folder and the system's are never copied whole, even if an agent starts there. */
  isTooWideToKeep(folder: string): boolean {
    const isTopLevel = parentOf(folder) === '/' && isSystemFolder(folder);
    return isInside(this.home, folder) || isTopLevel || TEMPORARY.includes(folder);
  }

  /** The part of a path below one of the project's `.git` folders. */
  inGitFolder(path: string): string | undefined {
    const at = `${path}/`.indexOf('/.git/');
    const root = path.slice(0, at);
    return at >= 0 && (isInside(this.project, root) || this.otherRoots.includes(root))
      ? path.slice(at + '/.git/'.length)
      : undefined;
  }
}
