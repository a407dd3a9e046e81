import { analyse, type Written } from './analyse.ts';
import { stricter, type Decision, type Finding, type Verdict } from './decision.ts';
import type { Effect, Invocation, TrackedEffect } from './effects.ts';
import { foldersOf, type Environment } from './folders.ts';
import { showHoles } from './holes.ts';
import { addedFolders, settingsFiles } from './hosts/settings-files.ts';
import { Budget, LimitError } from './limits.ts';
import { PACKAGE_ROOT } from './package-root.ts';
import { loadSettings, type Config, type Settings } from './policy/config.ts';
import { withCopiesCounted } from './policy/copies.ts';
import { hookChanges } from './policy/hook-changes.ts';
import { findingOf, judge, type Rulings } from './policy/judge.ts';
import { Places } from './policy/places.ts';
import { internalError, limitReached } from './policy/rules/guard.ts';
import { programFor } from './programs/index.ts';
import { assertRequest, type Circumstances, type Request } from './request.ts';
import type { Analysis } from './shell/analysis.ts';
import { fingerprint } from './store/overrides.ts';
import { quietly, sha256 } from './store/private-files.ts';
import { Disk } from './world/disk.ts';
import { Facts } from './world/facts.ts';
import { NO_KNOWLEDGE, type Knowledge } from './world/knowledge.ts';
import { isInside } from './world/paths.ts';
import { Pattern } from './world/pattern.ts';
import { realWorld } from './world/real-world.ts';
import { Unsaved } from './world/unsaved.ts';
import type { World } from './world/world.ts';

export interface GuardOptions {
  /** Takes the place of the user's configuration file. A project's file still applies. */
  config?: Config;
  /** Takes the place of the real disk and git. */
  world?: World;
  /**
   * The guard's own environment: where its folders are, and by default what commands start with.
   */
  env?: Environment;
}

/** What only the hook knows or needs. */
export interface HookOptions extends GuardOptions {
  milliseconds?: number;
  knowledge?: Knowledge;
  written?: Written;
  protectsProgram?: boolean;
}

/** Where a request takes place, and under which configuration. */
export interface Situation {
  disk: Disk;
  settings: Settings;
  places: Places;
}

/** A decision, with what the hook and `explain` need beyond it. */
export interface Inspection extends Omit<Rulings, 'findings'> {
  decision: Decision;
  effects: TrackedEffect[];
  invocations(): Invocation[];
  analyses: Analysis[];
  /** The resources that the call has made if it succeeds. */
  made: string[];
  project?: string;
  settings?: Settings;
  /** What kept the call from being checked. */
  failure?: unknown;
}

export function projectOf(disk: Disk, { cwd, project, startedIn }: Circumstances): string {
  const folder = disk.resolve(project ?? startedIn ?? cwd).path;
  return project === undefined ? (disk.facts.repositoryOf(folder)?.root ?? folder) : folder;
}

function publicEffect({
  losses: _losses,
  content: _content,
  mayBePrecious: _precious,
  program: _program,
  resolved: _resolved,
  ...effect
}: TrackedEffect): Effect {
  return {
    ...effect,
    path: effect.path && showHoles(effect.path),
    detail: effect.detail && showHoles(effect.detail),
  };
}

export function decisionOf(findings: Finding[], effects: Effect[], warnings: string[]): Decision {
  return {
    verdict: findings.reduce(
      (verdict: Verdict, finding) => stricter(verdict, finding.verdict),
      'allow',
    ),
    findings,
    effects,
    warnings,
  };
}

/** The decision on a call that could not be checked. */
export function refusal(error: unknown): Decision {
  const cause = error instanceof Error ? error.message : String(error);
  return decisionOf(
    [
      findingOf(
        error instanceof LimitError ? limitReached : internalError,
        'deny',
        { span: { start: 0, end: 0 }, via: [] },
        cause,
      ),
    ],
    [],
    [],
  );
}

