import { SEVERITY, type Verdict } from '../decision.ts';
import { PROJECT_CONFIG, userConfigPath, type Folders } from '../folders.ts';
import { readJsonc } from '../jsonc.ts';
import type { Disk } from '../world/disk.ts';
import { absolutePath, entriesOf, type PathEntry } from '../world/path-set.ts';
import { childOf, isInside } from '../world/paths.ts';
import { configSchema, keepValid } from './config-schema.ts';
import type { Rule } from './rule.ts';
import { RULES } from './rules/index.ts';

export interface CustomRule {
  id: string;
  program: string;
  subcommand?: string;
  options?: string[];
  unless?: string[];
  verdict?: Verdict;
  message?: string;
  advice?: string;
  examples?: { stops?: string[]; passes?: string[] };
}

/** One invocation that passes in one project. `lookfirst allow --always` writes these. */
export interface LastingGrant {
  project: string;
  /** A hash, since the invocation itself may hold secrets. */
  invocation: string;
  note?: string;
}

/** The contents of a configuration file. */
export interface Config {
  version?: 1;
  preset?: 'default' | 'strict';
  rules?: Record<string, Verdict>;
  paths?: { writable?: string[]; protected?: string[]; disposable?: string[] };
  protectedBranches?: string[];
  customRules?: CustomRule[];
  allowed?: LastingGrant[];
  checkpoints?: boolean;
}

/** All configuration that applies to one call, with absolute paths. */
export class Settings {
  strict = false;
  checkpoints = true;
  readonly writable: PathEntry[] = [];
  readonly protected: PathEntry[] = [];
  readonly disposable: PathEntry[] = [];
  readonly protectedBranches: string[] = [];
  readonly customRules: CustomRule[] = [];
  /** The hashes of the invocations that pass in this project. */
  readonly allowed = new Set<string>();
  readonly warnings: string[] = [];
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly home: string,
    private readonly project: string,
  ) {}

  verdictOf(rule: Pick<Rule, 'id' | 'verdict'>): Verdict {
    return this.verdicts.get(rule.id) ?? (this.strict ? 'deny' : rule.verdict);
  }

  /** Whether the user has fixed a rule's verdict, for all that the rule applies to. */
  isChosen(rule: Pick<Rule, 'id'>): boolean {
    return this.strict || this.verdicts.has(rule.id);
  }

  /**
   * Lays a configuration over what is there. Gives the settings that were left out because they
   * would loosen it.
   */
  add(config: Config, mayLoosen: boolean, project = this.project): string[] {
    const skipped: string[] = [];
    const loosening = (name: string, loosens: boolean, apply: () => void): void =>
      void (loosens && !mayLoosen ? skipped.push(name) : apply());
    const absolute = (paths: string[] = []): PathEntry[] =>
      paths.flatMap((path) => entriesOf(path, project, this.home));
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
    for (const rule of config.customRules ?? []) {
      loosening(`the custom rule ${rule.id}`, rule.verdict === 'allow', () =>
        this.customRules.push(rule),
      );
    }
    const granted = config.allowed?.filter(
      (grant) => absolutePath(grant.project, project, this.home) === this.project,
    );
    loosening('allowed', Boolean(granted?.length), () => {
      for (const { invocation } of granted ?? []) this.allowed.add(invocation);
    });
    return skipped;
  }

  /**
   * What is valid in a broken file still applies, but after a syntax error only where it tightens.
   */
  addFile(path: string, text: string | undefined, trusted: boolean, project = this.project): void {
    if (text === undefined) return void this.warnings.push(`${path}:1: the file cannot be read`);
    const { value, error, lineOf, duplicates } = readJsonc(text);
    for (const cause of error ? [error] : duplicates()) this.warnings.push(`${path}:${cause}`);
    const config = keepValid(
      value,
      configSchema(),
      (at, cause) => void (error || this.warnings.push(`${path}:${lineOf(at)}: ${cause}`)),
    ) as Config | undefined;
    const skipped = this.add(config ?? {}, trusted && !error, project);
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

/** The folders whose file applies: the repository's root, and the project's if it lies deeper. */
export function configuredFolders(disk: Disk, project: string, home: string): string[] {
  const root = disk.facts.repositoryOf(project)?.root ?? project;
  return root === project || isInside(home, root) ? [project] : [root, project];
}

/** Reads the user's file, or takes `given` in its place, and then the project's. */
export function loadSettings(
  disk: Disk,
  folders: Folders,
  project: string,
  given?: Config,
): Settings {
  const settings = new Settings(folders.home, project);
  const read = (path: string): string | undefined => disk.facts.read(disk.resolve(path).path);
  const userFile = userConfigPath(folders);
  if (given) settings.add(given, true);
  else if (disk.facts.stat(userFile)) settings.addFile(userFile, read(userFile), true);
  for (const folder of configuredFolders(disk, project, folders.home)) {
    const file = childOf(folder, PROJECT_CONFIG);
    if (!disk.facts.stat(file)) continue;
    const text = read(file);
    settings.addFile(file, text, read(trustPath(folders, folder)) === text, folder);
  }
  return settings;
}
