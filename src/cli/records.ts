import { loadSettings } from '../policy/config.ts';
import { messageOf } from '../policy/custom-rules.ts';
import { printable, shorten } from '../policy/message.ts';
import { RULES } from '../policy/rules/index.ts';
import { readLog } from '../store/log.ts';
import { codeOf } from '../store/overrides.ts';
import { here } from './here.ts';
import {
  Misuse,
  paint,
  paintVerdict,
  print,
  printJson,
  readArguments,
  type Command,
} from './terminal.ts';

export const localTime = (time: string): string => new Date(time).toLocaleString('sv').slice(0, 16);

export const rules: Command = (args) => {
  const { values } = readArguments(args, { json: { type: 'boolean' } }, 0);
  const { disk, folders, project } = here();
  const settings = loadSettings(disk, folders, project);
  const rows = [
    ...RULES.map((rule) => ({
      id: rule.id,
      verdict: settings.verdictOf(rule),
      message: rule.message,
      description: rule.description,
    })),
    ...settings.customRules.map((rule) => ({
      id: rule.id,
      verdict:
        rule.verdict === 'allow'
          ? rule.verdict
          : settings.verdictOf({ id: '', verdict: rule.verdict ?? 'ask' }),
      message: messageOf(rule),
      description: `A custom rule for ${rule.program}.`,
    })),
  ];
  if (values.json) printJson(rows);
  else
    for (const { id, verdict, message } of rows)
      print(
        `${paintVerdict(verdict, verdict.padEnd(5))}  ${printable(id).padEnd(22)}  ${printable(message)}`,
      );
  for (const warning of settings.warnings) console.error(`lookfirst: ${printable(warning)}`);
  return 0;
};

export const log: Command = (args) => {
  const { values } = readArguments(
    args,
    { json: { type: 'boolean' }, limit: { type: 'string', short: 'n', default: '20' } },
    0,
  );
  if (!/^[1-9]\d*$/.test(values.limit))
    throw new Misuse(`--limit takes a whole number above 0, not "${values.limit}"`);
  const entries = readLog(here().folders).slice(-Number(values.limit));
  if (values.json) printJson(entries);
  else if (entries.length === 0) print('Nothing has been stopped yet.');
  for (const { time, verdict, rule, host, cwd, action, targets, call } of values.json
    ? []
    : entries) {
    print(
      `${localTime(time)}  ${paintVerdict(verdict)}  ${printable(rule)}  ${paint('dim', printable(`${call ? `code ${codeOf(call)}, ` : ''}${host} in ${cwd}`))}`,
    );
    print(`  ${shorten([action, targets.join(', ')].filter(Boolean).join('   →   '), 200)}`);
  }
  return 0;
};
