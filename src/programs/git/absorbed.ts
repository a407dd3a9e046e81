import type { Repository } from '../../world/repository.ts';

const MAX_PATHS = 500;
const MAX_SEARCHED_COMMITS = 500;
const MAX_BASES = 3;
const PATCH = ['diff-tree', '-r', '-p', '-U0', '--binary', '--no-renames'];

/** Git's ids for some changes, which are the same wherever the changes are applied. */
function patchIds(repository: Repository, patches: string | undefined): string[] {
  if (!patches) return [];
  return repository.lines(['patch-id', '--stable'], patches).map((line) => line.split(' ')[0]!);
}

/**
 * Whether all the changes of some commits are in another branch, squashed or cherry-picked.
 * `lost` are the commits, `tip` first. `staying` are the other tips, the likeliest first.
 */
export function areAbsorbed(repository: Repository, lost: string[], staying: string[]): boolean {
  const [tip] = lost;
  if (tip === undefined || staying.length === 0) return false;
  const sides = [
    staying.slice(0, MAX_SEARCHED_COMMITS),
    ...staying.slice(0, MAX_BASES - 1).map((id) => [id]),
  ];
  const bases = [
    ...new Set(sides.flatMap((side) => repository.lines(['merge-base', tip, ...side]))),
  ];
  const names = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--no-commit-id',
    '--no-renames',
    '--stdin',
  ];
  const pairs = bases.map((base) => `${tip} ${base}\n`).join('');
  const listing = repository.ask(names, `${pairs}${lost.join('\n')}\n`) ?? '';
  const paths = [...new Set(listing.split('\0').filter(Boolean))];
  if (paths.length === 0 || paths.length > MAX_PATHS) return false;

  const pathspecs = ['--', ...paths.map((path) => `:(literal)${path}`)];
  const search = [
    'rev-list',
    '--no-merges',
    `--max-count=${MAX_SEARCHED_COMMITS}`,
    '--stdin',
    ...pathspecs,
  ];
  const candidates = repository.ask(search, `${staying.join('\n')}\n^${tip}\n`);
  if (!candidates) return false;
  const idsOf = (commits: string): string[] =>
    patchIds(repository, repository.ask([...PATCH, '--stdin', ...pathspecs], commits));
  const elsewhere = new Set(idsOf(candidates));
  if (idsOf(pairs).some((id) => elsewhere.has(id))) return true;
  // A merge or an empty commit has no patch, and so cannot be shown to be elsewhere.
  const ofEach = idsOf(`${lost.join('\n')}\n`);
  return ofEach.length === lost.length && ofEach.every((id) => elsewhere.has(id));
}
