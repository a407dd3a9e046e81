import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { answerHook } from '../src/hook.ts';
import { startTreeSitter } from '../src/syntax/tree-sitter.ts';
import { CORPUS, movedTo } from './support/corpus.js';
import { BIN, claudePayload, lookfirst, readClaudeReply } from './support/fronts.js';
import { ROOT } from './support/sandbox.js';
import { buildWorld, put, throwawayFolder } from './support/world.js';

const PATIENCE = { timeout: 30_000, interval: 20 };
const worlds = [];
afterEach(() => worlds.splice(0).forEach((world) => lookfirst(world, ['uninstall'])));

/** A process that has ended but was never reaped is not alive. */
const isAlive = (pid) =>
  /^[^Z]/.test(
    execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }).trim(),
  );

function installed(bin = BIN, world = buildWorld()) {
  worlds.push(world);
  lookfirst(world, ['install', 'claude'], { bin });
  const command = JSON.parse(readFileSync(`${world.home}/.claude/settings.json`, 'utf8')).hooks
    .PreToolUse[0].hooks[0].command;
  const state = world.env.XDG_STATE_HOME ?? `${world.home}/.local/state`;
  const addressFile = `${state}/lookfirst/resident`;
  const address = () =>
    existsSync(addressFile) ? readFileSync(addressFile, 'utf8').trim().split(' ') : [];
  const send = (input, env) =>
    new Promise((resolve) => {
      const child = execFile(
        '/bin/sh',
        ['-c', command],
        { cwd: world.project, env: { ...world.env, ...env } },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  const verdictOf = async (text, env) =>
    readClaudeReply(await send(JSON.stringify(claudePayload(world, text)), env)).verdict;
  const warm = async () =>
    Number(
      await vi.waitUntil(
        async () => (
          await verdictOf('true'),
          address()[0] && isAlive(address()[0]) && address()[0]
        ),
        PATIENCE,
      ),
    );
  return { ...world, addressFile, address, send, verdictOf, warm };
}

/**
 * A one-shot process would fail to start with this, so an answer proves that the resident process
 * gave it.
 */
const RESIDENT_ONLY = { NODE_OPTIONS: '--no-such-option' };

test('it gives the same replies as the one-shot hook over the corpus', async () => {
  // Some commands list the home folder, and the store changes from one call to the next.
  const built = buildWorld();
  const world = installed(BIN, {
    ...built,
    env: { ...built.env, XDG_STATE_HOME: throwawayFolder() },
  });
  await Promise.all([world.warm(), startTreeSitter()]);
  let served = 0;
  const commands = CORPUS.filter((row) => row.command).map((row) =>
    movedTo(world.home, row.command),
  );
  for (const command of commands) {
    const input = JSON.stringify(claudePayload(world, command));
    const caller = { env: world.env, cwd: world.project };
    const { reply, delivered } = await answerHook(Buffer.from(input), caller);
    await delivered();
    const resident = await world.send(input, RESIDENT_ONLY);
    // On a busy machine a slow check is handed back.
    const handedBack = resident.stderr.includes('no-such-option');
    served += Number(!handedBack);
    const { status, stdout, stderr } = handedBack ? await world.send(input) : resident;
    // Each call has an id of its own.
    const withoutId = (text) => text.replace(/undo \w{10}/g, '');
    expect([status, withoutId(stdout), stderr], command).toEqual([
      reply.code,
      withoutId(reply.stdout),
      reply.stderr,
    ]);
  }
  expect(served).toBeGreaterThan(commands.length / 2);
});

test("it uses the caller's environment, and sees a new configuration at once", async () => {
  const world = installed();
  await world.warm();
  const odd = 'a "b" $c \\ 한글\n';
  put(`${world.project}/${odd}/file`, 'text');
  for (const [OUT, verdict] of [
    ['dist', 'allow'],
    [odd, 'ask'],
  ])
    expect(await world.verdictOf('rm -rf "$OUT"', { OUT, LANG: 'C' })).toBe(verdict);
  put(`${world.project}/.lookfirst.jsonc`, '{"preset": "strict"}');
  expect(await world.verdictOf('rm -rf dist')).toBe('deny');
});

test('payloads of every size and a malformed one get their answer', async () => {
  const world = installed();
  await world.warm();
  for (const size of [1900, 2100, 40_000, 900_000, 1_020_000])
    expect(
      await world.verdictOf(`: ${'한'.repeat(size / 100)}${'x'.repeat(size)}; git push -f`),
    ).toBe('deny');
  for (const input of ['', '{"cut', 'x'.repeat(20_000_000)])
    expect((await world.send(input)).status).toBe(2);
});

test('32 parallel callers get the right answers while it is killed again and again', async () => {
  const world = installed();
  await world.warm();
  const killed = new Set();
  const killer = setInterval(() => {
    const [pid] = world.address();
    if (pid && !killed.has(pid) && isAlive(pid)) process.kill(Number(pid), 'SIGKILL');
    if (pid) killed.add(pid);
  }, 150);
  const wrong = await Promise.all(
    Array.from({ length: 32 }, async (_, caller) => {
      const mistakes = [];
      for (let round = 0; round < 6 || killed.size < 4; round++) {
        const [command, due] = (caller + round) % 2 ? ['git push -f', 'deny'] : ['ls', 'allow'];
        const verdict = await world.verdictOf(command);
        if (verdict !== due) mistakes.push(`${command}: ${verdict}`);
      }
      return mistakes;
    }),
  );
  clearInterval(killer);
  expect(wrong.flat()).toEqual([]);
});

test('a hung process is passed over and replaced', async () => {
  const world = installed();
  const pid = await world.warm();
  process.kill(pid, 'SIGSTOP');
  expect([await world.verdictOf('git push -f'), await world.verdictOf('ls')]).toEqual([
    'deny',
    'allow',
  ]);
  await vi.waitUntil(() => Number(world.address()[0]) !== pid, PATIENCE);
  process.kill(pid, 'SIGCONT');
  await vi.waitUntil(() => !isAlive(pid), PATIENCE);
});

test.each([
  ['without the answer gets no payload', 'wrong\n0\0\0\0', false],
  ['that cuts its reply short is not believed', 'answer\n0\0', true],
])('a stand-in %s', async (_, reply, getsPayload) => {
  const world = installed();
  let heard = '';
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .on('data', (chunk) => (heard += chunk))
      .once('data', () => socket.end(reply)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  put(world.addressFile, `${process.pid} ${server.address().port} knock answer\n`);
  put(`${world.addressFile}.starting`, '');
  expect([await world.verdictOf('git push -f'), heard.includes('git push')]).toEqual([
    'deny',
    getsPayload,
  ]);
  server.close();
});

test('a caller without the knock gets nothing, and the address is private', async () => {
  const world = installed();
  const pid = await world.warm();
  const [, port, knock] = world.address();
  expect(await connect(Number(port), '127.0.0.1').end('x'.repeat(knock.length)).toArray()).toEqual(
    [],
  );
  expect(statSync(world.addressFile).mode & 0o077).toBe(0);
  if (process.platform !== 'linux') return;
  expect(
    ['cwd', 'fd/0', 'fd/1', 'fd/2'].map((name) => readlinkSync(`/proc/${pid}/${name}`)),
  ).toEqual(['/', '/dev/null', '/dev/null', '/dev/null']);
  expect(readFileSync('/proc/net/tcp', 'utf8')).toContain(
    `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`,
  );
});

test('a slow check goes back to its own caller, with the same verdict', async () => {
  const world = installed();
  await world.warm();
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  put(`${world.home}/bin/git`, `#!/bin/sh\nsleep 0.3\nexec ${git} "$@"\n`);
  chmodSync(`${world.home}/bin/git`, 0o755);
  const slow = { PATH: `${world.home}/bin:${world.env.PATH}` };
  expect([
    await world.verdictOf('git restore lib', { ...slow, ...RESIDENT_ONLY }),
    await world.verdictOf('git restore lib', slow),
  ]).toEqual(['exit 2', 'allow']);
});

test('it ends on an upgrade', async () => {
  const world = buildWorld();
  const copy = `${world.home}/copy`;
  for (const name of ['dist', 'grammars', 'package.json'])
    cpSync(`${ROOT}/${name}`, `${copy}/${name}`, { recursive: true });
  symlinkSync(`${ROOT}/node_modules`, `${copy}/node_modules`);
  const { warm, verdictOf } = installed(`${copy}/dist/lookfirst.cjs`, world);
  const pid = await warm();
  appendFileSync(`${copy}/dist/main.cjs`, '\n;process.argv[2] === "hook" && process.exit(2);');
  expect(await verdictOf('ls')).toBe('exit 2');
  await vi.waitUntil(() => !isAlive(pid), PATIENCE);
});

test('it ends on uninstall and when idle, and doctor shows it', async () => {
  const world = installed();
  const pid = await world.warm();
  expect(lookfirst(world, ['doctor']).stdout).toContain('resident process (running as');
  lookfirst(world, ['uninstall']);
  await vi.waitUntil(() => !isAlive(pid), PATIENCE);
  const idle = spawn(process.execPath, [BIN, 'resident', '--idle-seconds', '1'], {
    env: world.env,
    stdio: 'ignore',
  });
  await Promise.race([once(idle, 'exit'), sleep(PATIENCE.timeout, undefined, { ref: false })]);
  expect([idle.exitCode, world.address()]).toEqual([0, []]);
});