export function situate(request: Circumstances, options: HookOptions): Situation {
  const env = options.env ?? process.env;
  const folders = foldersOf(env);
  const facts = new Facts(options.world ?? realWorld(env), new Budget(options.milliseconds));
  const disk = new Disk(facts);
  const project = projectOf(disk, request);
  const settings = loadSettings(disk, folders, project, options.config);
  const places = new Places({
    disk,
    folders,
    env,
    project,
    settings,
    addedFolders: () => [...(request.folders ?? []), ...addedFolders(disk, folders, project, env)],
    programFiles: options.protectsProgram
      ? [`${PACKAGE_ROOT}/dist`, `${PACKAGE_ROOT}/grammars`]
      : [],
    knowledge: options.knowledge ?? NO_KNOWLEDGE,
    since: request.since,
  });
  return { disk, settings, places };
}

function inspectOrThrow(request: Request, options: HookOptions): Inspection {
  assertRequest(request);
  const env = options.env ?? process.env;
  const folders = foldersOf(env);
  const { disk, settings, places } = situate(request, options);
  const { facts } = disk;
  const { project } = places;
  const unsaved = new Unsaved(facts, places);
  const isGuardProgram = (path: string): boolean =>
    isInside(path, `${PACKAGE_ROOT}/dist`) || path.endsWith('/lookfirst.cjs');
  const watched = new Set(settings.customRules.map((rule) => rule.program));
  const analyses = analyse(
    request,
    request.env ?? env,
    {
      facts,
      unsaved,
      home: folders.home,
      platform: process.platform,
      programFor,
      watched,
      isGuardProgram,
    },
    options.written,
  );

  const predicted = analyses
    .flatMap((analysis) => analysis.effects)
    .filter((effect) => !('typed' in request && request.typed && effect.cause === 'syntax'));
  const effects = options.knowledge ? withCopiesCounted(predicted, options.knowledge) : predicted;
  const invocations = (): Invocation[] => analyses.flatMap((analysis) => analysis.invocations);
  places.newWorktrees.push(...analyses.flatMap((analysis) => analysis.newWorktrees));
  const { findings, ...rulings } = judge(effects, {
    invocations,
    isApproved: (key) =>
      places.knowledge.isApproved(key) ||
      (settings.allowed.size > 0 && settings.allowed.has(sha256(key))),
    settings,
    places,
    isProtectedBranch: (name) =>
      settings.protectedBranches.some((pattern) =>
        new Pattern(pattern, facts.budget).matches(name),
      ),
    hookChange: hookChanges(facts, () =>
      settingsFiles(folders, project, env).map((file) => ({
        ...file,
        path: places.real(file.path),
      })),
    ),
    isEstablished(file) {
      const zone = places.zoneOf(file);
      return (
        zone === 'outside' ||
        (zone === 'project' && facts.repositoryOf(file)?.changesAt(file)?.length === 0)
      );
    },
  });
  return {
    decision: decisionOf(findings, effects.map(publicEffect), settings.warnings),
    effects,
    invocations,
    analyses,
    made: analyses.flatMap(({ made }) => made),
    ...rulings,
    project,
    settings,
  };
}

function failedInspection(failure: unknown): Inspection {
  const nothing = { effects: [], analyses: [], made: [], approvals: [], areApprovable: false };
  return { ...nothing, decision: refusal(failure), invocations: () => [], failure };
}

function inspectOrRefuse(request: Request, options: HookOptions): Inspection {
  try {
    return inspectOrThrow(request, options);
  } catch (failure) {
    const situation = quietly(() => situate(request, options));
    return {
      ...failedInspection(failure),
      project: situation?.places.project,
      settings: situation?.settings,
    };
  }
}

/**
 * The one entry point behind the hook, the command line and the library. It never throws, and a
 * failure is never an allow.
 */
export function inspect(request: Request, options: HookOptions): Inspection {
  const inspection = inspectOrRefuse(request, options);
  const { decision, settings } = inspection;
  const mayBeGranted =
    decision.verdict !== 'allow' && settings !== undefined && settings.allowed.size > 0;
  if (!mayBeGranted || !settings.allowed.has(fingerprint(request))) return inspection;
  return {
    ...inspection,
    approvals: [],
    decision: decisionOf([], decision.effects, decision.warnings),
  };
}
