import { normalize, resolve } from 'node:path/posix';
import { LIMITS } from '../limits.ts';
import type { Facts } from './facts.ts';
import { remembered } from '../remembered.ts';
import { isOutputFolder, isToolFolder } from './file-kinds.ts';
import { withoutTouchedLargeFiles } from './large-files.ts';
import { ancestry, below, childOf, isInside, parentOf } from './paths.ts';
import type { GitQuery } from './world.ts';

/** A path that differs from the last commit. An untracked or ignored one may be a whole folder. */
export interface Change {
  path: string;
  state: 'tracked' | 'untracked' | 'ignored';
  /** The index differs from the last commit. */
  staged?: boolean;
  /** The file differs from the index. */
  unstaged?: boolean;
  /** It is in the index but in no commit. */
  added?: boolean;
  conflicted?: boolean;
  /** The ids of the last commit's version and the index's. */
  inHead?: string;
  inIndex?: string;
  /** The index's version, when neither the commit nor the file has it. */
  stagedOnly?: { object: string; mode: string };
}

/**
 * Asking about one folder is quick in a large repository; past a few, one question about all is
 * quicker.
 */
const NARROW_QUERIES = 3;
const MAX_HIDDEN_FILES = 200;

const records = (output: string | undefined, separator = '\0'): string[] =>
  (output ?? '').split(separator).filter(Boolean);

/** Read-only questions about one git repository, each asked at most once. */
export class Repository {
  private readonly answers = new Map<string, string | undefined>();
  private readonly scopes = new Map<string, Map<string, Change> | undefined>();
  private readonly hidden = new Map<string, Change[]>();
  private readonly narrow = new Map<string, Set<string>>();
  private readonly lists = new Map<string, string[]>();
  private settings?: [string, string][];
  readonly gitDirectory: string;

  constructor(
    private readonly facts: Facts,
    readonly root: string,
    gitDirectory: string,
  ) {
    this.gitDirectory = normalize(gitDirectory);
  }

  ask(args: string[], input?: string, config: GitQuery['config'] = []): string | undefined {
    if (args.some((word) => word.includes('\0'))) return undefined;
    const key = `${args.join('\0')}\0${input}`;
    if (!this.answers.has(key)) {
      const { budget, world } = this.facts;
      budget.spend('git');
      const timeout = Math.min(LIMITS.gitTime.max, budget.millisecondsLeft());
      this.answers.set(
        key,
        world.git({
          gitDirectory: this.gitDirectory,
          workTree: this.root,
          args,
          input,
          config,
          timeout,
        }),
      );
    }
    return this.answers.get(key);
  }

  lines(args: string[], input?: string): string[] {
    return records(this.ask(args, input), '\n');
  }

  paths(args: string[]): string[] {
    return remembered(this.lists, args.join('\0'), () =>
      records(this.ask(args)).map((path) => childOf(this.root, path)),
    );
  }

  /**
   * The files that `git ls-files` lists at or below some paths from the root. It may list others
   * too.
   */
  files(options: string[], scopes: string[]): string[] {
    const whole = scopes.includes('') || this.widened(options.join(), scopes.join('\0')) === '';
    return this.paths([
      'ls-files',
      '-z',
      ...options,
      ...(whole ? [] : ['--', ...scopes.map((scope) => `:(literal)${scope}`)]),
    ]);
  }

  /**
   * The scope to ask about, which becomes the whole repository once a loop has asked about several.
   */
  private widened(question: string, scope: string): string {
    const asked = remembered(this.narrow, question, () => new Set<string>());
    if (asked.size < NARROW_QUERIES) asked.add(scope);
    return asked.has(scope) && !asked.has('') ? scope : '';
  }

  config(): [key: string, value: string][] {
    return (this.settings ??= records(this.ask(['config', '--list', '-z'])).map((entry) => {
      const end = entry.indexOf('\n');
      return end < 0 ? [entry, 'true'] : [entry.slice(0, end), entry.slice(end + 1)];
    }));
  }

  /** The folder that holds refs and objects, which linked worktrees share. */
  get commonDirectory(): string {
    return resolve(
      this.gitDirectory,
      this.facts.read(childOf(this.gitDirectory, 'commondir'))?.trim() ?? '.',
    );
  }

  /** The roots of all work trees of this repository. */
  worktrees(): string[] {
    const common = this.commonDirectory;
    const linked = this.facts.list(`${common}/worktrees`).flatMap(({ name }) => {
      const marker = this.facts.read(`${common}/worktrees/${name}/gitdir`)?.trim();
      return marker ? [parentOf(resolve(`${common}/worktrees/${name}`, marker))] : [];
    });
    return common.endsWith('/.git') ? [parentOf(common), ...linked] : linked;
  }

