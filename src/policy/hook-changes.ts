import type { TrackedEffect } from '../effects.ts';
import { isKnown } from '../holes.ts';
import { remembered } from '../remembered.ts';
import type { Facts } from '../world/facts.ts';
import { isInside } from '../world/paths.ts';
import { changedPath, takesTree, type RuleContext } from './rule.ts';

/** What a host's settings file says about the guard. */
export interface HookState {
  /** Each entry that runs the guard, as text. */
  entries: string[];
  /** Each setting that switches hooks off or moves the guard's ground, as text. */
  switches: string[];
}

export interface SettingsFile {
  path: string;
  read(text: string): HookState;
}

/** Compares each host's settings before and after an effect. `files` gives real paths. */
export function hookChanges(facts: Facts, files: () => SettingsFile[]): RuleContext['hookChange'] {
  const states = new Map<SettingsFile, HookState>();
  const before = (file: SettingsFile): HookState =>
    remembered(states, file, () => file.read(facts.read(file.path) ?? ''));
  let all: SettingsFile[] | undefined;

  return (effect: TrackedEffect) => {
    const path = changedPath(effect);
    if (path === undefined && !effect.losses) return undefined;
    all ??= files();
    const taken = path === undefined ? effect.losses!().map((loss) => loss.path) : [];
    const removed = all.filter(
      (file) =>
        taken.includes(file.path) ||
        (path !== undefined &&
          (takesTree(effect) || effect.kind === 'permissions') &&
          isInside(file.path, path) &&
          (takesTree(effect) || file.path === path)),
    );
    if (removed.some((file) => before(file).entries.length > 0)) return 'switches-off';
    const file = removed.length > 0 ? undefined : all.find((each) => each.path === path);
    // A folder that is copied or linked into place may bring settings with it.
    if (!file)
      return effect.kind === 'create' &&
        effect.content &&
        all.some((each) => isInside(each.path, path!) && /\/\.\w+$/.test(path!))
        ? 'unverifiable'
        : undefined;

    const text = effect.content?.text;
    const old = before(file);
    if (text === undefined || !isKnown(text))
      return old.entries.length > 0 ? 'switches-off' : 'unverifiable';
    const after = file.read(text);
    return old.entries.every((entry) => after.entries.includes(entry)) &&
      after.switches.every((each) => old.switches.includes(each))
      ? 'unrelated'
      : 'switches-off';
  };
}
