import { existsSync } from 'node:fs';
import type { Finding } from '../decision.ts';
import type { Invocation } from '../effects.ts';
import { isKnown } from '../holes.ts';
import type { Inspection } from '../inspect.ts';
import { isReadingProgram } from '../programs/reading-only.ts';
import { describeAction, type Request } from '../request.ts';
import { redact } from '../store/redact.ts';
import { childOf, nameOf } from '../world/paths.ts';

// No list of patterns finds every secret, so a stored word must show that it is none.

const HIDDEN = '…';
const MAX_WORDS = 24;
const MAX_STEPS = 3;
const MAX_CHARACTERS = 300;

const VERBS = `clear delete destroy down drop dropdb flushall flushdb kill prune purge remove reset
  rm rmdir terminate truncate uninstall wipe`.split(/\s+/);
const NOUNS = `branch bucket cluster column container database db deployment image index instance
  namespace node pod pvc repo schema service stack stash table tag view volume worktree`.split(
  /\s+/,
);
const COMMON_WORDS = new Set([
  ...VERBS,
  ...NOUNS,
  ...`add all allow alter amend api apply archive bash build check checkout cherry-pick clean clone
  commit compose config configure cp create depth deploy dev diff exec execdir exists expire fetch
  filter-branch filter-repo fix fmt format from gc generate get git head if init install lint log
  login main master maxdepth merge migrate mv name npm origin pop publish pull push pytest python
  python3 rebase reflog restore revert run set sh start status submodule switch sync system test
  type undo up update upgrade venv`.split(/\s+/),
]);
const LONG_OPTION = /^(--[a-z][a-z\d-]{0,30})(?:=(.*))?$/s;
const URL_START = /^([a-z][a-z\d+.-]{0,15}:\/\/)(?:[^/]*@)?([\w.-]+(?::\d+)?)(?=[/?#]|$)/i;
/** Short, and without the mix of letters and digits that a key has. */
const PLAIN_NAME = /^(?=.{1,40}$)[a-z]+(?:[_./-][a-z]+)*\d{0,3};?$/i;

class Reducer {
  private readonly changed: Set<string>;

  constructor(
    private readonly cwd: string,
    { effects }: Pick<Inspection, 'effects'>,
  ) {
    const made = effects.filter(({ missing, machine }) => !missing && !machine);
    this.changed = new Set(made.flatMap(({ path }) => (path ? nameOf(path) : [])));
  }

  step({ argv: [program = '', ...args] }: Invocation): string {
    const name = /^[\w.+[:-]{1,30}$/.test(nameOf(program)) ? nameOf(program) : HIDDEN;
    const words = this.words([name, ...args.slice(0, MAX_WORDS)]).slice(1);
    const shown = [name, ...words, ...(args.length > MAX_WORDS ? [HIDDEN] : [])];
    return shown.filter((word, at) => word !== HIDDEN || shown[at - 1] !== HIDDEN).join(' ');
  }

  private words(words: string[]): string[] {
    let destroys = false;
    return words.map((word, at) => {
      const before = words[at - 1]?.toLowerCase() ?? '';
      destroys ||= VERBS.includes(before);
      // What is destroyed must be named, or a person could not decide.
      const namesTarget = destroys && (VERBS.includes(before) || NOUNS.includes(before));
      return namesTarget && PLAIN_NAME.test(word) ? word : this.word(word);
    });
  }

  private word(word: string): string {
    if (COMMON_WORDS.has(word.toLowerCase().replace(/^-/, ''))) return word;
    const [, option, value] = LONG_OPTION.exec(word) ?? [];
    if (option) return value === undefined ? option : `${option}=${this.word(value)}`;
    if (/^(?:-[a-zA-Z]{0,3}|--|[+;]|\{\}|\.\/\.\.\.)$/.test(word)) return word;
    // A value may follow a short option without a space.
    if (word.startsWith('-')) return word.slice(0, 2) + HIDDEN;
    const [, scheme, host] = URL_START.exec(word) ?? [];
    if (host) return `${scheme}${host}/${HIDDEN}`;
    return this.isPath(word) ? word : HIDDEN;
  }

  private isPath(word: string): boolean {
    if (word === '' || word.length > 200 || !isKnown(word)) return false;
    const path = word.startsWith('/') ? word : childOf(this.cwd, word);
    return this.changed.has(nameOf(word)) || existsSync(path);
  }
}

const finished = (text: string): string => redact(text).slice(0, MAX_CHARACTERS);

const isBeside = (program: string): boolean =>
  isReadingProgram(program) || /^(?:set|export|source|\.)$/.test(program);

/** A wrapper and the program that it starts are one step. */
function outermost(invocations: Invocation[]): Invocation[] {
  const starts = new Map<number, Invocation>();
  for (const invocation of invocations) {
    if (!starts.has(invocation.span.start)) starts.set(invocation.span.start, invocation);
  }
  return [...starts.values()];
}

/** A call in a few words for the journal, without the values that may be secret. */
export function labelOf(request: Request, inspection: Inspection): string {
  if ('patch' in request) return 'patch';
  if (!('command' in request)) return finished(describeAction(request));
  const steps = outermost(inspection.invocations());
  const writing = steps.filter(({ argv }) => !isBeside(argv[0] ?? ''));
  const shown = writing.length > 0 ? writing : steps;
  const reducer = new Reducer(request.cwd, inspection);
  const texts = shown.slice(0, MAX_STEPS).map((step) => reducer.step(step));
  return finished([...texts, ...(shown.length > MAX_STEPS ? [HIDDEN] : [])].join('; ') || HIDDEN);
}

/** The step that was stopped, in the same way. */
export function offendingStep(request: Request, inspection: Inspection, finding: Finding): string {
  const inSpan = inspection.invocations().filter(({ span }) => span.start === finding.span.start);
  // Code that we could not read came from another step, which a person needs to see too.
  const isAlone = inSpan.length > 0 && !finding.rule.startsWith('code/');
  if (!('command' in request) || !isAlone) return labelOf(request, inspection);
  const innermost = finding.via.at(-1);
  const inScript = inSpan.find(({ via }) => innermost && via.at(-1)?.text === innermost.text);
  const reducer = new Reducer(request.cwd, inspection);
  const steps = [inSpan[0]!, ...(inScript ? [inScript] : [])];
  return finished(steps.map((step) => reducer.step(step)).join(' → '));
}

/** A target is a path or our own words, unless it repeats the call. Those are left to the step. */
export function storedTargets({ rule, targets }: Finding): string[] {
  const isOurWords = /^(?:fs|git|guard|resource|secret|strict)\//.test(rule);
  const kept = targets.filter((target) => isOurWords || /^\/\S*$/.test(target));
  const withoutLogin = (target: string): string =>
    target.replace(/\S*:\/\/\S*/g, (url) => {
      const [, scheme, host] = URL_START.exec(url) ?? [];
      return host ? `${scheme}${host}/${HIDDEN}` : HIDDEN;
    });
  return kept.slice(0, 10).map(withoutLogin).map(finished);
}
