import { readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path/posix';
import type { Environment } from '../../folders.ts';
import { quietly } from '../../store/private-files.ts';
import { below, childOf } from '../../world/paths.ts';
import { isUtf8, nearestIn, onDisk, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import { EMPTY_TREE, Git, GitRefused } from '../store/git.ts';
import { identityOfFolder } from '../store/location.ts';
import type { RepositoryState, StagedFile } from '../store/state.ts';

const readText = (path: BytePath): string | undefined =>
  quietly(() => readFileSync(onDisk(path), 'latin1').trim());

const realPath = (path: BytePath): BytePath | undefined =>
  quietly(() => realpathSync.native(onDisk(path), 'latin1'));

function gitDirectoryOf(workTree: BytePath): BytePath | undefined {
  const marker = childOf(workTree, '.git');
  if (!quietly(() => statSync(onDisk(marker)).isFile())) return realPath(marker);
  const pointer = /^gitdir: (.+)/.exec(readText(marker) ?? '')?.[1];
  return pointer && realPath(resolve(workTree, pointer));
}

export const stagedIn = (
  repository: RepositoryState | undefined,
  pathFromRoot: BytePath,
): StagedFile | undefined =>
  repository && Object.hasOwn(repository.staged, pathFromRoot)
    ? repository.staged[pathFromRoot]
    : undefined;

/** The project's repositories during one look: how they stand, and how those that changed stood. */
export class Repositories {
  /** Each that was read again, with its state at the last look, if it had one. */
  readonly before = new Map<BytePath, RepositoryState | undefined>();

  constructor(
    private readonly project: Project,
    private readonly env: Environment,
  ) {}

  /** The work tree that a path lies in, or lay in at the last look. */
  workTreeOf(path: BytePath): BytePath | undefined {
    const { repositories } = this.project.state;
    return nearestIn({ has: (each) => repositories.has(each) || this.before.has(each) }, path);
  }

  now = (workTree: BytePath): RepositoryState | undefined =>
    this.project.state.repositories.get(workTree);

  earlier = (workTree: BytePath): RepositoryState | undefined =>
    this.before.has(workTree) ? this.before.get(workTree) : this.now(workTree);

  /** With `withVault`, objects that git has dropped can still be read. */
  gitAt(workTree: BytePath, withVault = false): Git | undefined {
    const gitDirectory = gitDirectoryOf(workTree);
    if (!gitDirectory || !isUtf8(workTree + gitDirectory)) return undefined;
    const format = this.now(workTree)?.format ?? 'sha1';
    const alternate = withVault ? this.project.vault.objectsFolder(format) : undefined;
    return new Git({ gitDirectory, workTree, alternate }, this.env);
  }

  /** The blob that the checked-out commit has at a path, or had at the last look. */
  async committed(path: BytePath, when: 'now' | 'earlier'): Promise<string | undefined> {
    const workTree = this.workTreeOf(path);
    if (workTree === undefined) return undefined;
    const repository = this[when](workTree);
    if (!repository?.head) return undefined;
    const files = await this.project.listings.of(repository.head, () =>
      this.listCommit(workTree, repository),
    );
    return files.get(below(path, workTree));
  }

  /** The blob that the index has at a path, or had at the last look. */
  async indexed(path: BytePath, when: 'now' | 'earlier'): Promise<string | undefined> {
    const workTree = this.workTreeOf(path);
    const staged = workTree && stagedIn(this[when](workTree), below(path, workTree));
    return staged ? staged.id : this.committed(path, when);
  }

  /** If git cannot tell, no file counts as committed. */
  private async listCommit(
    workTree: BytePath,
    { head = '', format }: RepositoryState,
  ): Promise<Map<BytePath, string>> {
    const live = this.now(workTree) && this.gitAt(workTree, true);
    const git = live ?? this.project.vault.git(format, this.env);
    const rows = await git.fields(['ls-tree', '-r', '-z', head]).catch(() => []);
    return new Map(rows.map(pathAndBlob));
  }

  /** Reads a repository again. One that git rejects is gone; one that it is slow about is stale. */
  async refresh(workTree: BytePath): Promise<void> {
    const { repositories } = this.project.state;
    const old = repositories.get(workTree);
    if (!this.before.has(workTree)) this.before.set(workTree, old);
    const git = this.gitAt(workTree);
    let state: RepositoryState | undefined;
    try {
      state = git && (await readRepository(git));
    } catch (error) {
      if (!(error instanceof GitRefused)) state = old && { ...old, stale: true };
    }
    if (state && old?.owner && old.identity === state.identity) state.owner = old.owner;
    for (const [path, file] of Object.entries(state?.staged ?? {})) {
      const earlier = stagedIn(old, path);
      if (earlier?.owner && earlier.id === file.id) file.owner = earlier.owner;
    }
    if (JSON.stringify(state) !== JSON.stringify(old)) repositories.set(workTree, state);
  }
}

function pathAndBlob(row: string): [BytePath, string] {
  const tab = row.indexOf('\t');
  return [row.slice(tab + 1), row.slice(row.lastIndexOf(' ', tab) + 1, tab)];
}

async function readRepository(git: Git): Promise<RepositoryState> {
  const { gitDirectory } = git.place;
  const commonDirectory = resolve(gitDirectory, readText(`${gitDirectory}/commondir`) ?? '.');
  const [[objectFormat, head], refLines] = await Promise.all([
    git.lines(['rev-parse', '--show-object-format', '--quiet', '--verify', 'HEAD'], [], 1),
    commonDirectory === gitDirectory
      ? git.lines(['for-each-ref', '--format=%(refname) %(objectname)'])
      : [],
  ]);
  const format = objectFormat === 'sha256' ? 'sha256' : 'sha1';
  const local = refLines.filter((line) => !line.startsWith('refs/remotes/'));
  const { 'refs/stash': stash, ...refs } = Object.fromEntries(
    local.map((line) => line.split(' ') as [string, string]),
  );
  const [stashLines, differences, unpushed] = await Promise.all([
    stash ? git.lines(['log', '--walk-reflogs', '--format=%H %gs', 'refs/stash', '--']) : [],
    git.differences('diff-index', ['--cached', head ?? EMPTY_TREE[format]]),
    git.lines(['rev-list', '--max-count=1', '--branches', '--not', '--remotes']),
  ]);
  return {
    gitDirectory,
    commonDirectory,
    identity: identityOfFolder(gitDirectory) ?? '',
    format,
    head,
    refs,
    unpushed: unpushed.length > 0,
    stashes: stashLines.map((line) => {
      const space = line.indexOf(' ');
      return { id: line.slice(0, space), label: line.slice(space + 1) };
    }),
    staged: Object.fromEntries(differences.map(({ path, mode, to }) => [path, { id: to, mode }])),
  };
}
