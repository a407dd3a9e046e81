import type { Assignment, Part, Redirect, Simple, Statement, Word } from '../syntax/tree.ts';
import { byName } from './table.ts';

/** Takes a program's arguments, and says whether with these it only reads. */
type ArgumentTest = (args: string[]) => boolean;

/** No argument makes these write a file or start a program. */
const ALWAYS_READING = new Set(
  `: [ basename cat cd cmp column comm cut date df diff dirname du echo egrep false fgrep fold grep
  head id jq ls lsof md5sum nl od paste pgrep printenv ps pwd readlink realpath rev seq sha1sum
  sha256sum shasum sleep stat tac tail test tr true type uname wc which whoami`.split(/\s+/),
);

const READING_GIT =
  /^(?:blame|cat-file|check-ignore|describe|diff|diff-tree|for-each-ref|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|shortlog|show|show-ref|status)$/;
const LISTING_GIT =
  /^(?:branch(?: (?:-[arv]+|--all|--list|--show-current))*|remote(?: -v)?|(?:stash|worktree) list|tag)$/;
const PRINTING_SED = /^(?:(?:\d+|\$|\/[^/\\]*\/)(?:,(?:\+?\d+|\$|\/[^/\\]*\/))?[pq];? *)+$/;

const without =
  (option: RegExp): ArgumentTest =>
  (args) =>
    !args.some((word) => option.test(word));

function gitReads(args: string[]): boolean {
  if (args[0] === '--no-pager') return gitReads(args.slice(1));
  if (args[0] === '-C') return gitReads(args.slice(2));
  if (LISTING_GIT.test(args.join(' '))) return true;
  return READING_GIT.test(args[0] ?? '') && without(/^--(?:ou|op|ext|textc|filters)|^-\w*O/)(args);
}

const testFor = byName<ArgumentTest>({
  git: gitReads,
  find: without(/^-(?:delete|exec|ok|fprint|fls)/),
  rg: without(/^--(?:pre|hostname-bin)/),
  sort: without(/^-[^-]*o|^--(?:o|co)/),
  tree: without(/^-[^-]*[oR]/),
  printf: without(/^-v/),
  uniq: (args) => args.every((word) => word.startsWith('-')),
  sed: ([first, script = '', ...files]) =>
    first === '-n' && PRINTING_SED.test(script) && without(/^-/)(files),
});

export const isReadingProgram = (name: string): boolean => ALWAYS_READING.has(name);

function literalOf(parts: Part[]): string | undefined {
  const texts = parts.map((part) => (part.type === 'text' ? part.text : undefined));
  return texts.includes(undefined) ? undefined : texts.join('');
}

function partReads(part: Part): boolean {
  if (part.type === 'command' || part.type === 'process') return onlyReads(part.body);
  if (part.type !== 'parameter') return part.type === 'text';
  // Bash evaluates a subscript, an offset or an indirect name, and may run what it finds there.
  const isPlain = !part.index && part.prefix !== '!' && !/^[:@]$/.test(part.operator ?? '');
  return isPlain && [...(part.operand ?? []), ...(part.second ?? [])].every(partReads);
}

const wordReads = ({ parts }: Word): boolean => parts.every(partReads);

function redirectReads({ operator, target }: Redirect): boolean {
  const literal = literalOf(target);
  if (operator.startsWith('<') && operator !== '<>') return target.every(partReads);
  return literal === '/dev/null' || (operator === '>&' && /^(?:\d|-)$/.test(literal ?? ''));
}

/** A variable in capitals may tell a program to start another. */
function assignmentReads({ name, index, elements, value }: Assignment): boolean {
  const isHarmless = /^(?:[a-z_][a-z\d_]*|LANG|LC_\w+|NO_COLOR|TZ)$/.test(name) && name !== 'path';
  return isHarmless && !index && !elements && value.every(partReads);
}

function commandReads({ assignments, words, redirects }: Simple): boolean {
  if (!assignments.every(assignmentReads) || !redirects.every(redirectReads)) return false;
  if (words.length === 0) return true;
  const [name = '', ...args] = words.map(({ parts }) => literalOf(parts));
  if (ALWAYS_READING.has(name)) return words.every(wordReads);
  return args.every((word) => word !== undefined) && (testFor(name)?.(args) ?? false);
}

/** Whether a command is known to change nothing, so that no copy is needed before it runs. */
export function onlyReads(statement: Statement): boolean {
  switch (statement.type) {
    case 'simple':
      return commandReads(statement);
    case 'sequence':
      return statement.statements.every(onlyReads);
    case 'pipeline':
      return statement.stages.every(onlyReads);
    case 'chain':
      return (
        onlyReads(statement.first) && statement.rest.every((link) => onlyReads(link.statement))
      );
    case 'not':
    case 'subshell':
      return onlyReads(statement.body);
    case 'redirected':
      return statement.redirects.every(redirectReads) && onlyReads(statement.body);
    case 'for':
      return (
        /^[a-z]/.test(statement.name) &&
        (statement.words ?? []).every(wordReads) &&
        onlyReads(statement.body)
      );
    case 'if': {
      const parts = statement.branches.flatMap(({ condition, body }) => [condition, body]);
      return parts.every(onlyReads) && (!statement.otherwise || onlyReads(statement.otherwise));
    }
    default:
      return false;
  }
}
