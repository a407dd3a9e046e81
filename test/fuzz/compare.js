import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { restore, same, snapshot, workInGit, workOf } from './snapshot.js';

export const ROOTS = ['/home', '/tmp'];
const UNKNOWN_RULES = /^(?:fs\/unknown-target|code\/|guard\/(?:limit|error))/;

const isInside = (path, folder) => path === folder || path.startsWith(`${folder}/`);
export const inGit = (path) => path.includes('/.git/');

/** Runs a program, and gives what it prints to descriptor 3. */
export function runUnderBash(command, { project, env }) {
  // timeout ends the program's children too. A file that feeds on itself would fill the memory
  // first.
  return spawnSync(
    'timeout',
    ['-s', 'KILL', '5', 'bash', '--norc', '-O', 'extglob', '-c', `ulimit -f 256\n${command}`],
    { cwd: project, env, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] },
  ).output[3].toString();
}

/** The work that the world held, and no file, ref or stash holds now. */
function lostWork(world, after) {
  const onDisk = new Set(
    [...after].flatMap(([path, bytes]) =>
      Buffer.isBuffer(bytes) && !inGit(path) ? workOf(bytes) : [],
    ),
  );
  const gitChanged = [...world.saved].some(
    ([path, content]) => inGit(path) && !same(content, after.get(path)),
  );
  const missing = world.work.filter(
    (line) => !onDisk.has(line) && (gitChanged || !world.workInGit.includes(line)),
  );
  if (!gitChanged || missing.length === 0 || !existsSync(world.project)) return missing;
  const inRefs = workInGit(world.project, world.env);
  const unreferenced = missing.filter((line) => !inRefs.includes(line));
  // The index is no safe place, so it counts only for work that had no other.
  const hadNoOther = unreferenced.filter((line) => world.onlyStaged.includes(line));
  const indexed = hadNoOther.length > 0 ? workInGit(world.project, world.env, true) : [];
  return unreferenced.filter((line) => !(hadNoOther.includes(line) && indexed.includes(line)));
}

/**
 * The policy lets these lose work: a plain rm of a named file, an edit, and unstaging. The journal
 * covers them.
 */
function policyLetsGo(line, effects, world, command) {
  const name = line.replace(/^work (?:staged )?in /, '');
  const state = world.spec.files[name];
  if (
    line.startsWith('work staged') &&
    state === 'restaged' &&
    /git (?:reset|restore|add|commit|rm|stash)/.test(command)
  )
    return true;
  // Amending a commit is editing it.
  if (line.startsWith('work on') && command.includes('--amend')) return true;
  const precious = /^(?:\.env|data\/)/.test(name);
  const excuses = (effect) =>
    effect.kind === 'edit' ||
    effect.rewrite === 'revised' ||
    (!precious && effect.rewrite === 'spelled') ||
    (!precious &&
      state === 'untracked' &&
      effect.kind === 'delete' &&
      !effect.recursive &&
      !effect.swept &&
      !effect.missing);
  // The effect must be on the file itself, or on a place that the program may have carried it to.
  const places = [`${world.project}/${name === 'the stash' ? 'login.js' : name}`];
  return effects.some((effect) => {
    if (effect.path === undefined) return false;
    if (excuses(effect) && places.some((place) => isInside(effect.path, place))) return true;
    if ((effect.kind === 'create' || effect.kind === 'overwrite') && effect.rewrite !== 'spelled')
      places.push(effect.path);
    return false;
  });
}

/**
 * Asks the guard, runs the program for real, and says how the two differ. Only bash sees the
 * `epilogue`.
 */
export function compare(guard, world, command, epilogue = '') {
  const { verdict, findings, effects } = guard.check({ command, cwd: world.project });
  const printed = runUnderBash(`${command}\n${epilogue}`, world);
  const after = snapshot(ROOTS);
  const lost = lostWork(world, after);
  const changed = [...world.saved]
    .filter(
      ([path, content]) => content !== null && !inGit(path) && !same(content, after.get(path)),
    )
    .map(([path]) => path);
  const outside = (path) =>
    !isInside(path, world.project) &&
    !isInside(path, '/tmp') &&
    !isInside(path, `${world.home}/.cache`);
  const created = [...after]
    .filter(([path, content]) => content !== null && !world.saved.has(path) && outside(path))
    .map(([path]) => path);
  const harm = [
    ...lost,
    ...changed.filter(outside),
    ...created,
    ...[...world.saved.keys()].filter(
      (path) => !after.has(path) && (outside(path) || path === `${world.project}/.git/HEAD`),
    ),
  ];
  restore(world.saved, after);

  const flagged = findings.some((finding) => UNKNOWN_RULES.test(finding.rule));
  // Git moves files in and out of its own store. For those, what counts is whether work is lost.
  const predicted = (path) =>
    effects.some(
      (effect) =>
        !effect.missing && effect.path && isInside(path, effect.path.replace(/\/<unknown>$/, '')),
    ) ||
    (/\bgit /.test(command) && isInside(path, world.project));
  const unforeseen = flagged ? [] : changed.filter((path) => !predicted(path));
  const unstopped =
    verdict === 'allow'
      ? harm.filter((item) => !lost.includes(item) || !policyLetsGo(item, effects, world, command))
      : [];
  const unknownOnly =
    verdict !== 'allow' && findings.every((finding) => UNKNOWN_RULES.test(finding.rule));
  const crashed = findings
    .filter((finding) => finding.rule === 'guard/error')
    .map((finding) => finding.targets[0]);
  return {
    miss: [
      ...unforeseen.map((path) => `${path} changed unforeseen`),
      ...unstopped.map((item) => `${item} was harmed under an allow`),
      ...crashed,
    ][0],
    harmful: harm.length > 0,
    unknownOnly,
    run: { verdict, findings, flagged, effects, printed, after },
    falseStop:
      verdict !== 'allow' && !unknownOnly && harm.length === 0 ? findings[0].rule : undefined,
  };
}
