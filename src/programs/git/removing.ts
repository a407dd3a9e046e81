import { isKnown } from '../../holes.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, below, childOf, isInside, nameOf, parentOf } from '../../world/paths.ts';
import { Pattern } from '../../world/pattern.ts';
import { forEachTransfer } from '../file-tools.ts';
import type { Options } from '../options.ts';
import { NoAnswer, subcommand, type Git, type Subcommand } from './context.ts';
import { pathspec } from './pathspec.ts';
import { checkOut, setIndex, undoneWork, untrackedFiles, workFiles } from './work-files.ts';

/** Whether `git clean` with these options would take a path that is untracked or ignored. */
function cleaner(git: Git, options: Options): (path: string, entry: string, ignored: boolean) => boolean {
  const { facts } = git.call.analysis.around;
  const root = git.root!;
  const selects = pathspec(git, options.operands.length > 0 ? options.operands : ['.']);
  const patterns = options
    .values('e')
    .filter(isKnown)
    .map((rule) => new Pattern(rule.replace(/^\/|\/$/g, ''), git.call.analysis.budget));
  return (path, entry, ignored) => {
    const inside = ancestry(path).filter((each) => each !== root && isInside(each, root));
    // -e adds an ignore rule: under -X that marks a file for removal, and otherwise it spares it.
    const excluded = inside.some((each) => patterns.some((pattern) => pattern.matches(nameOf(each)) || pattern.matches(below(each, root))));
    if (!selects(path) || (options.has('X') ? !ignored && !excluded : excluded || (ignored && !options.has('x')))) return false;
    // Without -d or a pathspec git stays out of untracked folders, and it takes a nested repository only when forced twice.
    const inFolder = facts.stat(entry)?.type === 'directory' && !isInside(git.cwd, entry);
    return (
      (!inFolder || options.has('d') || options.operands.length > 0) &&
      (options.values('f').length > 1 || !inside.some((each) => facts.repositoryAt(each)))
    );
  };
}

function cleanFiles(git: Git, options: Options): Loss[] {
  const { state, analysis } = git.call;
  const { repository, changes } = git;
  const entries = repository!.changesAt(repository!.root, false)?.filter((change) => change.state !== 'tracked');
  if (!entries) throw new NoAnswer();
  const takes = cleaner(git, options);
  const saved = (path: string): boolean => Boolean(changes.index.get(path)) || changes.committed.has(path);
  const found = entries.flatMap((entry) =>
    analysis.around.unsaved
      .under(entry.path)
      .filter((loss) => takes(loss.path, entry.path, entry.state === 'ignored' || loss.kind === 'ignored'))
      .map((loss) => loss.path),
  );
  // What the command has written or unstaged is not in git's list.
  const moved = state.disk.touched(repository!.root).length + changes.index.size > 0;
  const plain = new Set(moved ? untrackedFiles(git, () => true, false) : []);
  const written = moved
    ? workFiles(git, () => true)
        .filter((file) => !file.indexed && takes(file.path, file.path, !plain.has(file.path)))
        .map((file) => file.path)
    : [];
  analysis.disturbed = true;
  return checkOut(
    git,
    [...new Set([...found, ...written])]
      .filter((path) => !saved(path))
      .map((path) => ({ path, node: state.disk.at(path), committed: false })),
  );
}

const clean = subcommand('f|force n|dry-run d x X e|exclude= i|interactive q|quiet', (git, options) => {
  if (options.has('n')) return git.call.printUnknown();
  if (
    !options.has('f', 'i') &&
    options.operands.every(isKnown) &&
    !/^(?:false|no|off|0)$/.test(git.settings('clean.requireForce').at(-1) ?? '')
  )
    return undefined;
  const folder = git.root !== undefined && !git.repository ? git.call.files.node(git.cwd) : undefined;
  // In a repository that this command made, whatever was there before is untracked.
  for (const [name, node] of folder ? git.call.state.disk.entries(folder) : []) {
    if (name !== '.git' && node.origin === childOf(git.cwd, name))
      git.call.files.remove(node.origin, { recursive: options.has('d'), swept: true });
  }
  return git.discard('git clean', () => cleanFiles(git, options), !options.operands.every(isKnown));
});

const remove = subcommand('f|force r cached n|dry-run q|quiet', (git, options) => {
  git.call.analysis.disturbed = true;
  if (options.has('n') || options.operands.length === 0) return;
  if (!options.has('cached')) for (const path of options.operands) git.touches(git.absolute(path));
  // Without --force, git refuses to remove a file that has changes.
  if (options.has('cached') || !options.has('f')) {
    if (!options.has('cached') || !git.follows()) return;
    const selects = pathspec(git, options.operands);
    const files = workFiles(git, selects).map((file) => file.path);
    // Without -r, one folder among the operands makes git refuse them all.
    const isFolder = (path: string): boolean => git.call.files.isFolder(path) || files.some((file) => file.startsWith(`${path}/`));
    if (!options.has('r') && options.operands.some((path) => isFolder(git.absolute(path)))) return;
    git.update({
      committed: new Map([...git.changes.committed].filter(([path]) => !selects(path))),
      uncached: new Set([...git.changes.uncached, ...files]),
    });
    setIndex(git, files, false);
    return;
  }
  git.discard(
    'git rm --force',
    () => {
      const selects = pathspec(git, options.operands);
      const files = workFiles(git, selects).filter((file) => file.indexed);
      return [
        ...checkOut(
          git,
          files.map((file) => ({ ...file, committed: false })),
        ),
        ...files.flatMap((file) => file.stagedOnly),
        ...undoneWork(git, selects),
      ];
    },
    !options.operands.every(isKnown),
  );
});

const move = subcommand('f|force n|dry-run k', (git, options) => {
  const { call } = git;
  options.operands.forEach((path, at) => (options.operands[at] = git.absolute(path)));
  if (options.has('n')) return;
  forEachTransfer(call, options, (from, to) => {
    const moved = (options.has('f') || !call.files.node(to, false)) && call.files.isFolder(parentOf(to)) && call.files.move(from, to);
    const node = call.files.node(to, false);
    if (moved && node && git.follows()) setIndex(git, call.state.disk.filesIn(call.files.locate(to, false).path, node), true);
  });
});

export const REMOVING: Record<string, Subcommand> = { clean, rm: remove, mv: move };
