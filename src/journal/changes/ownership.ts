import { childOf } from '../../world/paths.ts';
import { predictionFor, type Call } from '../calls.ts';
import { asFile, identityOf, type Entry, type FileEntry, type Owner } from '../entries.ts';
import type { BytePath } from '../names.ts';
import type { RepositoryState } from '../store/state.ts';
import { stagedIn } from '../survey/repositories.ts';
import { tipsOf, type Comparison } from './comparison.ts';
import { sameRefs } from './damage.ts';

const MAX_NEW_COMMITS = 200;
const COARSE_FILE_TIME = 2000;

/** Whether a version held nothing of the user's that the last commit lacked. */
async function isFreeFor(
  { look }: Comparison,
  conversation: string,
  path: BytePath,
  entry: Entry | undefined,
): Promise<boolean> {
  const file = asFile(entry);
  if (!file?.size || file.scratch || file.owner?.conversation === conversation) return true;
  return file.id !== undefined && (await look.repositories.committed(path, 'earlier')) === file.id;
}

/** With another conversation's call under way, a change is this call's only if it points to it. */
function isSurelyBy(comparison: Comparison, call: Call, path: BytePath): boolean {
  const isAlone = comparison.suspects.every(
    ({ conversation }) => conversation === call.conversation,
  );
  return isAlone || comparison.suspectFor(path) === call;
}

function howOf(call: Call, path: BytePath, before: FileEntry | undefined): Owner['how'] {
  const prediction = predictionFor(call, path);
  const earlier = before?.owner?.how;
  if (earlier === 'unseen' && prediction !== 'write') return earlier;
  if (prediction === 'write' || prediction === 'edit' || earlier === 'wrote') return 'wrote';
  return prediction || !call.unseen ? 'made' : 'unseen';
}

async function ownerOf(
  comparison: Comparison,
  path: BytePath,
  file: FileEntry,
): Promise<Owner | undefined> {
  const { ended, heirs, look } = comparison;
  if (!ended || !isSurelyBy(comparison, ended, path)) return undefined;
  const { conversation } = ended;
  const before = look.changes.get(path)!.before;
  if (look.state.departed.has(identityOf(file))) return undefined;
  const isFree =
    comparison.vacated.has(path) || (await isFreeFor(comparison, conversation, path, before));
  if (!isFree) return undefined;
  if (heirs.has(path)) return heirs.get(path);
  // It was there before the call, and is only new to us.
  if ((file.changedAt ?? Infinity) < ended.began - COARSE_FILE_TIME) return undefined;
  // What git has just checked out is nobody's edit.
  const headMoved = look.repositories.before.has(look.repositories.workTreeOf(path) ?? '');
  const isCheckedOut = headMoved && (await look.repositories.committed(path, 'now')) === file.id;
  if (isCheckedOut && !predictionFor(ended, path)) return undefined;
  return { conversation, how: howOf(ended, path, asFile(before)) };
}

async function assignFiles(comparison: Comparison): Promise<void> {
  const { state, pace } = comparison.look;
  for (const [path, file] of comparison.arrivals) {
    if (pace.needsPause) await pace.pause();
    const owner = await ownerOf(comparison, path, file);
    if (owner ?? file.owner) state.tree.set(path, { ...file, owner });
  }
  for (const [path, owner] of comparison.heirs) {
    const file = asFile(state.tree.get(path));
    if (file?.owner && !owner) state.tree.set(path, { ...file, owner });
  }
}

/** Whether nothing of the user's went into the commits that a call has made. */
async function holdOnlyAgentsWork(
  comparison: Comparison,
  { conversation }: Call,
  workTree: BytePath,
  objects: string[],
): Promise<boolean> {
  const { changes, state, repositories } = comparison.look;
  const earlier = repositories.earlier(workTree);
  for (const line of objects.filter((each) => each.includes(' '))) {
    const name = line.slice(line.indexOf(' ') + 1);
    const path = childOf(workTree, name);
    const staged = stagedIn(earlier, name);
    if (staged && staged.owner?.conversation !== conversation) return false;
    if (state.departed.has(line.slice(0, line.indexOf(' ')))) return false;
    const version = changes.has(path) ? changes.get(path)!.before : state.tree.get(path);
    if (!(await isFreeFor(comparison, conversation, path, version))) return false;
  }
  return true;
}

