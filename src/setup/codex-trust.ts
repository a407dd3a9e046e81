import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { runsGuard } from '../hosts/settings-files.ts';
import { quietly } from '../store/private-files.ts';

interface ListedHook {
  eventName?: string;
  trustStatus?: string;
  enabled?: boolean;
}

const TIMEOUT = 15_000;

const runs = ({ enabled, trustStatus = '' }: ListedHook): boolean =>
  enabled !== false && /^(?:trusted|managed)$/.test(trustStatus);

/** Each event needs one entry that runs, whether it is the user's or the project's. */
function areTrusted(hooks: ListedHook[]): boolean {
  const ours = hooks.filter(runsGuard);
  const covered = new Set(ours.filter(runs).map(({ eventName }) => eventName));
  return ours.length > 0 && ours.every(({ eventName }) => covered.has(eventName));
}

/**
 * Asks Codex itself whether it would run the guard in `cwd`. Gives nothing if it does not answer.
 */
export async function codexRunsGuard(program: string, cwd: string): Promise<boolean | undefined> {
  const server = spawn(program, ['app-server'], {
    cwd,
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: TIMEOUT,
  }).on('error', () => {});
  const send = (message: object): void => void server.stdin.write(`${JSON.stringify(message)}\n`);
  server.stdin.on('error', () => {});
  send({
    id: 1,
    method: 'initialize',
    params: { clientInfo: { name: 'lookfirst', version: '1' } },
  });
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const reply = quietly(
        () => JSON.parse(line) as { id?: number; result?: { data?: { hooks?: ListedHook[] }[] } },
      );
      if (reply?.id === 1)
        for (const message of [
          { method: 'initialized' },
          { id: 2, method: 'hooks/list', params: { cwds: [cwd] } },
        ])
          send(message);
      if (reply?.id === 2)
        return (
          reply.result?.data && areTrusted(reply.result.data.flatMap((entry) => entry.hooks ?? []))
        );
    }
    return undefined;
  } finally {
    server.stdin.end();
    server.kill();
  }
}
