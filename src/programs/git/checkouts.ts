import { childOf } from '../../world/paths.ts';
import { lastName, makeFolder } from '../transfer.ts';
import { parseOptions } from '../options.ts';
import { subcommand, type Git, type Subcommand } from './context.ts';

/** Makes a work tree whose files we do not know and git can bring back. */
function makeCheckout(git: Git, path: string): boolean {
  const { files, state, analysis } = git.call;
  analysis.disturbed = true;
  const existing = files.node(path);
  if (
    existing
      ? existing.type !== 'directory' || state.disk.entries(existing).length > 0
      : !files.create(path, { type: 'directory', opaque: true }, true)
  )
    return false;
  state.disk.put(childOf(files.locate(path).path, '.git'), { type: 'directory' });
  return true;
}

const worktree = subcommand('b= B= f|force reason=', (git, options) => {
  const { call } = git;
  const [verb, spelled] = options.operands;
  call.printUnknown();
  if (spelled === undefined) return undefined;
  const path = git.absolute(spelled);
  if (verb === 'add') {
    const made = makeCheckout(git, path);
    if (made) call.analysis.newWorktrees.push(call.files.locate(path).path);
    return made || undefined;
  }
  if (verb !== 'remove') return undefined;
  // A work tree may also be named by the end of its path.
  const place = call.files.locate(
    call.files.node(path)
      ? path
      : (git.repository?.worktrees().find((root) => root.endsWith(`/${spelled}`)) ?? path),
  );
  const forced = options.has('f');
  if (!place.path.startsWith('/'))
    return forced
      ? call.emit({
          kind: 'discard-git-work',
          detail: 'git worktree remove --force',
          path: place.path,
          certainty: 'unknown',
        })
      : undefined;
  const marker = place.node && call.state.disk.child(place.node, '.git');
  if (!marker || (marker.origin !== undefined && marker.type !== 'file')) return undefined;
  const losses = call.files.replace(place, null);
  // Unforced, git refuses if anything is edited or untracked, but it does take ignored files.
  const refuses = (): boolean => !forced && losses().some((loss) => loss.kind !== 'ignored');
  const refused = refuses();
  if (refused) call.state.disk.put(place.path, place.node!);
  else
    call.emit({
      kind: 'discard-git-work',
      detail: 'git worktree remove',
      path: place.path,
      losses,
    });
  return undefined;
});

const submodule: Subcommand = (git, args) => {
  const { call } = git;
  const [verb, ...rest] = parseOptions(args, '', { inOrder: true }).operands;
  const options = parseOptions(rest, 'f|force recursive all', { inOrder: verb === 'foreach' });
  call.runsUnseen();
  for (const cwd of git.repository?.submodules() ?? []) {
    if (verb === 'foreach') call.shell(options.operands.join(' '), { cwd });
    const chosen =
      options.operands.length === 0 ||
      options.operands.some((path) => cwd.startsWith(call.files.locate(git.absolute(path)).path));
    if (!chosen || !options.has('f') || !call.files.node(childOf(cwd, '.git'))) continue;
    if (verb === 'update' || verb === 'deinit') call.exec(['git', 'reset', '--hard'], { cwd });
    if (verb === 'deinit') call.exec(['git', 'clean', '-fdx'], { cwd });
  }
};

export const CHECKOUTS: Record<string, Subcommand> = {
  worktree,
  submodule,
  clone: subcommand(
    'b|branch= depth= o|origin= c|config= filter= reference= template= j|jobs= u= separate-git-dir= shallow-since=',
    (git, { operands: [url, folder] }) => {
      if (url === undefined) return;
      const name = folder ?? lastName(url.replace(/\/\.git\/?$/, '')).replace(/^.*:|\.git$/g, '');
      const { files, state, analysis } = git.call;
      const { path, node } = files.locate(git.absolute(name));
      if (makeCheckout(git, git.absolute(name)) && !node && !state.machine)
        analysis.clones.push(path);
    },
  ),
  init: subcommand('b|initial-branch= template= object-format= bare', (git, options) => {
    const { files, state } = git.call;
    const folder = git.absolute(options.operands[0] ?? '.');
    makeFolder(git.call, folder, true);
    if (!options.has('bare') && files.isFolder(folder) && !files.node(childOf(folder, '.git')))
      state.disk.put(childOf(files.locate(folder).path, '.git'), { type: 'directory' });
  }),
};
