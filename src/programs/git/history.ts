import { isKnown } from '../../holes.ts';
import { withEntry, without } from '../../shell/state.ts';
import { vouchesFor, type Node } from '../../world/disk.ts';
import { storedVersion, type Commit, type Tree } from '../../world/git-changes.ts';
import type { Loss } from '../../world/loss.ts';
import { childOf } from '../../world/paths.ts';
import { areAbsorbed } from './absorbed.ts';
import { NoAnswer, type Git } from './context.ts';
import type { Update } from './entries.ts';

const MAX_LISTED_COMMITS = 1000;
const MAIN_BRANCHES = [
  'remotes/origin/main',
  'remotes/origin/master',
  'heads/main',
  'heads/master',
].map((name) => `refs/${name}`);

/** Commits that this command makes have ids like this, which git would never give. */
export const isNew = (id: string): boolean => id.startsWith('new:');

export function assertAgreed(git: Git): void {
  if (git.changes.diverged) throw new NoAnswer('after git steps that may or may not have run');
}

/** The checked-out ref, or a commit id when detached. */
export function headOf(git: Git): string | undefined {
  const { repository, changes, call } = git;
  return (
    changes.head ??
    (repository &&
      call.analysis.around.facts
        .read(`${repository.gitDirectory}/HEAD`)
        ?.replace(/^ref: /, '')
        .trim())
  );
}

export function refsOf(git: Git): Map<string, string> {
  const lines =
    git.repository?.lines(['for-each-ref', '--format=%(refname) %(objectname) %(symref)']) ?? [];
  // A symbolic ref keeps nothing of its own.
  const refs = new Map(
    lines
      .map((line) => line.split(' '))
      .flatMap(([name, id, target]) => (target ? [] : [[name!, id!] as const])),
  );
  for (const [name, id] of git.changes.refs) {
    if (id === null) refs.delete(name);
    else refs.set(name, id);
  }
  return refs;
}

