import { HOLE, isKnown } from '../../holes.ts';
import { without } from '../../shell/state.ts';
import { subcommand, type Git, type Subcommand } from './context.ts';
import { commitOf, headOf, moveRef, refsOf, setRef } from './history.ts';
import { merge } from './merging.ts';
import { dropStashes, stashesOf } from './stash.ts';

/**
 * Deletes refs, or moves them to `to`. An unknown name may be any ref under `prefix` but the one
 * checked out.
 */
function changeRefs(git: Git, detail: string, prefix: string, names: string[], to?: string): void {
  const known = names.every(isKnown);
  git.discard(
    detail,
    () => {
      const refs = known
        ? names.map((name) => prefix + name)
        : [...without(refsOf(git), headOf(git) ?? '').keys()].filter((ref) =>
            ref.startsWith(prefix || 'refs/heads/'),
          );
      return refs.flatMap((ref) =>
        ref === 'refs/stash'
          ? dropStashes(git, stashesOf(git))
          : moveRef(git, ref === 'HEAD' ? (headOf(git) ?? ref) : ref, to && commitOf(git, to))(),
      );
    },
    { guessed: !known },
  );
}

function createRef(git: Git, ref: string, start = 'HEAD'): true | undefined {
  if (!git.follows() || !isKnown(ref.replaceAll(HOLE.number, '')) || refsOf(git).has(ref))
    return undefined;
  const id = commitOf(git, start);
  if (id !== undefined) setRef(git, ref, id);
  return id === undefined ? undefined : true;
}

const branch = subcommand(
  'd|delete D f|force m|move M c|copy C r|remotes show-current u|set-upstream-to= l|list contains= merged=? no-merged=? sort= format= points-at=',
  (git, options) => {
    const { operands } = options;
    const forced = options.has('f', 'D', 'M', 'C');
    if (options.has('show-current') && git.call.isHeard && git.repository)
      return git.call.print(`${headOf(git)?.match(/(?<=^refs\/heads\/).*/)?.[0] ?? ''}\n`);
    git.call.printUnknown();
    if (options.has('d', 'D'))
      return forced && !options.has('r')
        ? changeRefs(git, 'git branch -D', 'refs/heads/', operands)
        : undefined;
    if (options.has('m', 'M', 'c', 'C')) {
      const [to = '', from] = operands.toReversed();
      const source = from === undefined ? 'HEAD' : `refs/heads/${from}`;
      return forced
        ? changeRefs(git, `git branch over ${to}`, 'refs/heads/', [to], source)
        : createRef(git, `refs/heads/${to}`, source) && undefined;
    }
    if (operands.length === 0 || !options.hasOnly('f', 'q', 't', 'track', 'no-track'))
      return undefined;
    return forced
      ? changeRefs(
          git,
          'git branch --force',
          'refs/heads/',
          operands.slice(0, 1),
          operands[1] ?? 'HEAD',
        )
      : createRef(git, `refs/heads/${operands[0]}`, operands[1]);
  },
);

const tag = subcommand(
  'd|delete f|force m|message= F|file= u= a|annotate s l|list',
  (git, options) => {
    const [name, start = 'HEAD'] = options.operands;
    git.call.printUnknown();
    if (options.has('d'))
      return changeRefs(git, 'git tag --delete', 'refs/tags/', options.operands);
    if (name === undefined || !options.hasOnly('f', 'm', 'F', 'u', 'a', 's')) return undefined;
    return options.has('f')
      ? changeRefs(git, 'git tag --force', 'refs/tags/', [name], start)
      : createRef(git, `refs/tags/${name}`, start);
  },
);

const updateRef = subcommand('d m= stdin z', (git, options) => {
  const typed = options.has('stdin')
    ? git.call.files
        .takeInput()
        .text.split('\n')
        .filter(Boolean)
        .map((line) => line.split(' '))
    : [];
  const orders = options.has('stdin')
    ? typed
    : [[options.has('d') ? 'delete' : 'update', ...options.operands]];
  for (const [verb = '', name = verb, id] of orders)
    if (verb === 'delete' || verb === 'update' || !isKnown(verb))
      changeRefs(git, 'git update-ref', '', [name], verb === 'update' ? id : undefined);
});

function rewriteHistory(git: Git, detail: string): void {
  git.call.runsUnseen();
  git.call.emit({ kind: 'rewrite-history', path: git.root ?? git.cwd, detail });
}

const isNow = (time: string | undefined): boolean =>
  time !== undefined && !/^(?:never|false|\d+\.(?:weeks?|months?|years?)(?:\.ago)?)$/.test(time);

export const REFS: Record<string, Subcommand> = {
  branch,
  tag,
  'update-ref': updateRef,
  merge,
  reflog: subcommand('expire= expire-unreachable= n|dry-run all', (git, options) => {
    const [verb] = options.operands;
    const erases =
      verb === 'delete' ||
      verb === 'drop' ||
      (verb === 'expire' &&
        (isNow(options.value('expire')) || isNow(options.value('expire-unreachable'))));
    if (erases && !options.has('n'))
      rewriteHistory(git, 'erase the reflog, which is the way back to lost commits');
    else git.call.printUnknown();
  }),
  gc: subcommand('prune=?', (git, options) => {
    const times = [
      options.value('prune') || undefined,
      ...['pruneExpire', 'reflogExpire', 'reflogExpireUnreachable'].map((name) =>
        git.settings(`gc.${name}`).at(-1),
      ),
    ];
    if (times.some(isNow)) rewriteHistory(git, 'purge every dropped commit and stash at once');
  }),
  prune: subcommand('n|dry-run expire=', (git, options) => {
    if (!options.has('n') && isNow(options.value('expire') ?? 'now'))
      rewriteHistory(git, 'purge every dropped commit and stash at once');
  }),
  'filter-branch filter-repo': subcommand('dry-run analyze version', (git, options) => {
    if (!options.has('dry-run', 'analyze', 'version')) rewriteHistory(git, 'rewrite every commit');
  }),
};
