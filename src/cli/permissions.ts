import { readFileSync } from 'node:fs';
import { PROJECT_CONFIG } from '../folders.ts';
import { Settings, trustPath } from '../policy/config.ts';
import { printable } from '../policy/message.ts';
import { readLog } from '../store/log.ts';
import { codeOf, grant, OVERRIDE_MINUTES } from '../store/overrides.ts';
import { writePrivate } from '../store/private-files.ts';
import { childOf } from '../world/paths.ts';
import { here } from './here.ts';
import { confirm, Misuse, print, readArguments, requirePerson, type Command } from './terminal.ts';

const indented = (text: string): string =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  ${printable(line)}`)
    .join('\n');

export const allow: Command = async (args) => {
  const [code] = readArguments(args, {}, 1).positionals;
  if (!code) throw new Misuse('give the code that the stop ended with');
  requirePerson('allow');
  const { folders } = here();
  const stop = readLog(folders).findLast(
    ({ call }) => call !== undefined && codeOf(call) === code.toLowerCase(),
  );
  if (!stop) throw new Error(`no recent stop has the code ${code}; lookfirst log lists them`);
  print(
    `${printable(`${stop.rule} stopped this in ${stop.cwd}:`)}\n${indented(stop.action)}\n${indented(`→ ${stop.targets.join(', ')}`)}`,
  );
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
