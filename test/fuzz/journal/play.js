// Plays one generated conversation against the installed hook, and really runs its calls.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClaudeSession } from '../../support/claude.js';
import { assertSealed, ROOT, SANDBOX_HOME } from '../../support/sandbox.js';
import { buildWorld, put, wordsFor } from '../../support/world.js';
import { runUnderBash } from '../compare.js';
import { emptyFolders, snapshot } from '../snapshot.js';
import { Oracle } from './oracle.js';

export const TOOLS = '/run/tools';
const FILLER = '/run/small/filler';
const BULK_FILES = 200;

/** Earlier programs may have put anything in a path's way. */
function attempt(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

function setUp({ world: spec, mode, store }) {
  assertSealed();
  snapshot([SANDBOX_HOME, '/tmp']);
  emptyFolders([SANDBOX_HOME, '/tmp']);
  for (const path of [`${store}/lookfirst/journal`, FILLER])
    rmSync(path, { recursive: true, force: true });
  put(`${store}/canary`, '');
  const built = buildWorld(spec, SANDBOX_HOME);
  const PATH = `${TOOLS}:${built.env.PATH}`;
  const env = {
    ...built.env,
    PATH,
    LC_ALL: 'C.UTF-8',
    XDG_STATE_HOME: store,
    XDG_DATA_HOME: '/run/data',
  };
  const install = ['install', 'claude', mode === 'one-shot' ? '--no-resident' : '--resident'];
  spawnSync(process.execPath, [`${ROOT}/dist/lookfirst.cjs`, ...install], { env });
  return { ...built, env };
}

export class Play {
  log = [];
  lines = 0;
  wasWarnedOfDisk = false;

  constructor(plan, totals, showsStops) {
    this.showsStops = showsStops;
    this.plan = plan;
    this.totals = totals;
    this.world = setUp(plan);
    const events = plan.mode === 'before-only' ? ['PreToolUse'] : undefined;
    this.agent = new ClaudeSession(this.world, events);
    this.other = new ClaudeSession(this.world, events);
    this.oracle = new Oracle(this.world);
  }

  /** Gives the first fault, if there is one. */
  async run() {
    await this.agent.start();
    await this.other.start();
    for (const turn of this.plan.turns) {
      const fault = await this.take(turn);
      // The promise ends where a program destroys the store itself.
      if (!existsSync(`${this.plan.store}/canary`)) return void this.totals.storesDestroyed++;
      if (fault) return { ...fault, mode: this.plan.mode, store: this.plan.store, log: this.log };
      if (!existsSync(`${this.world.project}/.`)) break;
    }
    return undefined;
  }

  newLine(owner) {
    const text = `by ${owner} ${++this.lines}`;
    return `# work ${text} ${wordsFor(text)}\n`;
  }

  editAsUser({ path, how }) {
    const { project, git } = this.world;
    const file = `${project}/${path}`;
    this.log.push(`user: ${how} ${path}`);
    attempt(() => {
      mkdirSync(dirname(file), { recursive: true });
      (how === 'replace' ? writeFileSync : appendFileSync)(file, this.newLine('user'));
      if (how === 'stage') git('add', path);
      if (how !== 'bulk') return;
      for (let at = 0; at < BULK_FILES; at++) {
        put(`${project}/bulk/${at}`, `${this.lines} ${at}\n`);
      }
    });
    this.oracle.adopt('user');
  }

  callOf({ command, tool, does, write, append }) {
    const { project } = this.world;
    const run = (text) => () => attempt(() => runUnderBash(text, this.world));
    if (command) return ['Bash', { command }, run(command)];
    if (tool) return [tool, { step: this.log.length }, run(does)];
    const file_path = `${project}/${write ?? append}`;
    const content = this.newLine('agent');
    if (write)
      return ['Write', { file_path, content }, () => attempt(() => put(file_path, content))];
    const edit = () => attempt(() => appendFileSync(file_path, content));
    return ['Edit', { file_path, old_string: '', new_string: content }, edit];
  }

  /** Ends the process that is saving: the resident one if there is one, or else the hook. */
  killer({ delay }) {
    const address = `${this.plan.store}/lookfirst/resident`;
    return async (hook) => {
      const isResident = this.plan.mode !== 'one-shot' && existsSync(address);
      await sleep(isResident ? delay / 5 : delay + 20);
      const pid = isResident ? Number(readFileSync(address, 'utf8').split(' ')[0]) : -hook.pid;
      const isAtWork = hook.exitCode === null;
      if (isAtWork && attempt(() => process.kill(pid, 'SIGKILL'))) this.totals.kills++;
    };
  }

  /** Makes the turn's calls. Gives whether anything was told, or asked and agreed to. */
  async makeCalls({ action, beside, approves, kill }) {
    const meddler = (when) => (kill?.when === when ? this.killer(kill) : undefined);
    const planned = [[this.agent, action]];
    if (beside) planned.push([beside.byOther ? this.other : this.agent, beside.action]);
    const replies = [];
    const running = [];
    for (const [session, each] of planned) {
      const [tool, input, perform] = this.callOf(each);
      const call = await session.before(tool, input, meddler('before'));
      const runs = call.verdict === 'allow' || (call.verdict === 'ask' && approves);
      this.log.push({ ...each, verdict: call.verdict, runs, other: session === this.other, kill });
      this.totals.calls++;
      if (runs) running.push({ session, call, perform });
      // What is said before a call is about earlier ones.
      if (/no copy/i.test(call.toUser + call.reason)) this.wasWarnedOfDisk = true;
    }
    for (const { perform } of running) perform();
    for (const { session, call } of running)
      replies.push(await session.after(call, true, meddler('after')));
    // With no word after a call, the telling is left to the next one.
    const isUnfinished = this.plan.mode === 'before-only' || kill?.when === 'after';
    for (const session of new Set(isUnfinished ? running.map((each) => each.session) : [])) {
      const next = await session.before('Bash', { command: 'opaque true' });
      replies.push(next, await session.after(next));
    }
    const isTold = replies.some(
      ({ toUser, toModel }) => /is gone/.test(toUser) && /is gone/.test(toModel),
    );
    this.wasWarnedOfDisk ||= replies.some(({ toUser }) => /no copy|not be recorded/i.test(toUser));
    this.totals.notices += Number(isTold);
    const questions = running.filter(({ call }) => call.verdict === 'ask');
    const isOfWork = ({ call }) =>
      /\[(?:fs|git)\/(?:unsaved-work|precious-file)\]/.test(call.reason);
    return {
      wasAnnounced: isTold || questions.length > 0,
      wasAskedOfWork: questions.some(isOfWork),
    };
  }

  async take(turn) {
    const { oracle, totals } = this;
    if (turn.user) this.editAsUser(turn.user);
    const isFull = turn.fillsDisk && this.plan.store.startsWith('/run/small');
    if (isFull) {
      attempt(() => writeFileSync(FILLER, Buffer.alloc(32 * 2 ** 20)));
      this.log.push('the disk is full');
      totals.fullDisks++;
      this.wasWarnedOfDisk = false;
    }
    const { wasAnnounced, wasAskedOfWork } = await this.makeCalls(turn);
    rmSync(FILLER, { force: true });
    const { missing, silent, tookOnlyAgents } = oracle.judge(
      wasAnnounced || (isFull && this.wasWarnedOfDisk),
    );
    if (silent.length > 0) return { why: 'lost in silence', line: silent[0] };
    if (tookOnlyAgents && this.plan.mode !== 'before-only' && !turn.beside) {
      totals.ownLosses++;
      totals.needless += Number(wasAskedOfWork);
      if (wasAskedOfWork && this.showsStops) return { why: 'a needless stop', line: missing[0] };
    }
    if (missing.length > 0) {
      totals.losses++;
      const { lost, trampled, neededPath, transcript } = oracle.recover(missing);
      totals.neededPath += Number(neededPath);
      this.log.push(transcript);
      // Nothing new can be copied to a full disk. That must be said, and older work must still be
      // safe.
      const isExcused = (line) => isFull && this.wasWarnedOfDisk && oracle.pieces.get(line).isNew;
      totals.uncopied += lost.filter(isExcused).length;
      const [line] = lost.filter((each) => !isExcused(each));
      if (line) return { why: 'did not come back', line };
      if (trampled.length > 0) return { why: 'lost to an undo', line: trampled[0] };
    }
    if (!isFull && this.log.findLast((entry) => entry.verdict).runs) {
      for (const piece of oracle.pieces.values()) piece.isNew = false;
    }
    oracle.adopt('agent', oracle.holders);
    return undefined;
  }
}