  submodules(): string[] {
    const declared = this.facts.read(childOf(this.root, '.gitmodules')) ?? '';
    return [...declared.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)/gm)].map((match) =>
      childOf(this.root, match[1]!.trim()),
    );
  }

  /** The changes at, below or around `path`; nothing if git cannot tell. */
  changesAt(path: string, withHidden = true): Change[] | undefined {
    const wanted = this.scopeFor(path);
    const scope =
      [...this.scopes.keys()].find((asked) => asked === '' || isInside(wanted, asked)) ??
      this.widened('changes', wanted);
    const changes = remembered(this.scopes, scope, () => {
      const listed = this.status(['--untracked-files=normal', '--ignored=matching'], scope);
      return listed && new Map(listed.map((change) => [change.path, change]));
    });
    if (!changes) return undefined;
    // An ignored path inside an untracked folder is listed by itself, so the nearest entry is the
    // true one.
    const around = ancestry(path)
      .map((folder) => changes.get(folder))
      .find(Boolean);
    const inside = this.facts.stat(path)?.type === 'directory' ? [...changes.values()] : [];
    this.facts.budget.spend('text', inside.length);
    const hidden = withHidden && !around ? this.hiddenEdits(scope) : [];
    return [
      ...(around ? [around] : []),
      ...[...inside, ...hidden].filter(
        (change) => change !== around && isInside(change.path, path),
      ),
    ];
  }

  /**
   * A file's folder serves its neighbours too. An output folder is asked about whole, since it
   * matters whether all of it is untracked.
   */
  private scopeFor(path: string): string {
    const names = below(path, this.root).split('/');
    const output = names.findIndex((name) => isToolFolder(name) || isOutputFolder(name, true));
    return names
      .slice(
        0,
        output >= 0
          ? output + 1
          : names.length > 1 && this.facts.stat(path)?.type !== 'directory'
            ? -1
            : undefined,
      )
      .join('/');
  }

  /** Changes to tracked files only, which spares git the search for new ones. */
  trackedChanges(scope = ''): Change[] | undefined {
    return this.status(['--untracked-files=no'], this.widened('status', scope));
  }

  private status(options: string[], scope: string): Change[] | undefined {
    // Comparing a file with the index would run its clean filter, which is any program the config
    // names.
    const filters = this.config().flatMap(([key]): GitQuery['config'] =>
      key.startsWith('filter.') ? [[key, key.endsWith('.required') ? 'false' : '']] : [],
    );
    const args = [
      'status',
      '--porcelain=v2',
      '-z',
      '--no-renames',
      '--ignore-submodules=all',
      ...options,
      ...literalScope(scope),
    ];
    const output = this.ask(args, undefined, filters);
    if (output === undefined) return undefined;
    const listed = records(output).filter((record) => record[0] !== '#');
    const changes = listed.map((record) => parseChange(this.root, record));
    return withoutTouchedLargeFiles(changes, this, this.facts);
  }

  /**
   * Edits that `git status` does not show, because the file is marked assume-unchanged or
   * skip-worktree.
   */
  hiddenEdits(scope = ''): Change[] {
    const wide = this.widened('hidden', scope);
    return remembered(this.hidden, wide, () => this.findHiddenEdits(wide));
  }

  private findHiddenEdits(scope: string): Change[] {
    const marked =
      `\0${this.ask(['ls-files', '-v', '-z', ...literalScope(scope)]) ?? ''}`.match(
        /\0[a-zS] [^\0]+/g,
      ) ?? [];
    // A sparse checkout marks thousands of files that are not there, which their folder shows more
    // cheaply.
    const isThere = (path: string): boolean =>
      this.facts.stat(parentOf(path)) !== undefined && this.facts.stat(path)?.type === 'file';
    const present = marked
      .map((record) => record.slice(3))
      .filter((path) => isThere(childOf(this.root, path)))
      .slice(0, MAX_HIDDEN_FILES);
    if (present.length === 0) return [];
    const actual = this.lines(['hash-object', '--no-filters', '--', ...present]);
    const indexed = this.lines(['rev-parse', ...present.map((path) => `:0:${path}`)]);
    return present
      .map((path, at): Change => ({
        path: childOf(this.root, path),
        state: 'tracked',
        unstaged: true,
        inHead: indexed[at],
        inIndex: indexed[at],
      }))
      .filter(({ inIndex }, at) => actual[at] !== inIndex);
  }

  /** Whether some commit or stash is on no remote, and so exists only in this repository. */
  holdsUnpushedWork(): boolean {
    return (
      this.ask(['rev-list', '--max-count=1', '--all', '--not', '--remotes', '--tags']) !== '' ||
      this.ask(['rev-list', '--max-count=1', '--branches', '--not', '--remotes']) !== ''
    );
  }
}

const literalScope = (scope: string): string[] => (scope ? ['--', `:(literal)${scope}`] : []);

function parseChange(root: string, record: string): Change {
  if (record[0] === '?' || record[0] === '!')
    return {
      path: childOf(root, record.slice(2).replace(/\/$/, '')),
      state: record[0] === '?' ? 'untracked' : 'ignored',
    };
  const fields = record.split(' ');
  const conflicted = record[0] === 'u';
  const [index, file] = fields[1]!;
  const staged = index !== '.';
  const unstaged = file !== '.';
  const stagedOnly =
    !conflicted && staged && unstaged && index !== 'D'
      ? { object: fields[7]!, mode: fields[4]! }
      : undefined;
  return {
    path: childOf(root, fields.slice(conflicted ? 10 : 8).join(' ')),
    state: 'tracked',
    staged,
    unstaged,
    conflicted,
    added: index === 'A' || file === 'A',
    inHead: fields[conflicted ? 8 : 6],
    inIndex: conflicted ? fields[9] : index === 'D' ? undefined : fields[7],
    stagedOnly,
  };
}
