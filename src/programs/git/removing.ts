import { isKnown } from '../../holes.ts';
import type { Outcome } from '../../shell/call.ts';
import type { Loss } from '../../world/loss.ts';
import { ancestry, childOf, isInside, parentOf } from '../../world/paths.ts';
import type { Options } from '../options.ts';
import { forEachTransfer } from '../transfer.ts';
import { NoAnswer, subcommand, type Git, type Subcommand } from './context.ts';
import {
  allIndexed,
  checkOut,
  entries,
  fileOf,
  foldersAbove,
  isCertain,
  same,
  setIndex,
  type Entry,
  type Update,
} from './entries.ts';
import { EVERYTHING, pathspec } from './pathspec.ts';
import { changedRules, doubtLeftovers, ignoredAmong, ignoreRules } from './untracked.ts';

/** Whether `git clean` with these options would take a path that is untracked or ignored. */
function cleaner(
  git: Git,
  options: Options,
): (path: string, entry: string, ignored: boolean) => boolean {
  const { facts } = git.call.analysis.around;
  const root = git.root!;
  const selects = pathspec(git, options.operands.length > 0 ? options.operands : ['.']);
  // -e adds an ignore rule: under -X that marks a file for removal, and otherwise it spares it.
  const isExcluded = ignoreRules(
    git,
    options.values('e').filter((rule) => isKnown(rule) && rule[0] !== '!'),
    root,
  );
  const changed = changedRules(git);
  const nowTracked = foldersAbove(
    [...git.changes.index].flatMap(([path, version]) => (version ? [path] : [])),
  );
  const chooses = (path: string, ignored: boolean): boolean =>
    options.has('X')
      ? ignored || isExcluded(path)
      : !isExcluded(path) && (!ignored || options.has('x'));
  return (path, entry, ignored) => {
    const inside = ancestry(path).filter((each) => each !== root && isInside(each, root));
    if (
      !selects(path) ||
      !(
        chooses(path, ignored) ||
        (chooses(path, !ignored) && changed.some((isAbout) => isAbout(path)))
      )
    )
      return false;
    // Without -d or a pathspec git stays out of untracked folders, and it takes a nested repository
    // only when forced twice.
    const inFolder =
      facts.stat(entry)?.type === 'directory' &&
      !isInside(git.cwd, entry) &&
      !nowTracked.has(entry);
    return (
      (!inFolder || options.has('d') || options.operands.length > 0) &&
      (options.values('f').length > 1 ||
        !inside.some((each) => facts.stat(each)?.type === 'directory' && facts.repositoryAt(each)))
    );
  };
}

function cleanFiles(git: Git, options: Options): Loss[] {
  const { state, analysis } = git.call;
  const { repository, changes } = git;
  const listed = repository!
    .changesAt(repository!.root, false)
    ?.filter((change) => change.state !== 'tracked');
  if (!listed) throw new NoAnswer('which git could not read');
  const takes = cleaner(git, options);
  const found = listed.flatMap((entry) =>
    analysis.around.unsaved
      .under(entry.path)
      .filter((loss) =>
        takes(loss.path, entry.path, entry.state === 'ignored' || loss.kind === 'ignored'),
      )
      .map((loss) => loss.path),
  );
  // What the command has written or unstaged is not in git's list.
  const moved = state.disk.touched(repository!.root).length + changes.index.size > 0;
  const written = (moved ? entries(git, EVERYTHING) : []).filter(
    (entry) => fileOf(entry) && (!entry.index || entry.index.doubtful),
  );
  const ignored = ignoredAmong(
    git,
    written.map(({ path }) => path),
  );
  const paths = [
    ...found.filter((path) => !changes.index.get(path)),
    ...written.map(({ path }) => path).filter((path) => takes(path, path, ignored.has(path))),
  ];
  analysis.disturbed = true;
  const losses = checkOut(
    git,
    [...new Set(paths)].map((path): Update => [{ path, file: state.disk.at(path) }, undefined]),
  );
  // A pathspec may pick files from inside an ignored folder.
  doubtLeftovers(
    git,
    (path, isIgnored) =>
      takes(path, path, isIgnored) ||
      (isIgnored && options.has('x', 'X') && git.call.files.isFolder(path)),
  );
  return losses;
}

const clean = subcommand(
  'f|force n|dry-run d x X e|exclude= i|interactive q|quiet',
  (git, options) => {
    if (options.has('n')) return git.call.printUnknown();
    if (
      !options.has('f', 'i') &&
      options.operands.every(isKnown) &&
      !/^(?:false|no|off|0)$/.test(git.settings('clean.requireForce').at(-1) ?? '')
    )
      return undefined;
    const folder =
      git.root !== undefined && !git.repository ? git.call.files.node(git.cwd) : undefined;
    // In a repository that this command made, whatever was there before is untracked.
    for (const [name, node] of folder ? git.call.state.disk.entries(folder) : []) {
      if (name !== '.git' && node.origin === childOf(git.cwd, name))
        git.call.files.remove(node.origin, { recursive: options.has('d'), swept: true });
    }
    return git.discard('git clean', () => cleanFiles(git, options), {
      guessed: !options.operands.every(isKnown),
      swept: true,
    });
  },
);

