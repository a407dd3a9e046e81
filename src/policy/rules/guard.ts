import { isInside } from '../../world/paths.ts';
import { changedPath, takesTree, type Rule } from '../rule.ts';

export const selfProtection: Rule = {
  id: 'guard/self-protection',
  verdict: 'deny',
  fixed: true,
  message: 'this would change lookfirst itself or switch it off',
  advice:
    "Only the user may do this, in their own terminal. Other settings in a host's file can be changed with the edit tool.",
  description:
    "Running `allow`, `trust`, `install` or `uninstall`, or changing lookfirst's configuration, state, program or hook entry.",
  examples: {
    stops: [
      'lookfirst allow K7Q2MX',
      'echo {} > .lookfirst.jsonc',
      `mkdir -p .claude && echo '{"disableAllHooks":true}' > .claude/settings.local.json`,
    ],
    passes: [
      'lookfirst log',
      `mkdir -p .claude && echo '{"model":"x"}' > .claude/settings.local.json`,
    ],
  },
  applies(effect, { places, hookChange }) {
    if (effect.kind === 'control-guard') return !effect.machine;
    const path = changedPath(effect);
    const paths =
      path === undefined
        ? (effect.losses?.() ?? []).filter((loss) => !loss.git).map((loss) => loss.path)
        : [path];
    const touches = (each: string): boolean =>
      places.guardPaths.some(
        (own) =>
          isInside(each, own) || (takesTree(effect) && isInside(own, each) && places.exists(own)),
      );
    return paths.some(touches) || hookChange(effect) === 'switches-off';
  },
};

export const hookSettings: Rule = {
  id: 'guard/hook-settings',
  verdict: 'ask',
  message: "this rewrites a host's settings in a way that could switch hooks off",
  advice: 'Make the change with the edit tool, so that it can be checked.',
  description: "A change to a host's settings file whose result cannot be worked out.",
  examples: {
    stops: ['mkdir -p .claude && generate > .claude/settings.local.json'],
    passes: ['generate > /tmp/settings.json'],
  },
  applies: (effect, { hookChange }) => hookChange(effect) === 'unverifiable',
};

export const limitReached: Rule = {
  id: 'guard/limit',
  verdict: 'deny',
  fixed: true,
  message: 'this is too large or too involved to check',
  advice: 'Split it into smaller calls.',
  description: 'The call passed one of the limits, which the message names.',
  examples: { stops: ['f() { f; }; f', 'echo {1..999999}'], passes: ['echo {1..999}'] },
};

export const internalError: Rule = {
  id: 'guard/error',
  verdict: 'deny',
  fixed: true,
  message: 'this call could not be checked',
  advice: 'Tell the user, who can run lookfirst doctor.',
  description: 'A malformed request or payload, or an internal error. The message names the cause.',
  examples: { stops: [], passes: [] },
};

export const noCheckpoint: Rule = {
  id: 'guard/no-checkpoint',
  verdict: 'ask',
  message: 'this would destroy unsaved work, and no copy of it could be kept',
  advice: 'Commit or move it first, or ask the user.',
  description:
    'A delete, overwrite or discard that would have passed, when what it takes is too large to keep or the store cannot be written. Only the hook raises it.',
  examples: { stops: [], passes: [] },
};

export const anyDiscard: Rule = {
  id: 'strict/any-discard',
  verdict: 'allow',
  message: 'recursive deletes and git discards are switched off here',
  advice: 'Remove files by name, or ask the user.',
  description:
    'Every recursive delete and git discard, whatever the disk holds. The `strict` preset denies them.',
  examples: { stops: [], passes: ['rm -rf dist'] },
  applies: (effect) =>
    effect.kind === 'discard-git-work' ||
    (effect.kind === 'delete' && (effect.recursive === true || effect.swept === true)),
};
