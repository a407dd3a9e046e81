import { existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import type { Request } from '../request.ts';
import { DAY, quietly, removeOlderThan, sha256, writePrivate } from './private-files.ts';

export const OVERRIDE_MINUTES = 10;
/** A guard that is registered twice sees one call twice, in quick succession. */
const SECOND_SIGHTING = 5000;

/** Stands for the exact action in the exact folder. */
export function fingerprint({
  since: _since,
  env: _env,
  project: _project,
  startedIn: _startedIn,
  folders: _folders,
  ...call
}: Request): string {
  return sha256(JSON.stringify(call));
}

export const codeOf = (call: string): string => call.slice(0, 6);

const grantPath = (folders: Folders, call: string): string =>
  `${folders.state}/overrides/${call}.v1`;

export function grant(folders: Folders, call: string): void {
  removeOlderThan(`${folders.state}/overrides`, DAY);
  writePrivate(grantPath(folders, call), String(Date.now() + OVERRIDE_MINUTES * 60_000));
}

const usedPath = (folders: Folders, call: string, callId: string | undefined): string =>
  `${grantPath(folders, call)}.used-${sha256(callId ?? '').slice(0, 16)}`;

/** Whether a person has allowed this call. It is not used up yet. */
export function isGranted(folders: Folders, call: string, callId: string | undefined): boolean {
  const path = grantPath(folders, call);
  if (existsSync(path)) return Number(quietly(() => readFileSync(path, 'utf8'))) > Date.now();
  return justUsed(folders, call, callId);
}

/** Only a host that numbers its calls can show that two sightings are one call. */
function justUsed(folders: Folders, call: string, callId: string | undefined): boolean {
  return (
    callId !== undefined &&
    Date.now() - (quietly(() => statSync(usedPath(folders, call, callId)).ctimeMs) ?? 0) <
      SECOND_SIGHTING
  );
}

/** Uses the override up. Of two hooks that race for it, one wins. */
export function useGrant(folders: Folders, call: string, callId: string | undefined): boolean {
  return (
    quietly(() => (renameSync(grantPath(folders, call), usedPath(folders, call, callId)), true)) ??
    justUsed(folders, call, callId)
  );
}