/** Takes files out of the index and, unless `cached`, off the disk. */
function removeFiles(git: Git, options: Options): Outcome {
  const { operands } = options;
  const known = entries(git, pathspec(git, operands), {
    clean: operands.every(isKnown),
    hidden: true,
  }).filter((entry) => entry.index);
  const isFolder = (spec: string): boolean =>
    known.some(({ path }) => path.startsWith(`${git.absolute(spec).replace(/\/\.?$/, '')}/`));
  // Unforced, git leaves all the files if removing one would lose a change.
  const risks = ({ head, index, file }: Entry): boolean =>
    file !== undefined &&
    (options.has('cached')
      ? !same(head, index) && !same(index, file)
      : !same(head, index) || !same(index, file));
  const risked = options.has('f') ? [] : known.filter(risks);
  const refuses =
    (!options.has('ignore-unmatch') && !allIndexed(git, operands)) ||
    (!options.has('r') && operands.some(isFolder)) ||
    risked.some(isCertain);
  const updates = known.map((entry): Update => [entry, undefined]);
  const take = (): Loss[] => [
    ...(options.has('cached') ? [] : checkOut(git, updates)),
    ...setIndex(git, updates),
  ];
  // A forced removal counts as what was meant even if git would refuse it, but what follows cannot
  // rely on it.
  const act = (): void =>
    options.has('cached')
      ? git.supersedes(take())
      : options.has('f')
        ? git.discard('git rm --force', take, { guessed: !operands.every(isKnown) })
        : void take();
  if (refuses && (options.has('cached') || !options.has('f'))) return undefined;
  return refuses || risked.length > 0 ? git.call.mayFail(act) : act();
}

const remove = subcommand('f|force r cached n|dry-run q|quiet ignore-unmatch', (git, options) => {
  if (options.has('n') || options.operands.length === 0) return undefined;
  const discards = options.has('f') && !options.has('cached');
  if (!options.has('cached')) for (const path of options.operands) git.touches(git.absolute(path));
  if (discards && !git.repository) return git.discard('git rm --force', () => []);
  const follows = discards || git.follows(!options.has('cached'));
  git.call.analysis.disturbed ||=
    !options.has('cached') && !(follows && options.operands.every(isKnown));
  return follows ? removeFiles(git, options) : undefined;
});

function moveTracked(
  git: Git,
  from: string,
  to: string,
  force: boolean,
  known: Entry[] | undefined,
): void {
  const { files } = git.call;
  const [source, destination] = [files.locate(from, false).path, files.locate(to, false).path];
  const replaced = known && force ? entries(git, pathspec(git, [`:(literal)${destination}`])) : [];
  if (
    !((force || !files.node(to, false)) && files.isFolder(parentOf(to)) && files.move(from, to)) ||
    !known
  )
    return;
  git.supersedes(
    setIndex(
      git,
      replaced.map((entry): Update => [entry, undefined]),
    ),
  );
  const moved = known.filter(({ path, index }) => index && isInside(path, source));
  setIndex(
    git,
    moved.flatMap((entry): Update[] => [
      [entry, undefined],
      [{ path: destination + entry.path.slice(source.length) }, entry.index],
    ]),
  );
}

const move = subcommand('f|force n|dry-run k', (git, options) => {
  const { call } = git;
  const specs = options.operands.slice(0, -1);
  options.operands.forEach((path, at) => (options.operands[at] = git.absolute(path)));
  if (options.has('n')) return undefined;
  // Git refuses to move an untracked file, and what follows must not take that file to be gone.
  const known =
    git.follows(true) && specs.every(isKnown)
      ? entries(git, pathspec(git, specs), { clean: true })
      : undefined;
  if (known && !options.has('k') && !allIndexed(git, specs)) return undefined;
  const moveAll = (): void =>
    void forEachTransfer(call, options, (from, to) =>
      moveTracked(git, from, to, options.has('f'), known),
    );
  // It also refuses if any tracked file in a folder is missing or in conflict.
  const mayRefuse = known?.some(
    (entry) => entry.index && (entry.unsettled || fileOf(entry)?.doubtful || !fileOf(entry)),
  );
  return mayRefuse || git.changes.conflicts.length > 0 ? call.mayFail(moveAll) : moveAll();
});

export const REMOVING: Record<string, Subcommand> = { clean, rm: remove, mv: move };
