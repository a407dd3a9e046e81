import { isKnown } from '../../holes.ts';
import type { Call, Outcome } from '../../shell/call.ts';
import { withEntry } from '../../shell/state.ts';
import type { Node } from '../../world/disk.ts';
import { NO_GIT_CHANGES, type GitChanges } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, childOf, isInside, parentOf } from '../../world/paths.ts';
import { Repository } from '../../world/repository.ts';
import { parseOptions, type Options } from '../options.ts';

/** What a command would do in the repository is unknown. The message says why. */
export class NoAnswer extends Error {}

export type Subcommand = (git: Git, args: string[]) => Outcome;

export function subcommand(
  description: string,
  run: (git: Git, options: Options) => Outcome,
): Subcommand {
  return (git, args) => run(git, parseOptions(args, description));
}

/**
 * A subcommand that later steps count on to keep work. An option that we do not know may make it
 * keep less, or nothing.
 */
export function saver(
  description: string,
  run: (git: Git, options: Options) => Outcome,
): Subcommand {
  return subcommand(`${description} q|quiet v|verbose`, (git, options) =>
    options.allKnown ? run(git, options) : git.call.files.perhaps(() => run(git, options)),
  );
}

/**
 * Where git runs: in a real repository, one that this command made, none at all, or somewhere we
 * cannot see.
 */
type Whereabouts = { repository: Repository } | { fresh: string } | 'none' | 'unknown';

/** One run of git, after its global options. */
export class Git {
  private found?: Whereabouts;
  /** The subcommand's name, for messages. */
  name = '';

  constructor(
    readonly call: Call,
    readonly cwd: string,
    private readonly overrides: {
      gitDirectory?: string;
      workTree?: string;
      config: [string, string][];
    },
  ) {}

  private get whereabouts(): Whereabouts {
    return (this.found ??= this.findRepository());
  }

  get repository(): Repository | undefined {
    return typeof this.whereabouts === 'object' && 'repository' in this.whereabouts
      ? this.whereabouts.repository
      : undefined;
  }

  get root(): string | undefined {
    return typeof this.whereabouts === 'object' && 'fresh' in this.whereabouts
      ? this.whereabouts.fresh
      : this.repository?.root;
  }

  get isHidden(): boolean {
    return this.whereabouts === 'unknown';
  }

  /**
   * Another git process is at work, or has crashed, and nothing can be saved until its lock is
   * gone.
   */
  get isLocked(): boolean {
    return this.call.files.node(`${this.repository!.gitDirectory}/index.lock`) !== undefined;
  }

  /** It is another checkout than the project's, so the policy must hear of any change to it. */
  get isForeign(): boolean {
    const { ownership } = this.call.analysis.around.unsaved;
    const root = this.repository?.root;
    return (
      root !== undefined &&
      !isInside(root, ownership.project) &&
      !isInside(ownership.project, root) &&
      !ownership.isDisposable(root)
    );
  }

  get changes(): GitChanges {
    return this.call.state.disk.git.get(this.root ?? '') ?? NO_GIT_CHANGES;
  }

  update(changes: Partial<GitChanges>): void {
    const { disk } = this.call.state;
    disk.git = withEntry(disk.git, this.root ?? '', { ...this.changes, ...changes });
  }

  /**
   * Whether to work out a step that destroys nothing by itself, unless it `matters`. The first pass
   * only notes that there was one.
   */
  follows(matters = false): boolean {
    const { analysis } = this.call;
    if (!analysis.followsGit)
      analysis.skippedGit =
        (matters || this.isForeign) && this.repository
          ? 'matters'
          : (analysis.skippedGit ?? 'may-matter');
    return analysis.followsGit && this.repository !== undefined;
  }

  settings(key: string): string[] {
    const all = [
      ...(this.repository?.config() ?? []),
      ...this.changes.config,
      ...this.overrides.config,
    ];
    return all
      .filter(([name]) => name.toLowerCase() === key.toLowerCase())
      .map(([, value]) => value);
  }

  absolute(path: string): string {
    return /^[/\uFDD0-\uFDD2]/.test(path) ? path : childOf(this.cwd, path);
  }

  /** Reports that git takes a file away, though it can bring it back. */
  touches(path: string): void {
    const place = this.call.files.locate(path, false);
    if (place.node)
      this.call.emit({
        kind: 'edit',
        path: place.path,
        recursive: place.node.type === 'directory',
      });
  }

  /** The work in some nodes that nothing holds by now. */
  lossesOf(nodes: Node[]): Loss[] {
    const disk = this.call.state.disk.fork();
    return [
      ...new Set(
        nodes.flatMap((node) => this.call.analysis.around.unsaved.lostWith(node, disk, disk)),
      ),
    ];
  }

  /**
   * Reports staged versions that go while their files stay. That is worth a copy, not a question.
   */
  supersedes(staged: Loss[]): void {
    if (staged.length > 0)
      this.call.emit({
        kind: 'edit',
        path: this.root,
        losses: () => staged.map((loss) => ({ ...loss, minor: true })),
      });
  }

  /** Reports a discard by a step that usually loses nothing, if this time it does. */
  loses(detail: string, losses: Loss[]): void {
    if (losses.length > 0) this.discard(detail, () => losses);
  }

  /** Reports a discard. `find` is called only in a real repository, and does the discarding. */
  discard(
    detail: string,
    find: () => Loss[],
    how: { guessed?: boolean; swept?: boolean } = {},
  ): void {
    const { call } = this;
    if (this.isHidden)
      return call.emit({
        kind: 'discard-git-work',
        detail,
        path: this.cwd,
        certainty: call.state.machine ? undefined : 'unknown',
      });
    const unfollowed = this.changes.popped.filter(({ partial }) => partial).map(({ loss }) => loss);
    const losses = this.repository ? [...new Set([...find(), ...unfollowed])] : [];
    return call.emit({
      kind: 'discard-git-work',
      detail,
      path: this.root ?? this.cwd,
      certainty: how.guessed ? 'guessed' : undefined,
      swept: how.swept,
      losses: () => losses,
    });
  }

  private findRepository(): Whereabouts {
    const { files, state, analysis } = this.call;
    const { facts } = analysis.around;
    const [gitDirectory, workTree] = [this.overrides.gitDirectory, this.overrides.workTree].map(
      (path) => path && files.locate(this.absolute(path)).path,
    );
    if (state.machine || !isKnown([this.cwd, gitDirectory, workTree].join(''))) return 'unknown';
    if (gitDirectory)
      return { repository: new Repository(facts, workTree ?? this.cwd, gitDirectory) };
    if (!files.isFolder(this.cwd) && !analysis.disturbed) return 'none';
    for (const folder of ancestry(this.cwd)) {
      const marker = state.disk.at(childOf(folder, '.git'));
      if (!marker) continue;
      if (marker.origin === undefined) return { fresh: folder };
      // A copy of a repository loses nothing while the original stands. One that was moved we
      // cannot ask.
      if (parentOf(marker.origin) !== folder)
        return state.disk.at(marker.origin)?.origin === marker.origin
          ? { fresh: folder }
          : 'unknown';
      const repository = facts.repositoryAt(folder);
      if (repository)
        return {
          repository: workTree
            ? new Repository(facts, workTree, repository.gitDirectory)
            : repository,
        };
    }
    return 'none';
  }
}
