import type { Finding } from '../decision.ts';
import type { TrackedEffect } from '../effects.ts';
import type { Inspection } from '../inspect.ts';
import { asFile } from '../journal/entries.ts';
import type { Journal, Scope } from '../journal/journal.ts';
import { nearestIn, toBytePath, toText, type BytePath } from '../journal/names.ts';
import type { Tree } from '../journal/store/tree.ts';
import { findingOf } from '../policy/judge.ts';
import { formatSize, printable, relativeTo, shorten, some } from '../policy/message.ts';
import { noCheckpoint } from '../policy/rules/guard.ts';
import { quietly } from '../store/private-files.ts';
import type { Loss } from '../world/loss.ts';
import { isInside } from '../world/paths.ts';

/** The files of a project that should have a copy and have none, and folders that were not read. */
export const gapsIn = (tree: Tree): BytePath[] =>
  [...tree.gaps].filter((path) => !asFile(tree.get(path))?.scratch);

export function describeGaps(tree: Tree, folder: BytePath): string {
  return some(gapsIn(tree), (path) => {
    const file = asFile(tree.get(path));
    const name = shorten(toText(relativeTo(folder, path)), 100);
    if (!file) return `${name}/ (not read)`;
    return `${name} (${file.held === 'too-large' ? `too large, at ${formatSize(file.size)}` : 'not read'})`;
  });
}

/** Tells of whatever the promise does not cover. What cannot be mended is said only once. */
export function reportGaps(journal: Journal, scope: Scope): void {
  const { failure, project } = journal;
  const say = (topic: string, text: string): void => journal.sayOnce(topic, `lookfirst: ${text}`);
  if (failure) {
    journal.notices.push(
      `lookfirst: no copy of new work can be kept: ${printable(failure.message)}.`,
    );
  } else if (!scope.folders?.includes(scope.root)) {
    const folder = printable(toText(scope.root));
    say(
      'wide',
      `${folder} is never copied whole, so only files that a call names can be restored.`,
    );
  } else if (project && gapsIn(project.state.tree).length > 0) {
    say('gaps', `no copy is kept of ${describeGaps(project.state.tree, scope.workTree)}.`);
  }
}

const destroys = ({ kind, machine, rewrite }: TrackedEffect): boolean =>
  !machine && rewrite !== 'revised' && /^(?:delete|overwrite|discard-git-work)$/.test(kind);

/** The work that an effect destroys and of which there is no copy. Git is asked only if need be. */
function uncopiedIn(effect: TrackedEffect, { project }: Journal, gaps: Set<BytePath>): Loss[] {
  const path = toBytePath(effect.path ?? '');
  const isFollowed = project !== undefined && nearestIn(project.state.roots, path) !== undefined;
  const meetsGap = [...gaps].some((gap) => isInside(gap, path) || isInside(path, gap));
  if (!effect.losses || (isFollowed && !meetsGap)) return [];
  const unknown: Loss = { kind: 'unversioned', path: effect.path ?? '' };
  const losses = quietly(effect.losses) ?? [unknown];
  const lacksCopy = (loss: Loss): boolean => {
    const at = toBytePath(loss.path);
    if (!project || !nearestIn(project.state.roots, at)) return true;
    return nearestIn(gaps, at) !== undefined || (loss.partial === true && meetsGap);
  };
  return losses.filter((loss) => !loss.link && loss.size !== 0 && lacksCopy(loss));
}

/** A name that is not UTF-8 cannot be looked up, but it would be among the gaps. */
function isKept({ path, git }: Loss, { project }: Journal): boolean {
  if (!project) return false;
  const entry = project.state.tree.get(toBytePath(git?.root ?? path));
  return path.includes('\uFFFD') || (entry !== undefined && entry.type !== 'regenerable');
}

/** Whether all that a call is predicted to destroy has a copy, and if not, the question to ask. */
export function coverageOf(
  { effects, settings, decision }: Inspection,
  journal: Journal,
): { whole: boolean; finding?: Finding } {
  const gaps = new Set(journal.project && gapsIn(journal.project.state.tree));
  for (const effect of effects.filter(destroys)) {
    const uncopied = uncopiedIn(effect, journal, gaps);
    if (uncopied.length === 0) continue;
    const verdict = settings!.verdictOf(noCheckpoint);
    if (verdict === 'allow') return { whole: false };
    return {
      whole: false,
      finding: findingOf(noCheckpoint, verdict, effect, effect.path, uncopied),
    };
  }
  return {
    whole: decision.findings.every(({ lost }) => lost.every((loss) => isKept(loss, journal))),
  };
}
