import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { claudePayload } from '../test/support/fronts.js';
import { ROOT } from '../test/support/sandbox.js';

export const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** These hear of each call's end too. */
export const OURS = ['installed hook', 'one-shot hook'];

export function summarise(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)];
  return { median: at(0.5), p99: at(0.99) };
}

const payloadOf = (world, command, hook_event_name = 'PreToolUse') =>
  JSON.stringify(
    claudePayload(world, command, {
      hook_event_name,
      session_id: 'bench',
      transcript_path: `${world.home}/.bashrc`,
      tool_use_id: 'call',
    }),
  );

/**
 * Whole-process times in milliseconds. Bash does the timing, since starting a process from Node
 * costs more than the
 * fastest contender does. Each command goes to every contender in turn, so that all meet the same
 * load.
 * For those in `whole`, the time takes in the after-call hook, and the shell command `between` runs
 * in the call's place.
 */
export function timeHooks(world, hooks, commands, { whole = [], between = ':' } = {}) {
  const names = Object.keys(hooks);
  const lineFor = (at) => {
    const send = (payload) => `/bin/sh -c ${quote(hooks[names[at]])} <<<"$${payload}" >/dev/null`;
    const name = names[at];
    const report = `echo ${at} $? $s $EPOCHREALTIME`;
    if (whole.includes(name))
      return `s=$EPOCHREALTIME; ${send('before')} && ${between} && ${send('after')}; ${report}`;
    return `s=$EPOCHREALTIME; ${send('before')}; ${report}; ${OURS.includes(name) ? send('after') : ''}`;
  };
  const script = commands
    .flatMap((command, round) => [
      `before=${quote(payloadOf(world, command))}`,
      `after=${quote(payloadOf(world, command, 'PostToolUse'))}`,
      ...names.map((_, at) => lineFor((at + round) % names.length)),
    ])
    .join('\n');
  const { stdout } = spawnSync('bash', ['--norc'], {
    cwd: world.project,
    env: world.env,
    input: script,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  if (rows.some((row) => row.length !== 4 || row[1] !== 0))
    throw new Error('a contender failed, or bash is older than 5.0');
  return Object.fromEntries(
    names.map((name, at) => [
      name,
      summarise(
        rows.filter(([index]) => index === at).map(([, , start, end]) => (end - start) * 1000),
      ),
    ]),
  );
}

export function timeLibraries(checks, commands, cwd) {
  const times = Object.fromEntries(Object.keys(checks).map((name) => [name, []]));
  for (const command of commands) {
    for (const [name, check] of Object.entries(checks)) {
      const start = performance.now();
      check({ command, cwd });
      times[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, summarise(all)]));
}

/** The highest peak of any Node process that a shell command starts, in megabytes. */
export function peakMemory(world, shellCommand, commands = ['']) {
  const env = {
    ...world.env,
    PEAK_FILE: `${world.home}/peaks`,
    NODE_OPTIONS: `--require ${JSON.stringify(`${ROOT}/bench/peak.cjs`)}`,
  };
  rmSync(env.PEAK_FILE, { force: true });
  // Linux carries a peak over from the parent until exec, so the process must not be Node's own
  // child.
  for (const command of commands)
    spawnSync('/bin/sh', ['-c', `${shellCommand}; :`], {
      cwd: world.project,
      env,
      input: payloadOf(world, command),
    });
  return Math.max(...readFileSync(env.PEAK_FILE, 'utf8').trim().split('\n').map(Number)) / 1024;
}

export function residentMemory(world) {
  const [pid] = readFileSync(`${world.home}/.local/state/lookfirst/resident`, 'utf8').split(' ');
  const kilobytes =
    process.platform === 'linux'
      ? /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]
      : spawnSync('ps', ['-o', 'rss=', '-p', pid]).stdout;
  return Number(kilobytes) / 1024;
}
