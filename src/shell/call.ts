import type { NewEffect } from '../effects.ts';
import { derivedHole, HOLE, isKnown } from '../holes.ts';
import { Disk } from '../world/disk.ts';
import { nameOf } from '../world/paths.ts';
import { Stream, strongerTaint } from '../world/stream.ts';
import type { Analysis, Script } from './analysis.ts';
import { invoke } from './command.ts';
import { Files } from './files.ts';
import { adopt, asOne, endShell, runScript } from './processes.ts';
import { finish } from './run.ts';
import type { State, Status } from './state.ts';
import { WorkingFolder } from './working-folder.ts';

/**
 * True only if the program is sure to succeed, as far as the disk can tell. One that may go two
 * ways gives both paths.
 */
export type Outcome = Status | State[] | void;

/** What a program would do. */
export type Program = (call: Call) => Outcome;

/** How a child process differs from its parent. */
export interface Launch {
  cwd?: string;
  /** Variables to set, or (undefined) to remove. */
  env?: Record<string, string | undefined>;
  clearEnv?: boolean;
  input?: Stream;
  /** A host or container whose files are not this machine's. */
  machine?: string;
  /** `$0`, `$1` and so on. */
  parameters?: string[];
  options?: string[];
}

const REMOTE_HOME = '/home/user';
/** These say nothing of which resource a program reaches. */
const INCIDENTAL_VARIABLES = /^(?:PWD|OLDPWD|npm_package_version)$/;
const MAX_MENTIONS = 16;

/** One run of a program: its arguments, and all that it can do to the world. */
export class Call {
  readonly files: Files;
  readonly analysis: Analysis;

  constructor(
    readonly state: State,
    readonly name: string,
    readonly args: string[],
  ) {
    this.files = new Files(state);
    this.analysis = state.analysis;
  }

  /** Whether anything reads what this program prints. */
  get isHeard(): boolean {
    return this.state.output !== undefined;
  }

  emit(effect: NewEffect): void {
    this.state.emit(effect);
  }

  /**
   * Reports that the program destroys something outside the disk. `statement` is what it was told
   * to do.
   */
  destroys(detail: string, throwaway = false, statement = ''): void {
    const { cwd, variables } = this.state;
    const exported = [...variables]
      .filter(([name, { flags }]) => flags.includes('x') && !INCIDENTAL_VARIABLES.test(name))
      .map(([name, { text }]) => `${name}=${text}`);
    const resolved = [cwd, statement, ...exported.toSorted()];
    this.emit({ kind: 'destroy-resource', detail, throwaway: throwaway || undefined, resolved });
  }

  print(output: Stream | string): void {
    this.state.print(output);
  }

  /** Prints text that we cannot work out, made from the input and any files among the arguments. */
  printUnknown(input: Stream = this.state.input, hole: string = HOLE.unknown): void {
    if (!this.isHeard) return;
    const mentioned = this.args.slice(0, MAX_MENTIONS).flatMap((argument) => {
      const node =
        argument[0] === '-' || argument.includes('\n')
          ? undefined
          : this.state.disk.resolve(this.state.absolute(argument)).node;
      return node?.type === 'file'
        ? [...(node.origin ? [node.origin] : []), ...(node.content?.sources ?? [])]
        : [];
    });
    this.print(new Stream(hole, { sources: [...input.sources, ...mentioned], taint: input.taint }));
  }

  /** All that can be said of a program that we cannot see into. */
  runsUnseen(): undefined {
    this.printUnknown();
    this.analysis.disturbed = true;
    return undefined;
  }

  /** Runs `action`, and also keeps the path on which the program fails and changes nothing. */
  mayFail(action: () => Outcome): State[] {
    const unchanged = this.state.fork();
    const outcome = action() ?? undefined;
    return [
      ...(Array.isArray(outcome) ? outcome : finish(this.state, outcome)),
      ...finish(unchanged, false),
    ];
  }

  /** Starts another program. */
  exec(argv: string[], launch: Launch = {}): Status {
    if (argv.length === 0) return undefined;
    return this.inChild(launch, (child) =>
      this.analysis.budget.nested(() => invoke(argv, child, false)),
    );
  }

  /** Starts a shell on some text. */
  shell(script: Script | string, launch: Launch = {}): Status {
    return this.inChild(launch, (child) =>
      runScript(typeof script === 'string' ? { name: this.name, source: script } : script, child),
    );
  }

