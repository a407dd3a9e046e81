import type { Decision, Finding } from '../decision.ts';
import { showHoles } from '../holes.ts';
import { withCommas } from '../limits.ts';
import type { Loss } from '../world/loss.ts';
import { below, isInside } from '../world/paths.ts';

const SHOWN_FINDINGS = 3;
const SHOWN_ITEMS = 4;

/**
 * Keeps other people's text from moving the cursor, starting a new line or reversing what is shown.
 */
export function printable(text: string): string {
  return showHoles(text).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) =>
      ({ '\n': '⏎', '\t': ' ' })[character] ??
      `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export const shorten = (text: string, length: number): string =>
  printable(text.length > length ? `${text.slice(0, length - 1)}…` : text);

export function formatSize(bytes: number): string {
  const unit = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${Math.round(bytes / 1024 ** unit)} ${['B', 'KB', 'MB', 'GB'][unit]}`;
}

export const relativeTo = (folder: string, path: string): string =>
  isInside(path, folder) && path !== folder ? below(path, folder) : path;

const KINDS = {
  edited: 'uncommitted edits',
  untracked: 'untracked',
  ignored: 'ignored by git',
  unversioned: 'not in git',
  staged: 'staged version',
};

export function describeLoss({ kind, path, size, partial, git }: Loss, cwd: string): string {
  if (kind === 'stash' || kind === 'commits')
    return shorten(kind === 'stash' ? `stash "${git?.label}"` : String(git?.label), 100);
  return `${shorten(relativeTo(cwd, path), 100)} (${partial ? 'and more in this folder' : KINDS[kind]}${size === undefined ? '' : `, ${formatSize(size)}`})`;
}

export const counted = (count: number, noun: string): string =>
  `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;

export function some<T>(items: T[], describe: (item: T) => string): string {
  return (
    items.slice(0, SHOWN_ITEMS).map(describe).join(', ') +
    (items.length > SHOWN_ITEMS ? ` and ${items.length - SHOWN_ITEMS} more` : '')
  );
}

function describeFinding(
  { rule, message, span, via, targets, lost }: Finding,
  source: string,
  cwd: string,
): string[] {
  const steps = via.length > SHOWN_ITEMS ? [...via.slice(0, 2), ...via.slice(-2)] : via;
  const chain = [
    shorten(source.slice(span.start, span.end).trim(), 100),
    ...steps.map(
      (step) =>
        `in ${shorten(step.name, 60)}, line ${step.line}: ${shorten(step.text.trim(), 100)}`,
    ),
  ];
  if (targets.length > 0)
    chain.push(
      [chain.pop(), some(targets, (target) => shorten(target, 200))]
        .filter(Boolean)
        .join('   →   '),
    );
  return [
    `lookfirst: ${printable(message)}  [${printable(rule)}]`,
    ...chain.map((line) => `  ${line}`),
    ...(lost.length > 0 ? [`  lost: ${some(lost, (loss) => describeLoss(loss, cwd))}`] : []),
  ];
}

/** What would happen, for a person or an agent. `source` is the text that the spans point into. */
export function formatFindings(
  { findings }: Pick<Decision, 'findings'>,
  source: string,
  cwd: string,
): string {
  const shown = findings
    .slice(0, SHOWN_FINDINGS)
    .flatMap((finding) => describeFinding(finding, source, cwd));
  const more = findings.length - SHOWN_FINDINGS;
  return [...shown, ...(more > 0 ? [`  and ${more} more findings`] : [])].join('\n');
}

/** What the agent should do instead. */
export function formatAdvice({ findings }: Pick<Decision, 'findings'>): string {
  const { rule, advice } = findings[0]!;
  // Where the guard could not see, spelling the call out is the right thing to do.
  const mayRetry = /^(?:code\/|guard\/(?:limit|hook-settings)|fs\/unknown-target)/.test(rule);
  return printable(advice) + (mayRetry ? '' : ' Do not retry in another form.');
}

export function formatStop(
  decision: Pick<Decision, 'findings'>,
  source: string,
  cwd: string,
): string {
  if (decision.findings.length === 0) return '';
  return `${formatFindings(decision, source, cwd)}\n${formatAdvice(decision)}`;
}
