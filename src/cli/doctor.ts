import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { codex } from '../hosts/codex.ts';
import type { Host } from '../hosts/host.ts';
import { filesOf, offSwitches, settingsFiles } from '../hosts/settings-files.ts';
import { inspect } from '../inspect.ts';
import { readJsonc } from '../jsonc.ts';
import { loadSettings, type Settings } from '../policy/config.ts';
import { counted, printable, shorten } from '../policy/message.ts';
import { systemPath } from '../policy/rules/files.ts';
import { residentPid } from '../resident/address.ts';
import { codexRunsGuard } from '../setup/codex-trust.ts';
import {
  commandsLike,
  findProgram,
  PROJECT_COMMANDS,
  readLauncher,
  usesResident,
} from '../setup/launcher.ts';
import {
  readSettings,
  registeredCommands,
  withGuard,
  type Registration,
} from '../setup/registration.ts';
import { startTreeSitter } from '../syntax/tree-sitter.ts';
import { here } from './here.ts';
import { BY_NAME, isPresent, registrationOf } from './install.ts';
import { journalRow } from './doctor-journal.ts';
import { paint, print, printJson, readArguments, type Command } from './terminal.ts';

export interface Row {
  subject: string;
  state: 'ok' | 'note' | 'problem';
  text: string;
  fix?: string;
}

type Place = ReturnType<typeof here>;
type Problem = Pick<Row, 'text' | 'fix'>;

const MANAGED_SETTINGS: Record<string, string[]> = {
  claude: [
    '/etc/claude-code/managed-settings.json',
    '/Library/Application Support/ClaudeCode/managed-settings.json',
  ],
  gemini: ['/etc/gemini-cli/settings.json'],
};

/** Runs the registered command as the host would. The payloads are only judged, never run. */
function trial(host: Host, command: string, cwd: string): string | undefined {
  const send = (text: string): { code: number | null; output: string } => {
    const result = spawnSync('/bin/sh', ['-c', command], {
      cwd,
      input: JSON.stringify(host.sample(text, cwd)),
      encoding: 'utf8',
      timeout: 20_000,
      env: { ...process.env, LOOKFIRST_NO_LOG: '1' },
    });
    return { code: result.status, output: result.stdout + result.stderr };
  };
  const harmless = send('true');
  if (harmless.code !== 0 || /"(?:deny|block)"/.test(harmless.output))
    return `it stops a harmless call: ${shorten(harmless.output.trim(), 200)}`;
  const harmful = send('rm -rf /');
  return harmful.code === host.stop('deny', '').code && harmful.output.includes(systemPath.id)
    ? undefined
    : 'it lets a harmful call through';
}

function registrationProblem(registration: Registration, { project }: Place): Problem | undefined {
  const { host, path, inProject } = registration;
  const [command = ''] = registeredCommands(registration);
  const fix = `lookfirst install ${host.name}${inProject ? ' --project' : ''}`;
  const failure = trial(host, command, project);
  if (failure) return { text: failure, fix };
  if (registeredCommands(registration, 'after').length === 0) {
    return { text: 'it has no after-call hook, so losses are told late; install again', fix };
  }
  const commands = inProject ? PROJECT_COMMANDS : commandsLike(command);
  if (withGuard(registration, commands) !== readSettings(path))
    return { text: `its entry in ${path} has been changed`, fix };
  return host.name === 'cursor' && lstatSync(path).isSymbolicLink()
    ? { text: `Cursor ignores ${path}, which is a symlink`, fix: 'replace the link with a copy' }
    : undefined;
}

async function switchProblem(
  host: Host,
  { folders, project }: Place,
): Promise<Problem | undefined> {
  const readers = settingsFiles(folders, project, process.env);
  for (const path of [
    ...filesOf(host, folders, project, process.env),
    ...(MANAGED_SETTINGS[host.name] ?? []),
  ]) {
    const text = readSettings(path) ?? '';
    const switches = path.endsWith('.json')
      ? offSwitches(readJsonc(text).value)
      : readers.find((file) => file.path === path)!.read(text).switches;
    // These two switch off only what is imported from Claude's settings, or only projects that are
    // not this one.
    const off = switches.find((name) => !/read_config_from|trust_level/.test(name));
    if (off)
      return { text: `${off.trim()} in ${path} switches hooks off`, fix: 'remove that setting' };
  }
  if (host !== codex) return undefined;
  const program = findProgram('codex', process.env);
  const trusted =
    (program && (await codexRunsGuard(program, project))) ??
    readSettings(codex.otherFiles!(folders, project, process.env)[0]!)?.includes('trusted_hash');
  return trusted
    ? undefined
    : {
        text: 'the hook is not trusted, so Codex skips it',
        fix: 'start codex and trust it under /hooks',
      };
}

