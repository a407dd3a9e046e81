import { rmSync, statSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { Environment, Folders } from '../folders.ts';
import { answerHook, HandBack, type Answer } from '../hook.ts';
import { Projects } from '../journal/projects.ts';
import { Budget } from '../limits.ts';
import { PACKAGE_ROOT } from '../package-root.ts';
import { crypto, writePrivate } from '../store/private-files.ts';
import { parseShell } from '../syntax/parse.ts';
import { addressPath, readAddress, startingPath, stopResident } from './address.ts';

export const RESIDENT_LIMITS = {
  idleMilliseconds: 600_000,
  /**
   * A check that takes longer goes back to its caller's own process, so that it holds up no one
   * else.
   */
  checkMilliseconds: 250,
  memoryBytes: 192 * 2 ** 20,
  /**
   * A fixed limit would end it after every look at a large project, and each next look would be
   * slow.
   */
  bytesPerFile: 4096,
  requestBytes: 2 ** 21,
};
const WATCH_EVERY = 500;
const HEARTBEAT_MILLISECONDS = 500;
const SOCKET_TIMEOUT = 5000;
const KNOCK_TIMEOUT = 1000;
/**
 * A request is the executable, the caller's id and folder, the exports and the payload, each ended
 * by a NUL.
 */
const FIELDS = 4;

let lastExports: { text: string; env: Environment } | undefined;

/** Reads the output of bash's `export -p`, which needs no second process to make. */
function environmentOf(text: string): Environment {
  if (lastExports?.text === text) return lastExports.env;
  const tree = parseShell(text, new Budget());
  const env: Record<string, string> = {};
  for (const line of tree.type === 'sequence' ? tree.statements : [tree]) {
    if (line.type !== 'simple') throw new HandBack();
    for (const { assignment } of line.words)
      if (assignment)
        env[assignment.name] = assignment.value
          .map((part) => (part.type === 'text' ? part.text : ''))
          .join('');
  }
  lastExports = { text, env };
  return env;
}

function versionOnDisk(): string {
  const stats = statSync(`${PACKAGE_ROOT}/dist/main.cjs`, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.ctimeMs}`;
}

/**
 * Serves hook calls until it is idle, replaced, upgraded or uninstalled. Any reply but a whole one
 * sends the caller to the one-shot hook.
 */
export function serveResident(
  folders: Folders,
  executable: string,
  idleMilliseconds = RESIDENT_LIMITS.idleMilliseconds,
): void {
  const [knock, answer] = [crypto().randomUUID(), crypto().randomUUID()];
  const version = versionOnDisk();
  let address = '';
  let lastCall = Date.now();

  let busy = 0;
  const projects = new Projects(true);

  /** It stops taking calls at once, but never ends in the middle of a save. */
  const leave = (): void => {
    if (readAddress(folders) === address) stopResident(folders);
    if (busy === 0) process.exit(0);
  };

  const answerRequest = async (request: Buffer): Promise<Answer> => {
    const [from, place = '', exports = '', payload = ''] = request.toString().split('\0');
    if (from !== executable || versionOnDisk() !== version) {
      leave();
      throw new HandBack();
    }
    const [, pid, cwd = ''] = /^(?:(\d+) )?(.*)$/s.exec(place)!;
    const caller = { cwd, pid: Number(pid) || undefined, env: environmentOf(exports), projects };
    const milliseconds = RESIDENT_LIMITS.checkMilliseconds;
    return answerHook(Buffer.from(payload), { ...caller, milliseconds });
  };

  const respond = async (request: Buffer, socket: Socket): Promise<void> => {
    const answering = answerRequest(request).catch(() => undefined);
    busy++;
    const heartbeat = setInterval(() => socket.write('wait\0'), HEARTBEAT_MILLISECONDS);
    const { reply, delivered } = (await answering) ?? {};
    clearInterval(heartbeat);
    // A caller that has given up asks a process of its own, which must find all still untold.
    const isHeard = socket.writable;
    socket.end(reply ? `${reply.code}\0${reply.stdout}\0${reply.stderr}\0` : 'later\0\0\0');
    if (isHeard) await delivered?.();
    busy--;
    lastCall = Date.now();
  };

  const isTooLarge = (): boolean => {
    const { memoryBytes, bytesPerFile } = RESIDENT_LIMITS;
    return process.memoryUsage.rss() > memoryBytes + bytesPerFile * projects.entries;
  };

  const isDone = (): boolean =>
    readAddress(folders) !== address ||
    (busy === 0 && (isTooLarge() || Date.now() - lastCall > idleMilliseconds));

  const server = createServer({ noDelay: true }, (socket) => {
    const chunks: Buffer[] = [];
    let [bytes, ends] = [0, 0];
    socket.on('error', () => socket.destroy()).setTimeout(KNOCK_TIMEOUT, () => socket.destroy());
    socket.once('data', (first) => {
      if (first.length !== knock.length || !crypto().timingSafeEqual(first, Buffer.from(knock)))
        return void socket.destroy();
      socket.setTimeout(SOCKET_TIMEOUT).write(`${answer}\n`);
      return void socket.on('data', (chunk) => {
        chunks.push(chunk);
        for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) ends++;
        if ((bytes += chunk.length) > RESIDENT_LIMITS.requestBytes) socket.destroy();
        else if (ends === FIELDS) void respond(Buffer.concat(chunks), socket);
        // bash writes line by line, and its kernel holds each write back until the last is
        // acknowledged. A blank does that at once.
        else socket.write(' ');
      });
    });
  });

  server.listen(0, '127.0.0.1', () => {
    address = `${process.pid} ${(server.address() as AddressInfo).port} ${knock} ${answer}\n`;
    writePrivate(addressPath(folders), address);
    rmSync(startingPath(folders), { force: true });
    setInterval(() => isDone() && leave(), WATCH_EVERY);
  });
}
