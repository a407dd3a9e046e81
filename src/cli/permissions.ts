import { readFileSync } from 'node:fs';
import { PROJECT_CONFIG, userConfigPath, type Folders } from '../folders.ts';
import { Settings, trustPath } from '../policy/config.ts';
import { printable } from '../policy/message.ts';
import { writeSettings } from '../setup/registration.ts';
import { readLog, type LogEntry } from '../store/log.ts';
import { codeOf, grant, OVERRIDE_MINUTES } from '../store/overrides.ts';
import { writePrivate } from '../store/private-files.ts';
import { childOf } from '../world/paths.ts';
import { here } from './here.ts';
import { withGrants } from './lasting-grants.ts';
import { localTime } from './records.ts';
import { confirm, print, readArguments, requirePerson, type Command } from './terminal.ts';

const indented = (text: string): string =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  ${printable(line)}`)
    .join('\n');

/** The stop with this code, or without one the latest. */
export function findStop(folders: Folders, code?: string): LogEntry | undefined {
  const isWanted = ({ call, verdict }: LogEntry): boolean =>
    call !== undefined &&
    verdict !== 'overridden' &&
    codeOf(call).startsWith(code?.toLowerCase() ?? '');
  return readLog(folders).findLast(isWanted);
}

export function describeStop({ rule, cwd, time, action, targets }: LogEntry): string {
  const details = [action, targets.length > 0 ? `→ ${targets.join(', ')}` : ''].filter(Boolean);
  return [
    printable(`${rule} stopped this in ${cwd}, at ${localTime(time)}:`),
    ...details.map(indented),
  ].join('\n');
}

async function allowAlways(stop: LogEntry, folders: Folders): Promise<number> {
  if (!stop.grants || !stop.project) {
    throw new Error('too little is known of this call to recognise it again; leave out --always');
  }
  const path = userConfigPath(folders);
  const { additions, text } = withGrants(stop, folders);
  if (additions.length === 0) throw new Error(`${path} already has this grant`);
  for (const { at, value } of additions) {
    print(printable(`This adds to "${at.join('.')}" in ${path}:`));
    print(indented(JSON.stringify(value)));
  }
  if (!(await confirm('Allow it for good?'))) return 1;
  writeSettings(path, text);
  print('Allowed for good. Tell the agent to repeat the call.');
  return 0;
}

export const allow: Command = async (args) => {
  const { values, positionals } = readArguments(args, { always: { type: 'boolean' } }, 1);
  const [code] = positionals;
  requirePerson('allow');
  const { folders } = here();
  const stop = findStop(folders, code);
  if (!stop && code === undefined) throw new Error('nothing has been stopped yet');
  if (!stop) throw new Error(`no recent stop has the code ${code}; lookfirst log lists them`);
  print(describeStop(stop));
  if (values.always) return allowAlways(stop, folders);
  if (stop.covers) print(printable(stop.covers));
  if (!(await confirm('Let it through once?'))) return 1;
  grant(folders, stop.call!);
  print(
    `Allowed once, for ${OVERRIDE_MINUTES} minutes. Tell the agent to repeat exactly that call.`,
  );
  return 0;
};

export const trust: Command = async (args) => {
  readArguments(args, {}, 0);
  requirePerson('trust');
  const { folders, project, disk } = here();
  const path = childOf(project, PROJECT_CONFIG);
  if (!disk.resolve(path).node) throw new Error(`there is no ${path}`);
  const text = readFileSync(path, 'utf8');
  const settings = new Settings(folders.home, project);
  settings.addFile(path, text, true);
  if (settings.warnings.length > 0) throw new Error(settings.warnings.join('; '));
  print(`${printable(path)}:\n${indented(text)}`);
  if (!(await confirm('Let this exact content loosen the guard?'))) return 1;
  writePrivate(trustPath(folders, project), text);
  print('Trusted until the file changes.');
  return 0;
};
