import { userConfigPath, type Folders } from '../folders.ts';
import { readJsonc, valueAt } from '../jsonc.ts';
import { setValue } from '../setup/jsonc-edits.ts';
import { readSettings } from '../setup/registration.ts';
import type { Grant, LogEntry } from '../store/log.ts';

/** One value to add to a list in the user's configuration. */
export interface Addition {
  at: string[];
  value: unknown;
}

function additionFor(grant: Grant, { project, action }: LogEntry): Addition {
  if ('invocation' in grant)
    return {
      at: ['allowed'],
      value: { project, invocation: grant.invocation, note: action || '…' },
    };
  return { at: ['paths', 'writable'], value: grant.path };
}

/** What would be added to the user's configuration for a stop, and the file's text with it. */
export function withGrants(
  stop: LogEntry,
  folders: Folders,
): { additions: Addition[]; text: string } {
  const path = userConfigPath(folders);
  const old = readSettings(path) ?? '';
  const { value: config, error, isEmpty } = readJsonc(old);
  if (error) throw new Error(`${path}:${error}; mend that first`);
  let text = isEmpty ? `${old.replace(/(?<=[^\n])$/, '\n')}{}\n` : old;
  const additions = new Map<string, Addition>();
  for (const addition of stop.grants!.map((grant) => additionFor(grant, stop))) {
    const list = valueAt(config, addition.at) ?? [];
    if (!Array.isArray(list)) throw new Error(`${path}: "${addition.at.join('.')}" must be a list`);
    const key = JSON.stringify(addition.value);
    if (additions.has(key) || list.some((item) => JSON.stringify(item) === key)) continue;
    additions.set(key, addition);
    text = setValue(text, [...addition.at, -1], addition.value);
  }
  return { additions: [...additions.values()], text };
}
