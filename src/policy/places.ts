import { PROJECT_CONFIG, userConfigPath, type Environment, type Folders } from '../folders.ts';
import type { Disk } from '../world/disk.ts';
import { below, childOf, isInside, parentOf } from '../world/paths.ts';
import type { Ownership } from '../world/unsaved.ts';
import type { Settings } from './config.ts';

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
  isAgents(path: string, bornAt: number): boolean;
  /** The last copies of the user's work that lie in temporary folders. */
  parked: string[];
}

/** Which paths belong to the project, which are disposable, and which are the guard's own. All are real paths. */
export class Places implements Ownership {
  readonly project: string;
  /** Work trees that the call itself adds. */
  readonly newWorktrees: string[] = [];
  readonly isAgents: Ownership['isAgents'];
  private readonly cache: {
    home?: string;
    scratch?: string[];
    companions?: string[];
    others?: string[];
    guard?: string[];
  } = {};

  constructor(private readonly sources: PlaceSources) {
    this.project = sources.project;
    this.isAgents = sources.isAgents;
  }

  real = (path: string): string => this.sources.disk.resolve(path).path;

  exists = (path: string): boolean => this.sources.disk.at(path) !== undefined;

  get home(): string {
    return (this.cache.home ??= this.real(this.sources.folders.home));
  }

  get guardPaths(): string[] {
    const { folders, programFiles } = this.sources;
    const projectFile = childOf(this.project, PROJECT_CONFIG);
    // A configuration file may be a link, and then both ends count.
    return (this.cache.guard ??= [
      projectFile,
      ...[
        projectFile,
        userConfigPath(folders),
        folders.config,
        folders.state,
        folders.data,
        ...programFiles,
      ].map(this.real),
    ]);
  }

  get protectedPaths(): string[] {
    return this.sources.settings.protected.map(this.real);
  }

  get stateFolder(): string {
    return this.real(this.sources.folders.state);
  }

  /** The project's other work trees, and folders that the host has added to it. */
  get companionFolders(): string[] {
    const { disk, addedFolders } = this.sources;
    const worktrees = (): string[] => disk.facts.repositoryOf(this.project)?.worktrees() ?? [];
    return (this.cache.companions ??= [
      ...worktrees()
        .map(this.real)
        .filter((root) => !isInside(this.project, root)),
      ...addedFolders().map(this.real),
    ]);
  }

  private get otherRoots(): string[] {
    const { writable } = this.sources.settings;
    return (this.cache.others ??= [...this.companionFolders, ...writable.map(this.real)]);
  }

  private get scratch(): string[] {
    const { env, settings } = this.sources;
    const named = [env.TMPDIR, env.XDG_CACHE_HOME].filter(
      (path): path is string => path?.startsWith('/') === true,
    );
    return (this.cache.scratch ??= [
      ...TEMPORARY,
      ...[...named, ...SCRATCH.map((path) => childOf(this.home, path)), ...settings.disposable].map(
        this.real,
      ),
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
    // Started in the home folder or above it, an agent still may not change the system or the user's dotfiles.
    const shielded =
      inProject &&
      isInside(home, project) &&
      (inHome === undefined ? SYSTEM.test(path) : /^(?:\.|Library(?:\/|$))/.test(inHome));
    const owned = deepest([
      ...(shielded ? [] : [project]),
      ...this.otherRoots,
      ...this.newWorktrees,
    ]);
    const scratch = deepest(this.scratch);
    if (scratch > Math.max(owned, deepest([home]))) return 'disposable';
    return owned >= 0 ? 'project' : 'outside';
  }

  isDisposable(path: string): boolean {
    return (
      this.zoneOf(path) === 'disposable' &&
      ![this.project, ...this.otherRoots, ...this.sources.parked].some((root) =>
        isInside(root, path),
      )
    );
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
