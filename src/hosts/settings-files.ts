import type { Environment, Folders } from '../folders.ts';
import { isRecord, readJsonc, valueAt } from '../jsonc.ts';
import type { HookState, SettingsFile } from '../policy/hook-changes.ts';
import type { Disk } from '../world/disk.ts';
import { absolutePath } from '../world/path-set.ts';
import { childOf } from '../world/paths.ts';
import { claude } from './claude.ts';
import { gemini } from './gemini.ts';
import type { Host } from './host.ts';
import { HOSTS } from './index.ts';

/** Variables that would send the hook to other folders or other code. */
const STEERING_VARIABLES =
  /^(?:HOME|TMPDIR|LOOKFIRST_\w+|XDG_\w+|NODE_OPTIONS|LD_\w+|DYLD_\w+|ENV|BASH_ENV|\w+_PROJECT_DIR|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:SIMPLE|SHELL_PREFIX))$/;

/** Every command that `install` writes goes through the launcher. */
export const runsGuard = (entry: unknown): boolean =>
  /lookfirst\/hook\b|lookfirst(?:\.cjs)?\W* hook\b/.test(JSON.stringify(entry) ?? '');

const addedIn = (value: unknown): string[] =>
  [
    valueAt(value, ['permissions', 'additionalDirectories']),
    valueAt(value, ['context', 'includeDirectories']),
  ]
    .flat()
    .filter((path) => typeof path === 'string');

/** The settings that keep a host from running hooks at all. */
export function offSwitches(value: unknown): string[] {
  const isOn: Record<string, (setting: unknown) => boolean> = {
    disableAllHooks: Boolean,
    allowManagedHooksOnly: Boolean,
    'hooksConfig.enabled': (setting) => setting === false,
    'hooksConfig.disabled': runsGuard,
    'read_config_from.claude': (setting) => setting === false,
  };
  return Object.keys(isOn).filter((key) => isOn[key]!(valueAt(value, key.split('.'))));
}

function jsonState(text: string): HookState {
  const { value, error } = readJsonc(text);
  const events = [value, valueAt(value, ['hooks'])].flatMap((each, depth) =>
    isRecord(each)
      ? Object.entries(each).map(([event, list]) => [`${depth} ${event}`, list] as const)
      : [],
  );
  // Other hooks may come and go within our group, so only ours are compared.
  const ours = (group: unknown): unknown =>
    isRecord(group) && Array.isArray(group.hooks)
      ? { ...group, hooks: group.hooks.filter(runsGuard) }
      : group;
  const entries = events.flatMap(([event, list]) =>
    Array.isArray(list)
      ? list.filter(runsGuard).map((group) => `${event} ${JSON.stringify(ours(group), sortedKeys)}`)
      : [],
  );
  const variables = Object.entries(valueAt(value, ['env']) ?? {}).filter(([name]) =>
    STEERING_VARIABLES.test(name),
  );
  // A host drops a file that it cannot parse, hooks and all.
  return {
    entries: error ? [] : entries,
    switches: [...offSwitches(value), ...variables.map(String), ...addedIn(value)],
  };
}

const sortedKeys = (_: string, value: unknown): unknown =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Codex keeps its trust in hooks, and the switch for them, in TOML. */
function tomlState(text: string): HookState {
  const sections = text.replaceAll('\r', '').split(/^(?=\[)/m);
  return {
    entries: sections
      .filter((section) => section.startsWith('[hooks'))
      .map((section) => section.trim()),
    switches:
      text.match(/^[^#\n]*hooks["']?\s*=\s*false|^\s*trust_level\s*=\s*["']untrusted/gm) ?? [],
  };
}

const pluginState = (text: string): HookState => ({
  entries: text === '' ? [] : [text],
  switches: [],
});

export function filesOf(host: Host, folders: Folders, project: string, env: Environment): string[] {
  return [
    host.userFile(folders, env),
    childOf(project, host.projectFile),
    ...(host.otherFiles?.(folders, project, env) ?? []),
  ];
}

export function settingsFiles(folders: Folders, project: string, env: Environment): SettingsFile[] {
  return HOSTS.flatMap((host) => filesOf(host, folders, project, env)).map((path) => ({
    path,
    read: path.endsWith('.json') ? jsonState : path.endsWith('.toml') ? tomlState : pluginState,
  }));
}

/**
 * Folders that the user has added in Claude Code's or Gemini's settings. The project's committed
 * settings are not the user's word, so they do not count.
 */
export function addedFolders(
  disk: Disk,
  folders: Folders,
  project: string,
  env: Environment,
): string[] {
  return [
    claude.userFile(folders, env),
    gemini.userFile(folders, env),
    `${project}/.claude/settings.local.json`,
  ].flatMap((path) => {
    const text = disk.facts.read(disk.resolve(path).path);
    return text?.includes('Directories')
      ? addedIn(readJsonc(text).value).map((folder) => absolutePath(folder, project, folders.home))
      : [];
  });
}
