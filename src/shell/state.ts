import type { NewEffect, TrackedEffect } from '../effects.ts';
import type { Environment } from '../folders.ts';
import { HOLE } from '../holes.ts';
import { within } from '../limits.ts';
import type { Statement } from '../syntax/tree.ts';
import type { Disk, Place } from '../world/disk.ts';
import { isInside } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import type { Analysis, Script } from './analysis.ts';
import { pathFrom, whereNow, WorkingFolder } from './working-folder.ts';

/** Success, failure, or not known. */
export type Status = boolean | undefined;

export interface Variable {
  /** A plain variable's text; with no text and no items it is known to be unset. */
  text?: string;
  items?: ReadonlyMap<string, string>;
  /** The letters of `declare`: x, r, i, l, u, n, A. */
  flags: string;
}

export interface ShellFunction {
  body: Statement;
  script?: Script;
  exported?: boolean;
}

const NONE: ReadonlyMap<string, never> = new Map<string, never>();
/** The shell sets these itself, whatever the environment says. */
const NUMERIC = new Set([
  'RANDOM',
  'SRANDOM',
  'SECONDS',
  'LINENO',
  'PPID',
  'BASHPID',
  'UID',
  'EUID',
  'EPOCHSECONDS',
  'EPOCHREALTIME',
  'SHLVL',
  'PIPESTATUS',
  'OPTIND',
]);
const OPAQUE = new Set([
  'OSTYPE',
  'HOSTNAME',
  'MACHTYPE',
  'BASH_VERSION',
  'BASH_VERSINFO',
  'FUNCNAME',
  'BASH_COMMAND',
  'OLDPWD',
  '_',
]);
const DEFAULTS: Environment = { IFS: ' \t\n', BASH: '/bin/bash' };

export const withEntry = <K, V>(map: ReadonlyMap<K, V>, key: K, value: V): Map<K, V> =>
  new Map(map).set(key, value);

export const without = <K, V>(map: ReadonlyMap<K, V>, key: K): Map<K, V> =>
  new Map([...map].filter(([other]) => other !== key));

/**
 * The shell and the disk on one path through the command. Forks share collections, so those are
 * replaced, never changed.
 */
export class State {
  variables = new Map<string, Variable>();
  private ownsVariables = true;
  /** For each running function, what its local variables hide. */
  locals: readonly ReadonlyMap<string, Variable | undefined>[] = [];
  positional: readonly string[] = [];
  scriptName = 'bash';
  lastArgument: string = HOLE.unknown;
  directories: readonly string[] = [];
  functions: ReadonlyMap<string, ShellFunction> = NONE;
  aliases: ReadonlyMap<string, string> = NONE;
  traps: ReadonlyMap<string, string> = NONE;
  options: ReadonlyMap<string, true> = NONE;
  status: Status = true;
  /** Set while control is leaving a loop, function or shell. */
  flow?: 'break' | 'continue' | 'return' | 'exit';
  levels = 0;
  loopDepth = 0;
  input = Stream.TERMINAL;
  /** Nothing, when no one reads what is printed. */
  output?: Stream;
  /** The host or container that the commands run on, if not this machine. */
  machine?: string;

  constructor(
    readonly analysis: Analysis,
    public disk: Disk,
    public folder: WorkingFolder,
    public environment: Environment,
  ) {}

  fork(): State {
    this.ownsVariables = false;
    const copy = Object.assign(
      new State(this.analysis, this.disk, this.folder, this.environment),
      this,
    );
    copy.disk = this.disk.fork();
    return copy;
  }

  /** The state that a new process starts in. */
  child(): State {
    const child = new State(this.analysis, this.disk.fork(), this.folder, this.environment);
    for (const [name, { text, flags }] of this.variables) {
      const inherited = flags.includes('x') && name !== 'IFS';
      if (inherited || name in this.environment)
        child.variables.set(name, { text: inherited ? text : undefined, flags: 'x' });
    }
    child.functions = new Map([...this.functions].filter(([, definition]) => definition.exported));
    return Object.assign(child, { input: this.input, output: this.output, machine: this.machine });
  }

  /** Nothing, if neither the command nor the environment has set it. */
  variable(name: string): Variable | undefined {
    const own = this.variables.get(name);
    if (own) return own;
    if (name === 'PWD') return { text: this.folder.spelled, flags: 'x' };
    if (NUMERIC.has(name)) return { text: HOLE.number, flags: '' };
    if (OPAQUE.has(name))
      return { text: name === '_' ? this.lastArgument : HOLE.unknown, flags: '' };
    if (Object.hasOwn(DEFAULTS, name)) return { text: DEFAULTS[name], flags: '' };
    const text = Object.hasOwn(this.environment, name) ? this.environment[name] : undefined;
    return text === undefined ? undefined : { text, flags: 'x' };
  }

  text(name: string): string | undefined {
    const variable = this.variable(name);
    return variable?.text ?? variable?.items?.get('0');
  }

  /** A variable as a program would see it. */
  exported(name: string): string | undefined {
    const variable = this.variable(name);
    return variable?.flags.includes('x') ? variable.text : undefined;
  }

  /** Sets a variable as it stands, or forgets that the command ever set it. */
  store(name: string, variable: Variable | undefined): void {
    within('value', variable?.text?.length ?? 0);
    if (!this.ownsVariables) {
      this.analysis.budget.spend('text', this.variables.size * 4);
      this.variables = new Map(this.variables);
      this.ownsVariables = true;
    }
    if (variable) this.variables.set(name, variable);
    else this.variables.delete(name);
  }

  export(name: string, text: string): void {
    this.store(name, { text, flags: 'x' });
  }

  setOption(name: string, on: boolean): void {
    if (on !== this.options.has(name))
      this.options = on
        ? withEntry(this.options, name, true as const)
        : without(this.options, name);
  }

  get cwd(): string {
    return whereNow(this.folder, this.disk);
  }

  enter(path: string): void {
    this.folder = new WorkingFolder(path, this.disk.fork());
  }

  /** Git removes a folder with its last tracked file, but not one that it runs in. */
  gitMayHaveRemoved({ path, node }: Place): boolean {
    if (node?.type !== 'directory' || node.origin === undefined || isInside(this.cwd, path))
      return false;
    return [...this.analysis.checkedOut].some((root) => path !== root && isInside(path, root));
  }

  absolute(path: string): string {
    return path.startsWith('/') ||
      path.startsWith(HOLE.unknown) ||
      path.startsWith(HOLE.unset) ||
      path.startsWith(HOLE.download)
      ? path
      : pathFrom(this.folder, path, this.disk);
  }

  print(output: Stream | string): void {
    if (this.output)
      this.output = this.output.followedBy(
        typeof output === 'string' ? new Stream(output) : output,
      );
  }

  emit(effect: NewEffect): TrackedEffect {
    return this.analysis.emit(effect, this.machine);
  }
}
