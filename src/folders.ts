import { homedir } from 'node:os';
import { withoutFinalSlash } from './world/paths.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where lookfirst keeps things for one user. */
export interface Folders {
  home: string;
  /** The XDG folder that holds every program's configuration. */
  configHome: string;
  config: string;
  /** The log, the journal, overrides and trust. */
  state: string;
  /** The launcher that hosts call. */
  data: string;
}

export const PROJECT_CONFIG = '.lookfirst.jsonc';

export const userConfigPath = (folders: Folders): string => `${folders.config}/config.jsonc`;

export function foldersOf(env: Environment): Folders {
  // The XDG specification says to ignore a relative path.
  const absolute = (path: string | undefined): string | undefined =>
    path?.startsWith('/') ? withoutFinalSlash(path) : undefined;
  const home = absolute(env.HOME) ?? homedir();
  const configHome = absolute(env.XDG_CONFIG_HOME) ?? `${home}/.config`;
  return {
    home,
    configHome,
    config: `${configHome}/lookfirst`,
    state: `${absolute(env.XDG_STATE_HOME) ?? `${home}/.local/state`}/lookfirst`,
    data: `${absolute(env.XDG_DATA_HOME) ?? `${home}/.local/share`}/lookfirst`,
  };
}