/** The commit that a revision names before the command. */
const realCommit = (git: Git, revision: string): string | undefined =>
  git.repository?.lines(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`])[0];

/** The commit that a revision names by now, if any. */
export function commitOf(git: Git, revision: string): string | undefined {
  if (!isKnown(revision) || revision.startsWith('-')) return undefined;
  const { changes } = git;
  const [, spelled = '', steps = ''] = /^(.*?)((?:[~^]\d*)*)$/s.exec(revision)!;
  const name = /^(?:HEAD|@)$/.test(spelled)
    ? (changes.head ?? (changes.refs.size > 0 ? headOf(git) : undefined) ?? 'HEAD')
    : spelled;
  const ref = ['', 'refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/']
    .map((prefix) => prefix + name)
    .find((each) => changes.refs.has(each));
  let id = ref ? (changes.refs.get(ref) ?? undefined) : name;
  if (id === undefined || !isNew(id)) return id && realCommit(git, id + steps);
  let back = [...steps.matchAll(/[~^](\d*)/g)].reduce(
    (sum, [, count]) => sum + Number(count || 1),
    0,
  );
  for (; id !== undefined && isNew(id) && back > 0; id = changes.commits.get(id)!.parent)
    if (!changes.commits.get(id)!.amends) back--;
  return id === undefined || isNew(id) ? id : realCommit(git, `${id}~${back}`);
}

/**
 * The commits that this command made on the way to some tips, newest first, and the real commits
 * below them.
 */
function lineage(git: Git, tips: (string | undefined)[]): { made: string[]; real: string[] } {
  const reached = new Set(tips);
  for (const id of reached) {
    const commit = git.changes.commits.get(id ?? '');
    reached.add(commit?.parent).add(commit?.merged);
  }
  const ids = [...reached].filter((id) => id !== undefined);
  return { made: ids.filter(isNew), real: ids.filter((id) => !isNew(id)) };
}

export function mergeBase(git: Git, ours: string, theirs: string): string | undefined {
  const [a, b] = [lineage(git, [ours]), lineage(git, [theirs])];
  return (
    b.made.find((id) => a.made.includes(id)) ??
    (b.real[0] && git.repository!.lines(['merge-base', b.real[0], ...a.real])[0])
  );
}

export function setRef(git: Git, name: string, id: string | null | undefined): void {
  if (!name.startsWith('refs/')) git.update({ head: id ?? undefined });
  else git.update({ refs: withEntry(git.changes.refs, name, id ?? null) });
}

/** Makes a commit, which keeps the work in the versions that it changes. */
export function addCommit(git: Git, ancestry: Omit<Commit, 'tree'>, updates: Update[]): string {
  const { changes, call } = git;
  const id = `new:${call.analysis.serial++}`;
  const tree = new Map([
    ...treeOf(git, ancestry.parent),
    ...updates.map(([{ path }, version]) => [path, version ?? null] as const),
  ]);
  const work = updates.flatMap(([{ path }, version]) =>
    (version ? call.state.disk.carriers(path, version) : []).map(([at, node]): [string, Node] => [
      node.origin!,
      { ...node, doubtful: version!.doubtful || !vouchesFor(node, at) },
    ]),
  );
  const kept = new Map(work.toSorted(([, a], [, b]) => Number(b.doubtful) - Number(a.doubtful)));
  git.update({
    commits: withEntry(changes.commits, id, { ...ancestry, tree }),
    kept: withEntry(changes.kept, id, kept),
  });
  return id;
}

/** Stops counting on commits that this command made, and gives the files that they kept. */
export function release(git: Git, ids: (string | undefined)[]): Node[] {
  const { kept } = git.changes;
  git.update({ kept: new Map([...kept].filter(([id]) => !ids.includes(id))) });
  return ids.flatMap((id) => [...(kept.get(id ?? '')?.values() ?? [])]);
}

/** The commits that only `tips` reach, unless their changes are all in another branch. */
function lostCommits(git: Git, name: string, tips: string[], staying: string[]): Loss[] {
  if (tips.length === 0) return [];
  const repository = git.repository!;
  const query = [...tips, ...staying.map((commit) => `^${commit}`)].join('\n');
  const listing = repository.ask(
    ['rev-list', '--topo-order', `--max-count=${MAX_LISTED_COMMITS}`, '--stdin'],
    `${query}\n`,
  );
  if (listing === '') return [];
  const ids = listing?.trim().split('\n') ?? [];
  const areListed = listing !== undefined && ids.length < MAX_LISTED_COMMITS;
  const { knowledge } = git.call.analysis.around.unsaved.ownership;
  const areAgents = areListed && ids.every(knowledge.isAgentsCommit);
  if (areListed && !areAgents && tips.length === 1) {
    const refs = refsOf(git);
    const likeliest = [headOf(git) ?? '', ...MAIN_BRANCHES].flatMap((ref) => refs.get(ref) ?? []);
    const candidates = new Set([...likeliest.filter((id) => staying.includes(id)), ...staying]);
    if (areAbsorbed(repository, ids, [...candidates])) return [];
  }
  const count = areListed ? `${ids.length} commit${ids.length === 1 ? '' : 's'}` : 'many commits';
  const ref = name.startsWith('refs/') ? name : undefined;
  const label = `${count} on ${ref?.replace(/^refs\/(?:heads\/)?/, '') ?? 'the detached HEAD'}`;
  const root = git.root!;
  return [
    { kind: 'commits', path: root, minor: areAgents, git: { root, object: tips[0]!, ref, label } },
  ];
}

/**
 * Moves or (with no id) deletes a ref. Call the result once the files are settled, for what no ref
 * reaches any more.
 */
export function moveRef(git: Git, name: string, id: string | undefined): () => Loss[] {
  assertAgreed(git);
  const old = commitOf(git, name);
  setRef(git, name, id);
  if (old === undefined || old === id) return () => [];
  const head = headOf(git);
  // A stash is too easily dropped to count as keeping the commits below it.
  const others = lineage(git, [
    ...without(refsOf(git), 'refs/stash').values(),
    head?.startsWith('refs/') ? undefined : head,
  ]);
  const { made, real } = lineage(git, [old]);
  const released = release(
    git,
    made.filter((commit) => !others.made.includes(commit)),
  );
  const commits = lostCommits(git, name, real, others.real);
  return () => [...commits, ...git.lossesOf(released)];
}

/** How a commit, given by its id or as HEAD, differs from the real HEAD. */
export function treeOf(git: Git, commit: string | undefined): Tree {
  const { head, refs, commits } = git.changes;
  const id =
    commit !== 'HEAD'
      ? commit
      : head !== undefined || refs.size > 0
        ? commitOf(git, commit)
        : undefined;
  if (id === undefined || isNew(id)) return commits.get(id ?? '')?.tree ?? new Map();
  if (id === realCommit(git, 'HEAD')) return new Map();
  const records =
    git.repository!.ask([
      'diff-tree',
      '-r',
      '-z',
      '--no-renames',
      '--ignore-submodules=all',
      'HEAD',
      id,
      '--',
    ]) ?? '';
  git.call.analysis.budget.spend('text', records.length >> 2);
  return new Map(
    [...records.matchAll(/:\d+ \d+ \w+ (\w+) (\w)\0([^\0]+)\0/g)].map(
      ([, object, status, name]) => {
        const path = childOf(git.root!, name!);
        return [path, status === 'D' ? null : storedVersion(object!, path)];
      },
    ),
  );
}
