import { existsSync, rmSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import type { Host } from '../hosts/host.ts';
import { HOSTS } from '../hosts/index.ts';
import { printable } from '../policy/message.ts';
import { stopResident } from '../resident/address.ts';
import {
  findProgram,
  launcherPath,
  launcherText,
  PROJECT_COMMANDS,
  readLauncher,
  userCommands,
  usesResident,
} from '../setup/launcher.ts';
import {
  readSettings,
  registeredCommands,
  withGuard,
  withNoGuard,
  writeSettings,
  type Registration,
} from '../setup/registration.ts';
import { quietly, writePrivate } from '../store/private-files.ts';
import { childOf, parentOf } from '../world/paths.ts';
import { here } from './here.ts';
import { confirm, isInteractive, Misuse, print, readArguments, type Command } from './terminal.ts';

export const BY_NAME = HOSTS.toSorted((a, b) => (a.name < b.name ? -1 : 1));

function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (!host)
    throw new Misuse(
      `unknown host "${name}"; the hosts are ${BY_NAME.map((each) => each.name).join(', ')}`,
    );
  return host;
}

export function isPresent(host: Host, folders: Folders): boolean {
  const folder = parentOf(host.userFile(folders, process.env)).replace(/\/(?:hooks|plugins)$/, '');
  return existsSync(folder) || host.programs.some((name) => findProgram(name, process.env));
}

export function registrationOf(
  host: Host,
  inProject: boolean,
  { folders, project }: ReturnType<typeof here>,
): Registration {
  return {
    host,
    inProject,
    path: inProject ? childOf(project, host.projectFile) : host.userFile(folders, process.env),
  };
}

interface Change {
  registration: Registration;
  before?: string;
  after?: string;
}

/**
 * Works out every file's new text before any is written. A file that cannot be parsed is reported
 * and left alone.
 */
function plan(
  registrations: Registration[],
  edit: (registration: Registration) => string | undefined,
): { changes: Change[]; failed: boolean } {
  const changes = registrations.flatMap((registration) => {
    try {
      return [{ registration, before: readSettings(registration.path), after: edit(registration) }];
    } catch (error) {
      console.error(
        `lookfirst: ${printable((error as Error).message)}. The file was left as it is.`,
      );
      return [];
    }
  });
  return { changes, failed: changes.length < registrations.length };
}

const report = ({ registration: { host, path } }: Change, what: string): void =>
  print(`${host.title}: ${what} ${printable(path)}`);

export const install: Command = async (args) => {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = readArguments(args, {
    project: flag,
    yes: { ...flag, short: 'y' },
    'no-resident': flag,
    resident: flag,
  });
  const place = here();
  const { folders } = place;
  const hosts =
    positionals.length > 0
      ? positionals.map(hostNamed)
      : BY_NAME.filter((host) => isPresent(host, folders));
  if (hosts.length === 0)
    throw new Error(
      `found no agent on this machine; name one of ${BY_NAME.map((host) => host.name).join(', ')}`,
    );
  const commands = values.project ? PROJECT_COMMANDS : userCommands(folders, process.env);
  const { changes, failed } = plan(
    hosts.map((host) => registrationOf(host, values.project === true, place)),
    (registration) => withGuard(registration, commands),
  );
  const pending = changes.filter(({ before, after }) => before !== after);
  if (positionals.length === 0 && pending.length > 0 && !values.yes) {
    for (const change of pending)
      report(change, change.before === undefined ? 'will create' : 'will add a hook to');
    if (!isInteractive())
      throw new Error('nothing was changed; run this in a terminal, add --yes, or name a host');
    if (!(await confirm('Go ahead?'))) return 1;
  }
  if (changes.length === 0) return 1;

  const old = readLauncher(folders);
  const resident =
    !values['no-resident'] && (values.resident || old === undefined || usesResident(old));
  if (old !== launcherText(resident)) {
    writePrivate(launcherPath(folders), launcherText(resident));
    stopResident(folders);
  }
  for (const change of changes) {
    const { path, host } = change.registration;
    if (change.before !== change.after) writeSettings(path, change.after);
    report(change, change.before === change.after ? 'already guarded by' : 'now guarded by');
    if (host.afterInstall && change.before !== change.after) print(`  ${host.afterInstall}`);
  }
  print('Check it with: lookfirst doctor');
  return Number(failed);
};

export const uninstall: Command = (args) => {
  const { values, positionals } = readArguments(args, { project: { type: 'boolean' } });
  const place = here();
  const hosts = positionals.length > 0 ? positionals.map(hostNamed) : BY_NAME;
  const { changes, failed } = plan(
    hosts.map((host) => registrationOf(host, values.project === true, place)),
    withNoGuard,
  );
  const removed = changes.filter(({ before, after }) => before !== after);
  for (const change of removed) {
    writeSettings(change.registration.path, change.after);
    report(change, 'removed from');
  }
  if (removed.length === 0 && !failed)
    print(`There was no ${values.project ? 'project' : 'user'} hook to remove.`);
  const stillUsed = HOSTS.some((host) =>
    [false, true].some(
      (inProject) =>
        quietly(() => registeredCommands(registrationOf(host, inProject, place)).length) !== 0,
    ),
  );
  if (!stillUsed) rmSync(launcherPath(place.folders), { force: true });
  stopResident(place.folders);
  return Number(failed);
};
