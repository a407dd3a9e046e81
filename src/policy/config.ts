import { resolve } from 'node:path/posix';
import { SEVERITY, type Verdict } from '../decision.ts';
import { PROJECT_CONFIG, userConfigPath, type Folders } from '../folders.ts';
import { readJsonc } from '../jsonc.ts';
import type { Disk } from '../world/disk.ts';
import { childOf } from '../world/paths.ts';
import { configSchema, keepValid } from './config-schema.ts';
import type { Rule } from './rule.ts';
import { RULES } from './rules/index.ts';

export interface CustomRule {
  id: string;
  program: string;
  subcommand?: string;
  options?: string[];
  unless?: string[];
  verdict?: 'ask' | 'deny';
  message: string;
  advice?: string;
  examples?: { stops?: string[]; passes?: string[] };
}

/** The contents of a configuration file. */
export interface Config {
  version?: 1;
  preset?: 'default' | 'strict';
  rules?: Record<string, Verdict>;
  paths?: { writable?: string[]; protected?: string[]; disposable?: string[] };
  protectedBranches?: string[];
  customRules?: CustomRule[];
  checkpoints?: boolean;
}

/** All configuration that applies to one call, with absolute paths. */
export class Settings {
  strict = false;
  checkpoints = true;
  readonly writable: string[] = [];
  readonly protected: string[] = [];
  readonly disposable: string[] = [];
  readonly protectedBranches: string[] = [];
  readonly customRules: CustomRule[] = [];
  readonly warnings: string[] = [];
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly home: string,
    private readonly project: string,
  ) {}

  verdictOf(rule: Pick<Rule, 'id' | 'verdict'>): Verdict {
    return this.verdicts.get(rule.id) ?? (this.strict ? 'deny' : rule.verdict);
  }

  /** Lays a configuration over what is there. Gives the settings that were left out because they would loosen it. */
  add(config: Config, mayLoosen: boolean): string[] {
    const skipped: string[] = [];
    const loosening = (name: string, loosens: boolean, apply: () => void): void =>
      void (loosens && !mayLoosen ? skipped.push(name) : apply());
    const absolute = (paths: string[] = []): string[] =>
      paths.map((path) =>
        resolve(
          this.project,
          path.replace(/^~(?=\/|$)/, () => this.home),
        ),
      );
    const { preset, paths = {}, checkpoints } = config;
    if (preset)
      loosening(
        'preset',
        this.strict && preset === 'default',
        () => (this.strict = preset === 'strict'),
      );
    for (const [id, verdict] of Object.entries(config.rules ?? {})) {
      loosening(
        `rules.${id}`,
        SEVERITY[verdict] < SEVERITY[this.verdictOf(RULES.find((rule) => rule.id === id)!)],
        () => this.verdicts.set(id, verdict),
      );
    }
    for (const key of ['writable', 'disposable'] as const)
      loosening(`paths.${key}`, Boolean(paths[key]?.length), () =>
        this[key].push(...absolute(paths[key])),
      );
    // A user who has turned copies off, perhaps because of secrets, is not overruled by a project.
    if (checkpoints === false)
      loosening('checkpoints', this.checkpoints, () => (this.checkpoints = false));
    this.protected.push(...absolute(paths.protected));
    this.protectedBranches.push(...(config.protectedBranches ?? []));
    this.customRules.push(...(config.customRules ?? []));
    return skipped;
  }

  /** What is valid in a broken file still applies, but after a syntax error only where it tightens. */
  addFile(path: string, text: string | undefined, trusted: boolean): void {
    if (text === undefined) return void this.warnings.push(`${path}:1: the file cannot be read`);
    const { value, error, lineOf } = readJsonc(text);
    if (error) this.warnings.push(`${path}:${error}`);
    const config = keepValid(
      value,
      configSchema(),
      (at, cause) => void (error || this.warnings.push(`${path}:${lineOf(at)}: ${cause}`)),
    ) as Config | undefined;
    const skipped = this.add(config ?? {}, trusted && !error);
    if (skipped.length > 0 && !error)
      this.warnings.push(
        `${path}: ${skipped.join(', ')} would loosen the guard; the user can accept that with lookfirst trust`,
      );
    return undefined;
  }
}

/** Trust is a copy of the project's file, so any change to the file ends it. */
export const trustPath = (folders: Folders, project: string): string =>
  `${folders.state}/trusted/v1${childOf(project, PROJECT_CONFIG)}`;

/** Reads the user's file, or takes `given` in its place, and then the project's file. */
export function loadSettings(
  disk: Disk,
  folders: Folders,
  project: string,
  given?: Config,
): Settings {
  const settings = new Settings(folders.home, project);
  const read = (path: string): string | undefined => disk.facts.read(disk.resolve(path).path);
  const [userFile, projectFile] = [userConfigPath(folders), childOf(project, PROJECT_CONFIG)];
  if (given) settings.add(given, true);
  else if (disk.facts.stat(userFile)) settings.addFile(userFile, read(userFile), true);
  if (disk.facts.stat(projectFile)) {
    const text = read(projectFile);
    settings.addFile(projectFile, text, read(trustPath(folders, project)) === text);
  }
  return settings;
}
