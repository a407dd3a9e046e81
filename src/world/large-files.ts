import type { Facts } from './facts.ts';
import type { Change, Repository } from './repository.ts';

const POINTER = /^(\w+) blob \d+\nversion https:\/\/git-lfs.*\noid sha256:(\w+)\nsize (\d+)$/gm;
const MAX_POINTER_BYTES = 200;

/**
 * With its filter switched off, git takes any LFS file whose times have changed for an edited one.
 */
export function withoutTouchedLargeFiles(
  changes: Change[],
  repository: Repository,
  facts: Facts,
): Change[] {
  const doubted = changes.filter(
    ({ unstaged, inIndex, conflicted }) => unstaged && inIndex && !conflicted,
  );
  const usesLfs = repository.config().some(([key]) => key.startsWith('filter.lfs.'));
  if (doubted.length === 0 || !usesLfs || !facts.world.sha256) return changes;
  const ids = `${doubted.map(({ inIndex }) => inIndex).join('\n')}\n`;
  const small = repository
    .lines(['cat-file', '--batch-check'], ids)
    .map((line) => line.split(' '))
    .filter(([, , size]) => Number(size) <= MAX_POINTER_BYTES);
  const texts =
    repository.ask(['cat-file', '--batch'], small.map(([id]) => `${id}\n`).join('')) ?? '';
  const pointers = new Map(
    [...texts.matchAll(POINTER)].map(([, id, hash, size]) => [id, { hash, size }]),
  );
  const isAsIndexed = ({ path, inIndex }: Change): boolean => {
    const pointer = pointers.get(inIndex);
    if (!pointer || facts.stat(path)?.size !== Number(pointer.size)) return false;
    facts.budget.millisecondsLeft();
    return facts.world.sha256!(path) === pointer.hash;
  };
  const touched = new Set(doubted.filter(isAsIndexed));
  return changes.flatMap((change) => {
    if (!touched.has(change)) return [change];
    return change.staged ? [{ ...change, unstaged: false, stagedOnly: undefined }] : [];
  });
}