  /** Gives what `action` prints, instead of passing it on. */
  capture(action: () => void): Stream {
    const { state } = this;
    const { output } = state;
    state.output = Stream.EMPTY;
    action();
    const captured = state.output ?? Stream.UNKNOWN;
    state.output = output;
    return captured;
  }

  /** Whether `action` would have any effect. It runs on a copy, and changes nothing. */
  wouldAct(action: (trial: Call) => void): boolean {
    const { effects, calls, disturbed, variablesUncertain, around } = this.analysis;
    const [count, called] = [effects.length, calls.length];
    action(new Call(this.state.fork(), this.name, this.args));
    Object.assign(this.analysis, { disturbed, variablesUncertain });
    return (
      effects.splice(count).length > 0 ||
      calls.slice(called).some(({ argv }) => around.watched.has(nameOf(argv[0] ?? '')))
    );
  }

  /**
   * The text of a script file as it would be by now. Gives nothing, after saying so, when it cannot
   * be read.
   */
  readScript(argument: string): Script | undefined {
    const { path, node } = this.files.locate(argument);
    if (/^(?:-|\/dev\/stdin|\/dev\/fd\/0)$/.test(argument))
      return this.scriptFrom(this.files.takeInput(true), this.name);
    if (node?.type === 'other' && path !== '/dev/null')
      this.emit({
        kind: 'run-unknown',
        cause: 'unknown',
        detail: `${argument}, which is a pipe or a device`,
      });
    else if (!path.startsWith('/'))
      this.emit({
        kind: 'run-unknown',
        cause: path.includes(HOLE.download) ? 'download' : 'unknown',
        detail: `the script ${argument}`,
      });
    if (node?.type !== 'file') return undefined;
    const fresh = node.content !== undefined || node.origin !== path;
    return { ...this.scriptFrom(this.state.disk.contentOf(node), argument), file: path, fresh };
  }

  /** Piped text as code. What a filter made of a download is still a download. */
  scriptFrom(stream: Stream, name: string): Script {
    return {
      name,
      source: stream.taint === HOLE.download ? HOLE.download : stream.text.replace(/^\uFEFF/, ''),
    };
  }

  private inChild(launch: Launch, action: (child: State) => State[]): Status {
    const { state, analysis } = this;
    const child = state.child();
    if (launch.clearEnv || launch.machine)
      Object.assign(child, { environment: {}, variables: new Map() });
    if (launch.machine) {
      Object.assign(child, {
        machine: launch.machine,
        folder: new WorkingFolder(REMOTE_HOME),
        disk: new Disk(state.disk.facts, { type: 'directory' }),
      });
      child.export('HOME', REMOTE_HOME);
    }
    if (launch.cwd !== undefined) child.enter(workingFolder(child, launch.cwd));
    // Nothing starts in a folder that is missing.
    const mayNotStart =
      launch.cwd !== undefined &&
      isKnown(child.cwd) &&
      (!child.folder.held || child.disk.at(child.cwd)?.doubtful);
    child.store('PWD', undefined);
    for (const [name, text] of Object.entries(launch.env ?? {}))
      child.store(name, { text, flags: 'x' });
    for (const option of launch.options ?? []) child.setOption(option, true);
    if (launch.parameters)
      [child.scriptName, child.positional] = [
        launch.parameters[0] ?? 'sh',
        launch.parameters.slice(1),
      ];
    child.input = launch.input ?? child.input;

    const { conditionDepth, location } = analysis;
    analysis.conditionDepth = 0;
    const ended = asOne(endShell(action(child)));
    Object.assign(analysis, { conditionDepth, location });
    if (launch.machine) ended.disk = state.disk;
    else if (mayNotStart)
      Object.assign(ended, { disk: ended.disk.merge(state.disk), status: undefined });
    if (launch.input) ended.input = state.input;
    return adopt(state, ended).status;
  }
}

function workingFolder(state: State, argument: string): string {
  const absolute = state.absolute(argument);
  return absolute.startsWith('/')
    ? state.disk.resolve(absolute).path.replaceAll(HOLE.unset, HOLE.unknown)
    : derivedHole(absolute);
}

/** The strongest secret or download among some texts and streams. */
export function taintOf(items: (Stream | string)[]): string | undefined {
  return items
    .map((item) => (typeof item === 'string' ? Stream.spelled(item) : item).taint)
    .reduce(strongerTaint, undefined);
}
