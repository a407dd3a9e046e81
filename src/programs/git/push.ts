import { HOLE, isKnown } from '../../holes.ts';
import { subcommand, type Git } from './context.ts';
import { commitOf, headOf, setRef } from './history.ts';

const shortName = (ref: string): string => ref.replace(/^(?:refs\/)?heads\//, '');

/** The branch that a push of the checked-out one goes to. */
function currentTarget(git: Git): string {
  const head = headOf(git);
  if (!head?.startsWith('refs/heads/')) return HOLE.unknown;
  const followsUpstream = /^(?:upstream|tracking)$/.test(git.settings('push.default').at(-1) ?? '');
  return shortName(
    (followsUpstream && git.settings(`branch.${shortName(head)}.merge`).at(-1)) || head,
  );
}

function isDefault(git: Git, remote: string, name: string): boolean {
  const pointer = /^[\w.-]+$/.test(remote)
    ? git.repository?.lines(['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`])[0]
    : undefined;
  return (
    name.includes('*') ||
    (pointer ? pointer === `refs/remotes/${remote}/${name}` : /^(?:main|master|trunk)$/.test(name))
  );
}

export const push = subcommand(
  'f|force force-with-lease=? force-if-includes mirror d|delete n|dry-run all|branches tags prune repo= o|push-option= receive-pack|exec= follow-tags u|set-upstream',
  (git, options) => {
    const { call } = git;
    call.printUnknown();
    if (options.has('n')) return undefined;
    const [remote = options.value('repo') ?? 'origin', ...named] = options.operands;
    const specs =
      named.length > 0 ? named : options.has('all') ? ['*'] : git.settings(`remote.${remote}.push`);
    const mirrors =
      options.has('mirror') || git.settings(`remote.${remote}.mirror`).at(-1) === 'true';
    if (
      mirrors ||
      options.has('f') ||
      (options.has('prune') && specs.some((spec) => spec.includes('*'))) ||
      specs.some((spec) => spec.startsWith('+'))
    ) {
      return call.emit({
        kind: 'rewrite-remote',
        cause: 'force',
        detail: `${mirrors ? 'mirror' : 'force-push'} to ${remote}`,
      });
    }
    for (const spec of specs.length > 0 ? specs : options.has('tags') ? [] : ['HEAD']) {
      const [source = '', target = source] = spec.split(':');
      const cause =
        options.has('d') || (source === '' && target !== '')
          ? 'delete'
          : options.has('force-with-lease')
            ? 'lease'
            : undefined;
      if (!cause && !git.follows()) continue;
      const name = /^(?:HEAD|@)$/.test(target) ? currentTarget(git) : shortName(target) || '*';
      const detail = `${cause === 'delete' ? 'delete' : 'overwrite'} ${name} on ${remote}`;
      if (cause)
        call.emit({
          kind: 'rewrite-remote',
          cause,
          detail,
          branch: { name, isDefault: isDefault(git, remote, name) },
          certainty: isKnown(name.slice(0, 1)) ? undefined : 'unknown',
        });
      if (git.follows())
        setRef(
          git,
          `refs/remotes/${remote}/${name}`,
          cause === 'delete' ? null : commitOf(git, source),
        );
    }
    return undefined;
  },
);
