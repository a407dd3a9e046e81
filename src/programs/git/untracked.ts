import { HOLE, isKnown } from '../../holes.ts';
import type { Disk, Node } from '../../world/disk.ts';
import { storedObject } from '../../world/git-changes.ts';
import { ancestry, below, childOf, isInside, nameOf, parentOf } from '../../world/paths.ts';
import { Pattern } from '../../world/pattern.ts';
import type { Git } from './context.ts';
import { entries, fileOf, type Entry } from './entries.ts';
import type { Selection } from './pathspec.ts';

const MAX_FOLLOWED = 2000;

/**
 * Whether any of some ignore rules, which apply from `folder` down, is about a path. An unknown
 * rule may be about any.
 */
export function ignoreRules(git: Git, rules: string[], folder: string): Selection {
  const patterns = rules
    .filter((rule) => rule.trim() !== '' && rule[0] !== '#')
    .map(
      (rule) =>
        new Pattern(
          isKnown(rule) ? rule.trim().replace(/^!?(?:\*\*)?\/?|\/$/g, '') : '*',
          git.call.analysis.budget,
        ),
    );
  return (path) =>
    ancestry(path).some(
      (each) =>
        each !== folder &&
        isInside(each, folder) &&
        patterns.some(
          (pattern) => pattern.matches(nameOf(each)) || pattern.matches(below(each, folder)),
        ),
    );
}

/**
 * Whether git would take a file that the command wrote for the folder that is there now, or find a
 * link on the way to it.
 */
function misleads({ call, root }: Git, path: string): boolean {
  const { facts } = call.analysis.around;
  return ancestry(path).some(
    (each) =>
      isInside(each, root!) && facts.stat(each)?.type === (each === path ? 'directory' : 'link'),
  );
}

/**
 * Git answers by the ignore files as they are now. These select the paths for which the command may
 * have changed the answer.
 */
export function changedRules(git: Git): Selection[] {
  const { disk } = git.call.state;
  const rulesIn = (node: Node | undefined): Set<string> => {
    const object = node?.content ? undefined : storedObject(node?.origin);
    const text = object
      ? (git.repository!.ask(['cat-file', 'blob', object]) ?? HOLE.unknown)
      : node && disk.contentOf(node).text;
    return new Set(text?.split('\n'));
  };
  const touched = disk.touched(git.root!);
  const retyped = new Set(touched.filter((path) => disk.at(path) && misleads(git, path)));
  const byRules = touched
    .filter((path) => nameOf(path) === '.gitignore' || path.endsWith('/.git/info/exclude'))
    .map((path) => {
      const node = disk.at(path);
      const [before, after] = [
        rulesIn(disk.facts.stat(path) && { type: 'file', origin: path }),
        rulesIn(node),
      ];
      const changed = [...before, ...after].filter(
        (rule) => node?.doubtful || before.has(rule) !== after.has(rule),
      );
      return ignoreRules(git, changed, nameOf(path) === '.gitignore' ? parentOf(path) : git.root!);
    });
  return retyped.size > 0 ? [...byRules, (path) => retyped.has(path)] : byRules;
}

/** Those of some paths that git would ignore, by the rules as they are now. */
export function ignoredAmong(git: Git, paths: string[]): Set<string> {
  const input = paths.filter((path) => !misleads(git, path)).join('\0');
  return new Set(
    input
      ? git.repository!.ask(['check-ignore', '--no-index', '-z', '--stdin'], input)?.split('\0')
      : [],
  );
}

/**
 * The selected files that the index lacks. One that may or may not be ignored by now is doubtful.
 */
export function untrackedFiles(git: Git, selects: Selection, withIgnored: boolean): Entry[] {
  const { state, analysis } = git.call;
  const changed = withIgnored ? [] : changedRules(git);
  const others = (option: string): string[] =>
    git.repository!.files(['--others', option], [selects.scope ?? '']);
  // An ignored folder may be huge, so only the work in it is listed. A folder among the plain files
  // is a nested repository.
  const listed = others('--exclude-standard').filter((path) => !path.endsWith('/'));
  // The rest are taken to stay, which errs towards asking. Rules on what may not change still hear
  // of them.
  const plain = listed.slice(0, MAX_FOLLOWED);
  const outermost = listed.length > MAX_FOLLOWED ? git.repository!.changesAt(git.root!, false) : [];
  for (const change of outermost?.slice(0, MAX_FOLLOWED) ?? []) {
    if (change.state === 'untracked' && selects(change.path)) git.touches(change.path);
  }
  const rest = (withIgnored || changed.length > 0 ? others('--directory') : []).flatMap((path) =>
    path.endsWith('/')
      ? analysis.around.unsaved.under(path.slice(0, -1)).map((loss) => loss.path)
      : path,
  );
  const written = entries(git, selects).filter((entry) => !entry.index && fileOf(entry));
  const ignored = ignoredAmong(git, withIgnored ? [] : written.map(({ path }) => path));
  const visible = new Set(
    [...plain, ...written.map(({ path }) => path)].filter((path) => !ignored.has(path)),
  );
  return [...new Set([...visible, ...ignored, ...rest])]
    .filter((path) => path !== '' && selects(path) && !git.changes.index.get(path))
    .flatMap((path): Entry[] => {
      const file = fileOf({ path, file: state.disk.at(path) });
      if (file && changed.some((isAbout) => isAbout(path)))
        return [{ path, file: { ...file, doubtful: true } }];
      return file && (withIgnored || visible.has(path)) ? [{ path, file }] : [];
    });
}

function doubtEmptyFolders(disk: Disk, path: string): void {
  for (const [name, child] of disk.at(path)?.children ?? []) {
    if (child?.type !== 'directory' || name === '.git') continue;
    const at = childOf(path, name);
    doubtEmptyFolders(disk, at);
    const folder = disk.at(at)!;
    if (disk.entries(folder).every(([, node]) => node.doubtful))
      disk.put(at, { ...folder, doubtful: true });
  }
}

/**
 * When git clears untracked files away, what holds no work was not looked into. It may be gone as
 * well, like any empty folder.
 */
export function doubtLeftovers(git: Git, takes: (path: string, ignored: boolean) => boolean): void {
  const { disk } = git.call.state;
  for (const { path, state } of git.repository!.changesAt(git.root!, false) ?? []) {
    const node = state === 'tracked' || git.changes.index.get(path) ? undefined : disk.at(path);
    if (node?.origin === path && takes(path, state === 'ignored'))
      disk.put(path, { ...node, doubtful: true });
  }
  doubtEmptyFolders(disk, git.root!);
}