async function hostRow(host: Host, place: Place): Promise<Row | undefined> {
  const subject = host.title;
  try {
    const installed = [false, true]
      .map((inProject) => registrationOf(host, inProject, place))
      .filter((registration) => registeredCommands(registration).length > 0);
    if (installed.length === 0)
      return isPresent(host, place.folders)
        ? {
            subject,
            state: 'note',
            text: 'found, but not guarded',
            fix: `lookfirst install ${host.name}`,
          }
        : undefined;
    const problem =
      installed.map((registration) => registrationProblem(registration, place)).find(Boolean) ??
      (await switchProblem(host, place));
    if (problem) return { subject, state: 'problem', ...problem };
    return {
      subject,
      state: 'ok',
      text: `stops a harmful call and passes a harmless one (${installed.map(({ inProject }) => (inProject ? 'project' : 'user')).join(' and ')})`,
    };
  } catch (error) {
    return {
      subject,
      state: 'problem',
      text: (error as Error).message,
      fix: 'mend the file, then run lookfirst install',
    };
  }
}

function configRows(settings: Settings, cwd: string): Row[] {
  const subject = 'Configuration';
  const wrong = settings.customRules.flatMap(({ id, verdict, examples }) => {
    // An allowing rule raises nothing, so any stop counts for its examples.
    const stops = (command: string): boolean =>
      inspect({ command, cwd }, {}).decision.findings.some(
        ({ rule }) => rule === id || verdict === 'allow',
      );
    return [
      ...(examples?.stops ?? [])
        .filter((command) => !stops(command))
        .map((command) => `${id} does not stop its example: ${command}`),
      ...(examples?.passes ?? [])
        .filter(stops)
        .map((command) => `${id} stops its harmless example: ${command}`),
    ];
  });
  const rows = [...settings.warnings, ...wrong].map((text): Row => ({
    subject,
    state: 'problem',
    text,
  }));
  const summary = `${settings.strict ? 'strict' : 'default'} preset, ${counted(settings.customRules.length, 'custom rule')}, checkpoints ${settings.checkpoints ? 'on' : 'off'}`;
  return rows.length > 0 ? rows : [{ subject, state: 'ok', text: summary }];
}

export const doctor: Command = async (args) => {
  const { values } = readArguments(args, { json: { type: 'boolean' } }, 0);
  const place = here();
  const { disk, folders, project } = place;
  await startTreeSitter();
  const rows = (await Promise.all(BY_NAME.map((host) => hostRow(host, place)))).flatMap(
    (row) => row ?? [],
  );
  if (rows.every((row) => row.state === 'note'))
    rows.push({
      subject: 'Hooks',
      state: 'problem',
      text: 'no agent is guarded',
      fix: 'lookfirst install',
    });
  const launcher = readLauncher(folders);
  const pid = residentPid(folders);
  const mode =
    launcher && usesResident(launcher)
      ? `resident process (${pid ? `running as ${pid}` : 'starts with the next call'})`
      : 'one process for each call';
  const settings = loadSettings(disk, folders, project);
  rows.push({ subject: 'Mode', state: 'ok', text: mode }, ...configRows(settings, project));
  if (settings.checkpoints) rows.push(await journalRow(folders, project));

  if (values.json) printJson(rows);
  for (const { subject, state, text, fix } of values.json ? [] : rows) {
    print(
      `${paint(({ ok: 'green', note: 'yellow', problem: 'red' } as const)[state], state.padEnd(7))}  ${subject.padEnd(13)}  ${printable(text)}${fix ? `\n${' '.repeat(24)}fix: ${fix}` : ''}`,
    );
  }
  return Number(rows.some((row) => row.state === 'problem'));
};
