import { createGuard } from '../../dist/index.js';
import { fixedWorld } from '../support/fixed-world.js';
import { assertSealed, SANDBOX_HOME } from '../support/sandbox.js';
import { buildWorld } from '../support/world.js';
import { ROOTS } from './compare.js';
import { emptyFolders, snapshot, workInGit, workOf } from './snapshot.js';

/** Builds a world in the sandbox, notes the work that it holds, and gives it with a guard. */
export async function setStage(spec) {
  assertSealed();
  emptyFolders(ROOTS);
  const built = buildWorld(spec, SANDBOX_HOME);
  const saved = snapshot(ROOTS);
  const onDisk = [...saved].flatMap(([path, bytes]) =>
    Buffer.isBuffer(bytes) && path.startsWith(`${built.project}/`) && !path.includes('/.git/')
      ? workOf(bytes)
      : [],
  );
  const onlyStaged = workInGit(built.project, built.env, true).filter(
    (line) => !onDisk.includes(line),
  );
  const inGit = [...workInGit(built.project, built.env), ...onlyStaged];
  const env = { ...built.env, LC_ALL: 'C.UTF-8' };
  const world = {
    ...built,
    onlyStaged,
    env,
    spec,
    saved,
    workInGit: inGit,
    work: [...new Set([...onDisk, ...inGit])],
  };
  return { world, guard: await createGuard({ env, world: fixedWorld(env) }) };
}
