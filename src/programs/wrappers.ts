import { HOLE } from '../holes.ts';
import type { Call, Launch, Program } from '../shell/call.ts';
import type { Status } from '../shell/state.ts';
import { Stream } from '../world/stream.ts';
import { parseOptions } from './options.ts';
import { byName, fromRows, program, type ProgramTable } from './table.ts';

/** A program whose job is to run another. */
interface Wrapper {
  /**
   * Subcommands that run a command, such as `run|exec`. With any other, it is an unknown program.
   */
  after?: string;
  options?: string;
  /** Operands that stand before the command, such as a time limit. */
  skip?: number;
  /** The words are joined and given to a shell. */
  joins?: boolean;
  /**
   * The option that holds shell text, the one that sets the folder, and the one that names a file
   * to write.
   */
  script?: string;
  cwd?: string;
  writes?: string;
  /** `NAME=value` may stand before the command. */
  assigns?: boolean;
  /** With one of these options, nothing is run. */
  inert?: string[];
}

const WRAPPERS: Record<string, Wrapper> = {
  'sudo doas pkexec run0': {
    options: 'u|user= g|group= p|prompt= C= D|chdir= h= r= t= T= U= l|list s|shell i|login',
    cwd: 'D',
    assigns: true,
    inert: ['l'],
  },
  'su runuser': { options: 'c|command= s|shell= u|user= g=', script: 'c' },
  'nohup setsid chronic unbuffer noglob nocorrect busybox toybox coreutils shx fakeroot eatmydata proxychains torsocks unshare valgrind entr -':
    {},
  'nice ionice': { options: 'n|adjustment= c|class=' },
  'timeout gtimeout': { options: 's|signal= k|kill-after=', skip: 1 },
  'repeat taskset chrt chroot gosu su-exec faketime': { skip: 1 },
  'time gtime': { options: 'f|format= o|output=', writes: 'o' },
  'strace ltrace': { options: 'o|output= e= p= s= E= u= P=', writes: 'o' },
  stdbuf: { options: 'i|input= o|output= e|error=' },
  caffeinate: { options: 't= w=' },
  'xcrun arch xvfb-run systemd-run': { options: 'sdk= s|server-args= n= p|property= u|unit=' },
  flock: { options: 'w|timeout|wait= E= c|command=', skip: 1, script: 'c' },
  script: { options: 'c|command= t=', skip: 1, script: 'c' },
  watch: { options: 'n|interval= d|differences=?', joins: true },
  watchexec: { options: 'w|watch= e|exts= i|ignore= f|filter=', joins: true },
  screen: { options: 'S= c= p= X', inert: ['r', 'l'] },
  'cross-env': { assigns: true },
  'cross-env-shell': { assigns: true, joins: true },
  'dotenv env-cmd': { options: 'e= f|file= v= c=' },
  'nix-shell': { options: 'run|command= p|packages I=', script: 'run' },
  uv: {
    after: 'run',
    options:
      'with= with-requirements= python|p= project= directory= package= extra= group= env-file= index= m|module',
    cwd: 'directory',
    inert: ['m'],
  },
  uvx: { options: 'from= with= python|p=' },
  'poetry pipenv pdm hatch rye pipx pixi': {
    after: 'run',
    options: 'C|directory= e|environment= spec=',
  },
  'conda mamba micromamba': { after: 'run', options: 'n|name= p|prefix= cwd=', cwd: 'cwd' },
  'bundle rbenv pyenv asdf fnm composer opam cabal stack': { after: 'exec', options: 'using=' },
  direnv: { after: 'exec', skip: 1 },
  rtk: { after: 'proxy|' },
};

/**
 * Tools whose output is meant for `eval` and only prepares the shell, with the subcommands that
 * print it.
 */
const setUpSubcommands = byName({
  'ssh-agent dircolors keychain lesspipe path_helper gpg-agent': /^(?:-|$)/,
  'pyenv rbenv nodenv goenv jenv starship zoxide atuin conda mamba micromamba':
    /^(?:init|virtualenv-init|shell.*)$/,
  'brew direnv fnm mise opam minikube docker-machine luarocks poetry pixi':
    /^(?:shellenv|hook|export|env|activate|docker-env|path|shell-hook)$/,
});

export const printsSetUp = (name: string, [first = '']: string[]): boolean =>
  setUpSubcommands(name)?.test(first) ?? false;

