import { HOLE } from '../holes.ts';
import { OPTION_LETTERS } from '../shell/builtins/control.ts';
import type { Call } from '../shell/call.ts';
import type { Status } from '../shell/state.ts';
import { quote } from '../syntax/escapes.ts';
import { Stream } from '../world/stream.ts';
import { parseOptions, splitAt } from './options.ts';
import type { ProgramTable } from './table.ts';

/** `+x` and `+o name` switch off what is off already. */
function withoutPlusOptions(args: string[]): string[] {
  const { operands } = parseOptions(args, 'o= O=', { inOrder: true });
  const at = args.length - operands.length;
  return /^\+\w+$/.test(operands[0] ?? '')
    ? withoutPlusOptions(args.toSpliced(at, /[oO]$/.test(operands[0]!) ? 2 : 1))
    : args;
}

function shell(call: Call): Status {
  // `-c` takes no value: the first operand is the text, wherever the other options stand.
  const options = parseOptions(
    withoutPlusOptions(call.args),
    'o= O= rcfile|init-file= c|command n|noexec s',
    { inOrder: true },
  );
  if (options.has('n', 'version', 'help')) return undefined;
  const operands = options.operands[0] === '-' ? options.operands.slice(1) : options.operands;
  const [first = '', ...rest] = operands;
  const fromInput = !options.has('c') && (options.has('s') || operands.length === 0);
  // Nothing is piped in, so this is an interactive shell.
  if (fromInput && call.state.input === Stream.TERMINAL) return call.runsUnseen();
  const script = options.has('c')
    ? { name: `${call.name} -c`, source: first }
    : call.readScript(fromInput ? '-' : first);
  if (!script) return call.runsUnseen();

  const startUp = call.name === 'bash' ? call.state.exported('BASH_ENV') : undefined;
  if (startUp && call.state.variables.has('BASH_ENV')) call.shell(`. ${quote(startUp)}`);
  const dialect = call.name === 'zsh' ? ['zsh'] : call.name === 'bash' ? [] : ['xpg_echo'];
  const letters = Object.keys(OPTION_LETTERS)
    .filter((letter) => options.has(letter))
    .map((letter) => OPTION_LETTERS[letter]!);
  return call.shell(script, {
    parameters: options.has('c')
      ? rest.length > 0
        ? rest
        : [call.name]
      : fromInput
        ? [call.name, ...operands]
        : operands,
    options: [...dialect, ...letters, ...options.values('o'), ...options.values('O')],
    env: script.file === undefined ? undefined : { BASH_SOURCE: first },
  });
}

const KEYS = new Map(
  Object.entries({ Enter: '\n', 'C-m': '\n', 'C-j': '\n', KPEnter: '\n', Space: ' ', Tab: '\t' }),
);

function tmuxCommand(call: Call, [name = '', ...args]: string[]): void {
  if (
    /^(?:new|neww|splitw|new-session|new-window|split-window|respawn-pane|respawn-window|run|run-shell|popup|display-popup)$/.test(
      name,
    )
  ) {
    const options = parseOptions(args, 'c= e= F= n= s= t= x= y= l= p=', { inOrder: true });
    const launch = { cwd: options.value('c'), input: Stream.TERMINAL };
    if (options.operands.length > 1) call.exec(options.operands, launch);
    else call.shell(options.operands[0] ?? '', launch);
  } else if (name === 'send-keys' || name === 'send') {
    const options = parseOptions(args, 't= N= l', { inOrder: true });
    const typed = options.operands
      .map((key) =>
        options.has('l')
          ? key
          : (KEYS.get(key) ?? key.replace(/^(?:[CM]-.|Escape|Up|Down|Left|Right|BSpace)$/, '')),
      )
      .join('');
    // The pane may hold any program, so text that is not shell is no cause to stop. Its folder is
    // taken to be ours.
    call.analysis.keepingOnly(
      (effect) => effect.cause !== 'syntax',
      () => call.shell(typed, { input: Stream.TERMINAL }),
    );
  }
}

function tmux(call: Call): void {
  const { operands } = parseOptions(call.args, 'L= S= f= c= T=', { inOrder: true });
  for (const command of splitAt(operands, (word) => word === ';'))
    tmuxCommand(call, command[0] === ';' ? command.slice(1) : command);
  call.print(HOLE.unknown);
}

export const SHELLS: ProgramTable = {
  'sh bash zsh dash ash ksh mksh rbash fish': shell,
  tmux,
  'pwsh powershell': (call) => {
    if (call.args.some((word) => /^-[ce]/i.test(word)))
      call.emit({ kind: 'run-unknown', cause: 'syntax', detail: 'PowerShell is not analysed' });
    return call.runsUnseen();
  },
};