/**
 * Marks the new commits as the agent's if they are. Gives false if the user has a share in them.
 */
async function assignCommits(comparison: Comparison, workTree: BytePath): Promise<boolean> {
  const { ended, look } = comparison;
  const { repositories, state } = look;
  const [earlier, now] = [repositories.earlier(workTree), repositories.now(workTree)!];
  if (earlier && earlier.head === now.head && sameRefs(earlier, now)) return true;
  const git = repositories.gitAt(workTree, true);
  if (!ended || !git || !isSurelyBy(comparison, ended, workTree)) return false;
  const others = [...state.repositories].filter(([root, { commonDirectory }]) => {
    return root !== workTree && commonDirectory === now.commonDirectory;
  });
  const known = [earlier, ...others.map(([root]) => repositories.earlier(root))];
  const old = known.flatMap((repository) => (repository ? tipsOf(repository) : []));
  const revisions = [...tipsOf(now), ...old.map((id) => `^${id}`)];
  const list = ['rev-list', '--objects', `--max-count=${MAX_NEW_COMMITS}`, '--stdin'];
  const objects = await git
    .lines([...list, '--not', '--remotes'], revisions)
    .catch(() => undefined);
  if (!objects || !(await holdOnlyAgentsWork(comparison, ended, workTree, objects))) return false;
  const commits = objects.filter((line) => !line.includes(' '));
  for (const id of commits) state.agentCommits.set(id, ended.conversation);
  return true;
}

function withStagedOwners(
  { look }: Comparison,
  workTree: BytePath,
  now: RepositoryState,
): RepositoryState['staged'] {
  const earlier = look.repositories.earlier(workTree);
  const rows = Object.entries(now.staged).map(([name, staged]) => {
    const file = asFile(look.state.tree.get(childOf(workTree, name)));
    const isNew = stagedIn(earlier, name)?.id !== staged.id;
    const isTheFile = file !== undefined && file.id === staged.id;
    return [name, isNew && isTheFile ? { ...staged, owner: file.owner } : staged] as const;
  });
  return Object.fromEntries(rows);
}

async function assignHistory(comparison: Comparison, workTree: BytePath): Promise<void> {
  const { look, ended, inheritingHistory } = comparison;
  const now = look.repositories.now(workTree);
  if (!now) return;
  const isAgents = !inheritingHistory.has(workTree) && (await assignCommits(comparison, workTree));
  const isNew = look.repositories.earlier(workTree)?.identity !== now.identity;
  // A repository that appears as another disappears may be that one, moved.
  const othersStay = [...look.repositories.before.keys()].every(look.repositories.now);
  const isMade = isNew && ended && othersStay && workTree !== look.project.root;
  const maker = isMade ? { conversation: ended.conversation, how: 'made' as const } : now.owner;
  const staged = withStagedOwners(comparison, workTree, now);
  const next = { ...now, staged, owner: isAgents ? maker : undefined };
  if (JSON.stringify(next) !== JSON.stringify(now)) look.state.repositories.set(workTree, next);
}

/** Decides whose work each change is. In doubt it is the user's. */
export async function assignOwners(comparison: Comparison): Promise<void> {
  const { repositories, state } = comparison.look;
  // We cannot tell which commit has taken over the user's work, so none is the agent's any more.
  for (const id of comparison.hasNewCustodian ? [...state.agentCommits.keys()] : []) {
    state.agentCommits.set(id, undefined);
  }
  await assignFiles(comparison);
  for (const workTree of repositories.before.keys()) await assignHistory(comparison, workTree);
}
