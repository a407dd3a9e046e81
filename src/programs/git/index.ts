import { HOLE, isKnown } from '../../holes.ts';
import type { Call, Outcome } from '../../shell/call.ts';
import { withEntry, type Status } from '../../shell/state.ts';
import { quote } from '../../syntax/escapes.ts';
import type { GitChanges } from '../../world/git-changes.ts';
import { Stream } from '../../world/stream.ts';
import { parseOptions } from '../options.ts';
import { byName } from '../table.ts';
import { CHECKOUTS } from './checkouts.ts';
import { Git, NoAnswer, subcommand, type Subcommand } from './context.ts';
import { DISCARDING } from './discarding.ts';
import { headOf } from './history.ts';
import { push } from './push.ts';
import { REFS } from './refs.ts';
import { REMOVING } from './removing.ts';
import { SAVING } from './saving.ts';

const GLOBAL_OPTIONS = 'C= c= git-dir= work-tree= namespace= config-env= exec-path=? no-pager bare';
/** Settings and variables whose value git runs as a command. */
const COMMAND_SETTINGS =
  /^(?:core\.(?:pager|editor|sshCommand|fsmonitor)|sequence\.editor|diff\.external|pager\..*)$/i;
const CHANGES_FILES =
  /^(?:checkout|switch|restore|reset|clean|rm|stash|pull|merge|rebase|revert|cherry-pick)$/;
const COMMAND_VARIABLES = [
  'GIT_EDITOR',
  'GIT_SEQUENCE_EDITOR',
  'GIT_SSH_COMMAND',
  'GIT_PAGER',
  'GIT_EXTERNAL_DIFF',
];

const revParse: Subcommand = (git, args) => {
  if (!git.call.isHeard) return;
  const head = (): string | undefined =>
    git.follows() || git.repository
      ? headOf(git)?.replace(/^refs\/heads\/|^[\da-f]+$/, (prefix) =>
          prefix[0] === 'r' ? '' : 'HEAD',
        )
      : undefined;
  const answers: Record<string, () => string | undefined> = {
    '--show-toplevel': () => git.root ?? (git.isHidden ? undefined : ''),
    '--git-dir': () => git.repository?.gitDirectory,
    '--absolute-git-dir': () => git.repository?.gitDirectory,
    '--git-common-dir': () => git.repository?.commonDirectory,
    '--abbrev-ref HEAD': head,
    '--short HEAD': () => HOLE.number,
    HEAD: () => HOLE.number,
  };
  git.call.print(
    `${(Object.hasOwn(answers, args.join(' ')) ? answers[args.join(' ')]!() : undefined) ?? HOLE.unknown}\n`,
  );
};

const reads: Subcommand = (git, args) => {
  const output = args.find((word) => word.startsWith('--output='));
  if (output) git.call.files.write(git.absolute(output.slice('--output='.length)), Stream.UNKNOWN);
  // What git prints comes from its own store, not from the file of the same name.
  git.call.print(HOLE.unknown);
};

const OTHERS: Record<string, Subcommand> = {
  push,
  'rev-parse': revParse,
  [`status log diff show blame annotate grep ls-files ls-tree ls-remote cat-file rev-list describe shortlog show-ref for-each-ref merge-base name-rev
    symbolic-ref diff-tree diff-index diff-files check-ignore check-attr count-objects fsck remote help version whatchanged cherry range-diff hash-object archive`]:
    reads,
  'fetch pull cherry-pick revert am notes lfs mergetool sparse-checkout format-patch bundle update-index maintenance repack':
    (git) => git.call.runsUnseen(),
  config: subcommand('f|file= add get unset l|list', (git, { operands }) => {
    const [key, value] = operands[0] === 'set' ? operands.slice(1) : operands;
    if (key !== undefined && value !== undefined)
      git.update({ config: withEntry(git.changes.config, key, value) });
    git.call.print(HOLE.unknown);
  }),
  rebase: subcommand('x|exec= onto= s= X=', (git, options) => {
    git.call.runsUnseen();
    for (const text of options.values('x')) git.call.shell(text, { cwd: git.root });
  }),
  bisect: (git, [verb, ...command]) =>
    verb === 'run' ? git.call.exec(command) && undefined : git.call.runsUnseen(),
};

