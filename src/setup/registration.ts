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
import type { Host } from '../hosts/host.ts';
import { runsGuard } from '../hosts/settings-files.ts';
import { isRecord, jsonc, readJsonc, valueAt } from '../jsonc.ts';
import { replaceFile } from '../store/private-files.ts';
import { parentOf } from '../world/paths.ts';

/** One host's settings file, for the user or for a project. */
export interface Registration {
  host: Host;
  path: string;
  inProject: boolean;
}

type JsonPath = (string | number)[];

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

/** Changes one value, keeping the file's comments, indentation, line ends and byte order mark. */
function setValue(source: string, path: JsonPath, value: unknown): string {
  const { modify, applyEdits, format, parseTree, findNodeAtLocation, createScanner } = jsonc();
  const [, mark = '', text = ''] = /^(\uFEFF?)(.*)$/s.exec(source)!;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const options = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  if (value !== undefined) {
    const [edit] = modify(text, path, value, {});
    const edited = applyEdits(text, [edit!]);
    // Formatting only what is new leaves the user's own lines as they were. What was empty is new as a whole.
    const wasEmpty =
      /[[{]/.test(text[edit!.offset - 1] ?? '') &&
      /^[\]}]/.test(text.slice(edit!.offset + edit!.length));
    const range = {
      offset: edit!.offset - Number(wasEmpty),
      length: edit!.content.length + 2 * Number(wasEmpty),
    };
    return (
      mark +
      applyEdits(
        edited,
        format(edited, range, options).filter(
          (each) => each.offset > range.offset && each.offset < range.offset + range.length,
        ),
      )
    );
  }
  // The library's own removal takes neighbouring comments with it, so only the value and one comma are cut.
  const found = findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true })!, path)!;
  const node = found.parent?.type === 'property' ? found.parent : found;
  const siblings = node.parent!.children!;
  const commaAfter = ({ offset, length }: typeof node): number[] => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? [scanner.getTokenOffset()] : [];
  };
  const [comma] = [
    ...commaAfter(node),
    ...siblings.slice(0, siblings.indexOf(node)).slice(-1).flatMap(commaAfter),
  ];
  const before = text.slice(0, node.offset);
  const start =
    /\/\/.*\s*$/.test(before.slice(-500)) &&
    !/^,?[ \t]*\r?\n/.test(text.slice(node.offset + node.length))
      ? node.offset
      : before.trimEnd().length;
  const cuts = [
    { offset: start, length: node.offset + node.length - start, content: '' },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: '' }]),
  ];
  return mark + applyEdits(text, cuts);
}

function eventPath({ host: { registration }, inProject }: Registration): string[] {
  return 'at' in registration ? (inProject && registration.atInProject) || registration.at : [];
}

/** The commands in a settings file that run the guard. */
export function registeredCommands(registration: Registration): string[] {
  const text = readSettings(registration.path);
  if (text === undefined) return [];
  if ('plugin' in registration.host.registration)
    return [...text.matchAll(/^const COMMAND = (".*");/gm)].map(
      ([, literal]) => JSON.parse(literal!) as string,
    );
  const hooks = listIn(text, registration.path, eventPath(registration)).flatMap(
    (entry) => valueAt(entry, ['hooks']) ?? entry,
  );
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

/** The file's text with the guard registered once, as `command`. */
export function withGuard(registration: Registration, command: string): string {
  const { host, path } = registration;
  if ('plugin' in host.registration) return host.registration.plugin(command);
  const at = eventPath(registration);
  const entry = host.registration.entry(command);
  const old = readSettings(path) ?? '';
  const ours = listIn(old, path, at).filter(runsGuard);
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(ours)), [entry])) return old;
  let text = withoutGuard(old, path, at);
  if (jsonc().stripComments(text).trim() === '') text += '{}\n';
  for (const [key, value] of Object.entries(host.registration.beside ?? {}))
    if (valueAt(readJsonc(text).value, [key]) === undefined) text = setValue(text, [key], value);
  return setValue(text, [...at, -1], entry);
}

/** The file's text with the guard taken out; nothing, if that leaves the file with no purpose. */
export function withNoGuard(registration: Registration): string | undefined {
  const { host, path } = registration;
  const old = readSettings(path);
  if (old === undefined || 'plugin' in host.registration) return undefined;
  const at = eventPath(registration);
  let text = withoutGuard(old, path, at);
  if (text === old) return old;
  const commentLength = (each: string): number => each.length - jsonc().stripComments(each).length;
  for (let depth = at.length; depth > 0; depth--) {
    const emptied =
      Object.keys(valueAt(readJsonc(text).value, at.slice(0, depth)) ?? { other: 1 }).length === 0
        ? setValue(text, at.slice(0, depth), undefined)
        : text;
    if (commentLength(emptied) === commentLength(text)) text = emptied;
  }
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
