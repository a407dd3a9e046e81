// Follows each line of work by reading the disk and git. It takes nothing from the guard's records.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { ROOT } from '../../support/sandbox.js';
import { inGit } from '../compare.js';
import { snapshot, workInGit, workOf } from '../snapshot.js';

const PLAIN_UNDOS = 2;
const VERSIONS_TRIED = 6;

/**
 * For each line of work, the files that hold it. The project stands for its refs, stashes and
 * index.
 */
export function findWork({ home, project, env }) {
  const holders = new Map();
  const add = (line, place) => holders.set(line, [...(holders.get(line) ?? []), place]);
  for (const [path, bytes] of snapshot([home, '/tmp'])) {
    if (Buffer.isBuffer(bytes) && !inGit(path)) for (const line of workOf(bytes)) add(line, path);
  }
  if (!existsSync(`${project}/.git`)) return holders;
  const inRepository = [...workInGit(project, env), ...workInGit(project, env, true)];
  for (const line of new Set(inRepository)) add(line, project);
  return holders;
}

export class Oracle {
  /** For each line that should exist: whose it is, where it has lain, and what was said of it. */
  pieces = new Map();
  givenUp = new Set();

  constructor(world) {
    this.world = world;
    this.adopt('user');
  }

  /** Takes the disk as it is. Lines that have appeared in the project are this owner's. */
  adopt(owner, holders = findWork(this.world)) {
    const earlier = this.holders;
    this.holders = holders;
    for (const line of this.pieces.keys()) {
      // A line that the user has written over is no longer their work, though a copy may linger.
      const isGivenUp =
        owner === 'user' && earlier.get(line)?.some((place) => !holders.get(line)?.includes(place));
      if (isGivenUp) this.givenUp.add(line);
      if (isGivenUp || !holders.has(line)) this.pieces.delete(line);
    }
    for (const [line, places] of holders) {
      const isInProject = places.some((place) => `${place}/`.startsWith(`${this.world.project}/`));
      // A program may have glued or cut a line, which is then no piece of anyone's work.
      const isWhole = /^work .*(?: [\da-f]{6}){10}$/.test(line) && line.split('work ').length === 2;
      if (!this.pieces.has(line) && isInProject && isWhole && !this.givenUp.has(line)) {
        this.pieces.set(line, { owner, places: new Set(this.afterCall?.get(line)), isNew: true });
      }
      for (const place of places) this.pieces.get(line)?.places.add(place);
    }
  }

  /**
   * Looks after a call. Gives the lines that are nowhere, and those of the user's that went unsaid.
   */
  judge(wasAnnounced) {
    const before = this.holders;
    const now = findWork(this.world);
    const linesIn = (place) =>
      [...this.pieces.keys()].filter((line) => before.get(line).includes(place));
    const stays = (line, place) => now.get(line)?.includes(place) ?? false;
    // A file that keeps most of its work was edited, and an edit needs no notice.
    const wasEdited = (place) =>
      place !== this.world.project &&
      linesIn(place).filter((line) => stays(line, place)).length * 2 >= linesIn(place).length;
    const missing = [];
    const silent = [];
    const owners = new Set();
    for (const [line, piece] of this.pieces) {
      const left = before.get(line).filter((place) => !stays(line, place));
      if (left.length > 0 && (wasAnnounced || left.some(wasEdited))) piece.isExcused = true;
      if (left.length > 0) owners.add(piece.owner);
      if (now.has(line)) continue;
      missing.push(line);
      if (piece.owner === 'user' && !piece.isExcused) silent.push(line);
    }
    this.holders = now;
    // An undo may take a new line from its first place before it is adopted.
    this.afterCall = now;
    return {
      missing,
      silent,
      tookOnlyAgents: missing.length > 0 && [...owners].every((owner) => owner === 'agent'),
    };
  }

  undo(...args) {
    const { project, env } = this.world;
    // A program may have taken the home folder too.
    const cwd = existsSync(`${project}/.`) ? project : '/';
    const command = [`${ROOT}/dist/lookfirst.cjs`, 'undo', ...args];
    const { stdout, stderr, error } = spawnSync(process.execPath, command, {
      cwd,
      env,
      encoding: 'utf8',
    });
    if (error) throw error;
    return stdout + stderr;
  }

  /**
   * Does as a user would: a plain undo, and then the earlier versions of the files that held the
   * work.
   */
  recover(missing) {
    const wanted = new Set(missing);
    const outcome = { transcript: '', neededPath: false, trampled: [] };
    const attempt = (...args) => {
      const before = this.holders;
      const output = this.undo(...args, '--yes');
      outcome.transcript += `$ undo ${args.join(' ')}\n${output}`;
      this.holders = findWork(this.world);
      for (const line of wanted) if (this.holders.has(line)) wanted.delete(line);
      const replaced = [...this.pieces.keys()].filter(
        (line) => before.has(line) && !this.holders.has(line),
      );
      if (replaced.length === 0) return;
      // What an undo replaces must come back in its turn.
      const [, id] = /What was there is kept: lookfirst undo (\w+)/.exec(output) ?? [];
      if (id) outcome.transcript += this.undo(id, '--yes');
      this.holders = findWork(this.world);
      outcome.trampled.push(...replaced.filter((line) => !this.holders.has(line)));
    };
    for (let count = 0; count < PLAIN_UNDOS && wanted.size > 0; count++) attempt();
    for (const line of wanted) {
      outcome.neededPath = true;
      for (const place of [...this.pieces.get(line).places].toReversed()) {
        const listed = wanted.has(line) ? JSON.parse(this.undo('--json', place)) : [];
        const tried = place === this.world.project ? listed : listed.slice(0, VERSIONS_TRIED);
        for (const { id } of tried) if (wanted.has(line)) attempt(id, place);
      }
    }
    // Whoever restores the agent's work has shown that they want it.
    for (const piece of missing.map((line) => this.pieces.get(line))) {
      if (piece.owner === 'agent') piece.owner = 'both';
    }
    return { ...outcome, lost: [...wanted] };
  }
}