const subcommandFor = byName(OTHERS, SAVING, DISCARDING, REMOVING, REFS, CHECKOUTS);

function runAlias(git: Git, name: string, globals: string[], args: string[]): Status {
  const { call } = git;
  if (!isKnown(name))
    call.emit({ kind: 'run-unknown', cause: 'unknown', detail: 'the git subcommand' });
  const alias = git.settings(`alias.${name}`).at(-1);
  if (alias === undefined) return call.runsUnseen();
  const source = alias.startsWith('!')
    ? `${alias.slice(1)}${args.length > 0 ? ' "$@"' : ''}`
    : `set -f; git ${globals.map(quote).join(' ')} ${alias} "$@"`;
  return call.shell(
    { name: `git alias ${name}`, source },
    { parameters: ['git', ...args], cwd: alias.startsWith('!') ? git.root : undefined },
  );
}

function settingsFromEnvironment({ state }: Call, named: string[]): [string, string][] {
  const count = Math.min(Number(state.exported('GIT_CONFIG_COUNT')) || 0, 100);
  return [
    ...Array.from({ length: count }, (_, at): [string, string] => [
      state.exported(`GIT_CONFIG_KEY_${at}`) ?? '',
      state.exported(`GIT_CONFIG_VALUE_${at}`) ?? '',
    ]),
    ...named.map((pair): [string, string] => [
      pair.split('=')[0]!,
      state.exported(pair.split('=')[1] ?? '') ?? '',
    ]),
  ];
}

const differ = (a: GitChanges, b: GitChanges): boolean =>
  a.head !== b.head ||
  a.refs !== b.refs ||
  a.stashes !== b.stashes ||
  a.index.size !== b.index.size;

export function runGit(call: Call): Outcome {
  const { state } = call;
  // `git-reset` is `git reset`.
  const words = call.name.startsWith('git-') ? [call.name.slice(4), ...call.args] : call.args;
  const options = parseOptions(words, GLOBAL_OPTIONS, { inOrder: true });
  const [name = 'help', ...args] = options.operands;
  const end = args.indexOf('--') >>> 0;
  if (
    args[0] === '--help' ||
    (args.length === 1 && args[0] === '-h') ||
    (args.at(-1) === '--help' && end > args.length && !args.at(-2)?.startsWith('-'))
  )
    return call.printUnknown() ?? undefined;

  const spelled = options
    .values('C')
    .reduce(
      (folder, next) => (/^[/\uFDD0-\uFDD2]/.test(next) ? next : `${folder}/${next}`),
      state.cwd,
    );
  const config = [
    ...settingsFromEnvironment(call, options.values('config-env')),
    ...options
      .values('c')
      .map((pair): [string, string] => [
        pair.split('=', 1)[0]!,
        pair.includes('=') ? pair.slice(pair.indexOf('=') + 1) : 'true',
      ]),
  ];
  const commands = [
    ...config.filter(([key]) => COMMAND_SETTINGS.test(key)).map(([, text]) => text),
    ...COMMAND_VARIABLES.flatMap((variable) => state.variables.get(variable)?.text ?? []),
  ];
  for (const text of commands)
    call.shell(text, {
      input: Stream.TERMINAL,
      env: Object.fromEntries(COMMAND_VARIABLES.map((variable) => [variable, undefined])),
    });

  const run = subcommandFor(name);
  const context = new Git(call, run === reads ? spelled : call.files.locate(spelled).path, {
    gitDirectory: options.value('git-dir') ?? state.exported('GIT_DIR'),
    workTree: options.value('work-tree') ?? state.exported('GIT_WORK_TREE'),
    config,
  });
  context.name = name;
  const before = run === reads || run === push ? undefined : context.changes;
  try {
    return (
      (run
        ? run(context, args)
        : runAlias(context, name, words.slice(0, words.length - options.operands.length), args)) ??
      undefined
    );
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return void call.emit({
      kind: 'discard-git-work',
      certainty: 'unknown',
      detail: `git ${name} in ${context.root}, ${error.message}`,
    });
  } finally {
    if (before && context.isForeign && differ(before, context.changes))
      call.emit({ kind: 'edit', path: context.root });
    // What it did was not followed in full.
    if (call.analysis.disturbed && CHANGES_FILES.test(name) && context.root !== undefined)
      call.analysis.checkedOut.add(context.root);
  }
}
