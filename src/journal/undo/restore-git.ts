import { readFileSync } from 'node:fs';
import type { Environment } from '../../folders.ts';
import { sha256 } from '../../store/private-files.ts';
import { below, nameOf } from '../../world/paths.ts';
import { tipsOf } from '../changes/comparison.ts';
import { toText, type BytePath } from '../names.ts';
import type { Project } from '../project.ts';
import type { GitVersion, Item } from '../records.ts';
import { Repositories } from '../survey/repositories.ts';

export const workTreeOf = ({ path, was }: Item): BytePath =>
  was.type === 'staged' ? was.root : path;

function readCheckpointBlob(path: string): Buffer {
  const bytes = readFileSync(path);
  if (sha256(bytes) !== nameOf(path)) throw new Error('its copy is damaged');
  return bytes;
}

/** The staged text, or a pack of the commits that the repository's refs do not reach. */
async function storedBytes(
  was: GitVersion,
  root: BytePath,
  repositories: Repositories,
): Promise<Buffer> {
  if (was.checkpoint) return readCheckpointBlob(was.checkpoint);
  const git = repositories.gitAt(root, true)!;
  if (was.type === 'staged') return git.bytes(['cat-file', 'blob', was.id]);
  const now = repositories.now(root);
  const revisions = [was.id, ...(now ? tipsOf(now) : []).map((id) => `^${id}`)];
  return git.bytes(['pack-objects', '--revs', '--stdout', '--quiet'], `${revisions.join('\n')}\n`);
}

/** Puts staged text, a stash or commits back. Gives a note if they come back under another name. */
export async function restoreInGit(
  item: Item & { was: GitVersion },
  project: Project,
  env: Environment,
): Promise<string | undefined> {
  const { path, was } = item;
  const root = workTreeOf(item);
  const repositories = new Repositories(project, env);
  const git = repositories.gitAt(root);
  if (!git) throw new Error('its repository is gone, and must be restored first');
  const bytes = await storedBytes(was, root, repositories);
  if (was.type === 'staged') {
    await git.bytes(['hash-object', '-w', '--no-filters', '--stdin'], bytes);
    const row = `${was.mode} ${was.id}\t${below(path, root)}`;
    await git.fields(['update-index', '--add', '--replace', '-z', '--index-info'], [row]);
    return undefined;
  }
  await git.bytes(['unpack-objects', '-q'], bytes);
  if (was.type === 'stash') {
    const message = toText(was.label) || 'restored';
    await git.bytes(['update-ref', '--create-reflog', '-m', message, 'refs/stash', was.id]);
    return undefined;
  }
  const create = (ref: BytePath): Promise<boolean> =>
    git.lines(['update-ref', '--stdin'], [`create ${ref} ${was.id}`]).then(() => true);
  // A branch that has moved on is left where it is.
  if (was.ref !== undefined && (await create(was.ref).catch(() => false))) return undefined;
  const branch = `recovered-${was.id.slice(0, 8)}`;
  await git.bytes(['update-ref', `refs/heads/${branch}`, was.id]);
  return `on the new branch ${branch}`;
}
