import type { Environment } from '../folders.ts';
import type { ToolCall } from '../hosts/host.ts';
import { circumstancesOf, isPassive } from '../hosts/tools.ts';
import { situate } from '../inspect.ts';
import type { Scope } from '../journal/journal.ts';
import { Budget } from '../limits.ts';
import type { Places } from '../policy/places.ts';
import { onlyReads } from '../programs/reading-only.ts';
import type { Circumstances, Request } from '../request.ts';
import { quietly } from '../store/private-files.ts';
import { parseShell } from '../syntax/parse.ts';
import { scopeOf } from './scope.ts';

export interface Keeping {
  places: Places;
  scope: Scope;
}

/** Parsing a longer command twice would cost more than the look that it might save. */
const MAX_READING_CHARACTERS = 10_000;

function mayWrite(request: Request): boolean {
  if (request.machine) return false;
  if (!('command' in request)) return !('read' in request);
  if (request.typed || request.command.length > MAX_READING_CHARACTERS) return true;
  return !quietly(() => onlyReads(parseShell(request.command, new Budget())));
}

/** What is kept in a place. Nothing, if the user has turned copies off. */
export function keepingAt(where: Circumstances, env: Environment): Keeping | undefined {
  const situation = situate(where, { env });
  if (!situation.settings.checkpoints) return undefined;
  return { places: situation.places, scope: scopeOf(where, situation) };
}

/** What must be kept around a call. Nothing, if it only reads. */
export function keepingFor(
  call: ToolCall,
  requests: Request[],
  env: Environment,
): Keeping | undefined {
  const writes = requests.length > 0 ? requests.some(mayWrite) : !isPassive(call.tool);
  if (!writes) return undefined;
  return keepingAt(requests[0] ?? circumstancesOf(call.where, call.workdir), env);
}
