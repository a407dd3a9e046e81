import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { resolve } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import type { Commands, Host, Phase } from '../hosts/host.ts';
import { runsGuard } from '../hosts/settings-files.ts';
import { isRecord, jsonc, readJsonc, valueAt } from '../jsonc.ts';
import { replaceFile } from '../store/private-files.ts';
import { parentOf } from '../world/paths.ts';
import { setValue } from './jsonc-edits.ts';

/** One host's settings file, for the user or for a project. */
export interface Registration {
  host: Host;
  path: string;
  inProject: boolean;
}

/** Bytes that are not UTF-8 would be damaged on the way back, so they are refused. */
export function readSettings(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  if (!Buffer.from(bytes.toString()).equals(bytes))
    throw new Error(`${path}:1: the file is not UTF-8`);
  return bytes.toString();
}

function listIn(text: string, path: string, at: string[]): unknown[] {
  const { value, error } = readJsonc(text);
  if (error) throw new Error(`${path}:${error}`);
  const list = valueAt(value, at) ?? [];
  if (
    !Array.isArray(list) ||
    at.some((_, depth) => !isRecord(valueAt(value, at.slice(0, depth)) ?? {}))
  )
    throw new Error(`${path}: "${at.join('.')}" is not a list of hooks`);
  return list;
}

/** The list of hooks for each event, with the path to it in the file. */
function eventLists({ host, inProject }: Registration): { phase: Phase; at: string[] }[] {
  if ('plugin' in host.registration) return [];
  const { at, atInProject = at, events } = host.registration;
  const holder = inProject ? atInProject : at;
  const phases: Phase[] = ['before', 'after', 'start'];
  return phases.flatMap((phase) => events[phase].map((name) => ({ phase, at: [...holder, name] })));
}

/** The commands in a settings file that run the guard in one phase. */
export function registeredCommands(registration: Registration, phase: Phase = 'before'): string[] {
  const text = readSettings(registration.path);
  if (text === undefined) return [];
  if ('plugin' in registration.host.registration) {
    const name = phase === 'before' ? 'COMMAND' : 'NEVER_BLOCKING';
    const literals = text.matchAll(new RegExp(`^const ${name} = (".*");`, 'gm'));
    return [...literals].map(([, literal]) => JSON.parse(literal!) as string);
  }
  const hooks = eventLists(registration)
    .filter((list) => list.phase === phase)
    .flatMap(({ at }) => listIn(text, registration.path, at))
    .flatMap((entry) => valueAt(entry, ['hooks']) ?? entry);
  return hooks
    .filter(runsGuard)
    .map((hook) => String(valueAt(hook, ['command']) ?? valueAt(hook, ['bash'])));
}

function withoutGuard(text: string, path: string, at: string[]): string {
  const list = listIn(text, path, at);
  const index = list.findIndex(runsGuard);
  if (index < 0) return text;
  const hooks = valueAt(list[index], ['hooks']);
  const shared = Array.isArray(hooks) && hooks.length > 1;
  return withoutGuard(
    setValue(
      text,
      shared ? [...at, index, 'hooks', hooks.findIndex(runsGuard)] : [...at, index],
      undefined,
    ),
    path,
    at,
  );
}

function withEntry(old: string, path: string, at: string[], entry: object, beside = {}): string {
  const list = listIn(old, path, at);
  const ours = list.filter(runsGuard);
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(ours)), [entry])) return old;
  // An older entry of ours is replaced where it stands, unless other hooks share it.
  const isAlone = ours.length === 1 && [valueAt(ours[0], ['hooks'])].flat().length === 1;
  if (isAlone) return setValue(old, [...at, list.indexOf(ours[0])], entry);
  let text = withoutGuard(old, path, at);
  if (jsonc().stripComments(text).trim() === '') text += '{}\n';
  for (const [key, value] of Object.entries(beside))
    if (valueAt(readJsonc(text).value, [key]) === undefined) text = setValue(text, [key], value);
  return setValue(text, [...at, -1], entry);
}

/** The file's text with the guard registered once for each event. */
export function withGuard(registration: Registration, commands: Commands): string {
  const { host, path } = registration;
  if ('plugin' in host.registration) return host.registration.plugin(commands);
  const { entry, beside } = host.registration;
  let text = readSettings(path) ?? '';
  for (const { phase, at } of eventLists(registration)) {
    const command = phase === 'before' ? commands.blocking : commands.watching;
    text = withEntry(text, path, at, entry(command, phase), beside);
  }
  return text;
}

const commentLength = (text: string): number => text.length - jsonc().stripComments(text).length;

/** Takes the guard out of one list, and then whatever that leaves empty and without a comment. */
function withoutEntry(old: string, path: string, at: string[]): string {
  let text = withoutGuard(old, path, at);
  for (let depth = text === old ? 0 : at.length; depth > 0; depth--) {
    const holder = valueAt(readJsonc(text).value, at.slice(0, depth));
    if (!holder || Object.keys(holder).length > 0) break;
    const emptied = setValue(text, at.slice(0, depth), undefined);
    if (commentLength(emptied) === commentLength(text)) text = emptied;
  }
  return text;
}

/** The file's text with the guard taken out; nothing, if that leaves the file with no purpose. */
export function withNoGuard(registration: Registration): string | undefined {
  const { host, path } = registration;
  const old = readSettings(path);
  if (old === undefined || 'plugin' in host.registration) return undefined;
  let text = old;
  for (const { at } of eventLists(registration).toReversed()) text = withoutEntry(text, path, at);
  if (text === old) return old;
  const rest = Object.keys(readJsonc(text).value as object).filter(
    (key) => !(key in (('beside' in host.registration && host.registration.beside) || {})),
  );
  return rest.length === 0 && commentLength(text) === 0 && !lstatSync(path).isSymbolicLink()
    ? undefined
    : text;
}

/** Replaces a settings file in one step. A symlink stays a symlink, and the mode is kept. */
export function writeSettings(path: string, text: string | undefined): void {
  if (text === undefined) return rmSync(path, { force: true });
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  const real = existsSync(path)
    ? realpathSync(path)
    : isLink
      ? resolve(parentOf(path), readlinkSync(path))
      : path;
  const mode = statSync(real, { throwIfNoEntry: false })?.mode;
  mkdirSync(parentOf(real), { recursive: true });
  return replaceFile(real, (temporary) => {
    writeFileSync(temporary, text, { mode });
    if (mode !== undefined) chmodSync(temporary, mode);
  });
}
