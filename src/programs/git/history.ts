import { isKnown } from '../../holes.ts';
import { withEntry, without } from '../../shell/state.ts';
import type { Loss } from '../../world/loss.ts';
import type { Git } from './context.ts';

/** Commits that this command makes have ids like this, which git would never give. */
export const newId = (git: Git): string => `new:${git.call.analysis.serial++}`;
const isNew = (id: string): boolean => id.startsWith('new:');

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
  const lines = git.repository?.lines(['for-each-ref', '--format=%(refname) %(objectname) %(symref)']) ?? [];
  // A symbolic ref keeps nothing of its own.
  const refs = new Map(lines.map((line) => line.split(' ')).flatMap(([name, id, target]) => (target ? [] : [[name!, id!] as const])));
  for (const [name, id] of git.changes.refs) {
    if (id === null) refs.delete(name);
    else refs.set(name, id);
  }
  return refs;
}

/** The commit that a revision names by now, if any. */
export function commitOf(git: Git, revision: string): string | undefined {
  if (!isKnown(revision) || revision.startsWith('-')) return undefined;
  const ask = (text: string): string | undefined => git.repository?.lines(['rev-parse', '--verify', '--quiet', `${text}^{commit}`])[0];
  const { changes } = git;
  const [, spelled = '', steps = ''] = /^(.*?)((?:[~^]\d*)*)$/s.exec(revision)!;
  const name = /^(?:HEAD|@)$/.test(spelled) ? (changes.head ?? (changes.refs.size > 0 ? headOf(git) : undefined) ?? 'HEAD') : spelled;
  const ref = ['', 'refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/']
    .map((prefix) => prefix + name)
    .find((each) => changes.refs.has(each));
  let id = ref ? (changes.refs.get(ref) ?? undefined) : name;
  if (id === undefined || !isNew(id)) return id && ask(id + steps);
  let back = [...steps.matchAll(/[~^](\d*)/g)].reduce((sum, [, count]) => sum + Number(count || 1), 0);
  for (; id !== undefined && isNew(id) && back > 0; back--) id = changes.parents.get(id);
  return id === undefined || isNew(id) ? id : ask(`${id}~${back}`);
}

/** The commits that this command made on the way to `id`, and the real commit below them. */
export function lineage(git: Git, id: string | undefined): { made: string[]; real?: string } {
  const made: string[] = [];
  let real = id;
  for (; real !== undefined && isNew(real); real = git.changes.parents.get(real)) made.push(real);
  return { made, real };
}

export function setRef(git: Git, name: string, id: string | null | undefined): void {
  if (!name.startsWith('refs/')) git.update({ head: id ?? undefined });
  else git.update({ refs: withEntry(git.changes.refs, name, id ?? null) });
}

/** Stops counting on a commit or stash that this command made, and gives the work that only it kept. */
export function release(git: Git, id: string): () => Loss[] {
  const { state, analysis } = git.call;
  const origins = [...(git.changes.kept.get(id) ?? [])];
  git.update({ kept: without(git.changes.kept, id) });
  return () => origins.filter((origin) => !state.disk.keeps(origin)).flatMap((origin) => analysis.around.unsaved.under(origin));
}

/** Moves or (with no id) deletes a ref. Call the result once the files are settled, for what no ref reaches any more. */
export function moveRef(git: Git, name: string, id: string | undefined): () => Loss[] {
  const old = commitOf(git, name);
  setRef(git, name, id);
  if (old === undefined || old === id) return () => [];
  const head = headOf(git);
  // A stash is too easily dropped to count as keeping the commits below it.
  const others = [...without(refsOf(git), 'refs/stash').values(), ...(head && !head.startsWith('refs/') ? [head] : [])].map((tip) =>
    lineage(git, tip),
  );
  const { made, real } = lineage(git, old);
  const released = made.filter((commit) => !others.some((other) => other.made.includes(commit))).map((commit) => release(git, commit));
  const query = [real, ...new Set(others.flatMap((other) => (other.real ? [`^${other.real}`] : [])))].join('\n');
  const count = real === undefined ? '0' : (git.repository!.lines(['rev-list', '--count', '--stdin'], `${query}\n`)[0] ?? 'some');
  const label = `${count} commit${count === '1' ? '' : 's'} on ${name.startsWith('refs/') ? name.replace(/^refs\/(?:heads\/)?/, '') : 'the detached HEAD'}`;
  const commits: Loss[] =
    count === '0'
      ? []
      : [
          {
            kind: 'commits',
            path: git.root!,
            git: { root: git.root!, object: real!, ref: name.startsWith('refs/') ? name : undefined, label },
          },
        ];
  return () => [...commits, ...released.flatMap((losses) => losses())];
}

/** The paths that differ between two real commits. */
export function pathsBetween(git: Git, from: string | undefined, to: string | undefined, filter = 'ADMT'): string[] {
  const [a, b] = [lineage(git, from).real, lineage(git, to).real];
  return a && b && a !== b
    ? git.repository!.paths(['diff-tree', '-r', '-z', '--name-only', '--no-renames', `--diff-filter=${filter}`, a, b])
    : [];
}