/** Takes leading `NAME=value` words off a command. */
export function takeAssignments(argv: string[]): {
  env: Record<string, string>;
  command: string[];
} {
  const count = argv.findIndex((word) => !word.includes('=') && word !== HOLE.dotenv) >>> 0;
  const pairs = argv
    .slice(0, count)
    .map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]);
  return { env: Object.fromEntries(pairs), command: argv.slice(count) };
}

function runWrapper(call: Call, wrapper: Wrapper): Status {
  const description = wrapper.options ?? '';
  let { args } = call;
  if (wrapper.after !== undefined) {
    const at = args.length - parseOptions(args, description, { inOrder: true }).operands.length;
    const subcommands = wrapper.after.split('|');
    if (subcommands.includes(args[at] ?? '')) args = args.toSpliced(at, 1);
    else if (!subcommands.includes('')) return call.runsUnseen();
  }
  const options = parseOptions(args, description, { inOrder: true });
  const launch: Launch = { cwd: wrapper.cwd && options.value(wrapper.cwd) };
  const output = wrapper.writes && options.value(wrapper.writes);
  if (output) call.files.write(output, Stream.UNKNOWN, options.has('a'));
  const words = options.operands.slice(wrapper.skip).filter((word, at) => at > 0 || word !== '--');
  const { env, command } = wrapper.assigns ? takeAssignments(words) : { env: {}, command: words };
  if (options.has('help', 'version', ...(wrapper.inert ?? []))) return call.runsUnseen();
  const switchesUser = /^(?:su|runuser)$/.test(call.name) && !options.has('u');
  // The option with the text may also follow the operands, as in `flock file -c text`.
  const text =
    wrapper.script &&
    (switchesUser || !wrapper.skip || words[0]?.startsWith('-')
      ? parseOptions(args, description)
      : options
    ).value(wrapper.script);
  // With no command, `su` and `sudo -s` start a shell that reads the input.
  const status = text
    ? call.shell(text, launch)
    : switchesUser || (command.length === 0 && options.has('shell', 'login'))
      ? call.exec(['sh'])
      : wrapper.joins
        ? call.shell(command.join(' '), { ...launch, env })
        : call.exec(
            /^uvx?$/.test(call.name) && command[0]?.endsWith('.py')
              ? ['python', ...command]
              : command,
            { ...launch, env },
          );
  // The wrapper has ways of its own to end, so the command's failure proves nothing.
  return status || undefined;
}

const env = program(
  'i|ignore-environment u|unset= C|chdir= S|split-string= P= 0|null',
  (call, options) => {
    const split = options.value('S');
    const cleared = options.operands[0] === '-';
    const { env: set, command } = takeAssignments(options.operands.slice(Number(cleared)));
    const launch = {
      cwd: options.value('C'),
      clearEnv: cleared || options.has('i'),
      env: { ...Object.fromEntries(options.values('u').map((name) => [name, undefined])), ...set },
    };
    if (split !== undefined)
      return call.shell(`env ${split} "$@"`, { ...launch, parameters: ['env', ...command] });
    return command.length === 0 ? call.print(HOLE.unknown) : call.exec(command, launch);
  },
  { inOrder: true },
);

const mise = program('c|command= C|cd= j|jobs= E|env=', (call, options) => {
  const launch = { cwd: options.value('C') };
  if (!/^(?:exec|x)$/.test(options.operands[0] ?? '')) return call.runsUnseen();
  return options.has('c')
    ? call.shell(options.value('c')!, launch)
    : call.exec(options.operands.slice(options.dashes ?? 1), launch);
});

/** Each operand is a command line of its own. */
const eachRuns = (description: string, alsoRuns: string[] = []): Program =>
  program(description, (call, options) => {
    for (const text of [...alsoRuns.flatMap((name) => options.values(name)), ...options.operands])
      call.shell(text.replace(/^(npm|pnpm|yarn|bun):/, '$1 run '));
  });

export const WRAPPING: ProgramTable = {
  ...fromRows(WRAPPERS, runWrapper),
  'env genv': env,
  'mise rtx': mise,
  concurrently: eachRuns('n|names= c|prefix-colors= p|prefix= s|success= m|max-processes='),
  hyperfine: eachRuns(
    'w|warmup= r|runs= m= M= p|prepare= s|setup= c|cleanup= n|command-name= export-json= export-markdown= S|shell=',
    ['s', 'p', 'c'],
  ),
  'at batch': (call) => call.exec(['sh']),
};
