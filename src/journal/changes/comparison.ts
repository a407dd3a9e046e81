import { remembered } from '../../remembered.ts';
import { childOf } from '../../world/paths.ts';
import { predictionFor, type Call } from '../calls.ts';
import { asFile, identityOf, type Change, type FileEntry, type Owner } from '../entries.ts';
import { nearestIn, type BytePath } from '../names.ts';
import type { RepositoryState } from '../store/state.ts';
import type { Look } from '../survey/look.ts';
import { Texts } from './texts.ts';

/** Blobs that a ref or a stash holds, and the checked-out commit of the last look did not. */
export interface OtherVersions {
  ids: Set<string>;
  byPath: Map<BytePath, string[]>;
}

/** The search for work in git's history goes back this far. */
const MAX_COMMITS = 500;

export function tipsOf({ head, refs, stashes }: RepositoryState): string[] {
  return [...Object.values(refs), ...stashes.map(({ id }) => id), ...(head ? [head] : [])];
}

/** Whether the content differs, and not only the file's times or mode. */
export function contentChanged({ before, after }: Change): boolean {
  if (before?.type === 'link' && after?.type === 'link') return before.target !== after.target;
  if (before?.type !== 'file' || after?.type !== 'file') return before?.type !== after?.type;
  if (before.id !== undefined && after.id !== undefined) return before.id !== after.id;
  return (
    before.id !== after.id || before.size !== after.size || before.changedAt !== after.changedAt
  );
}

/** What the steps that make sense of one look's changes share. */
export class Comparison {
  readonly texts: Texts;
  /** Files that took over work which left another place, with that work's owner. */
  readonly heirs = new Map<BytePath, Owner | undefined>();
  /** Files whose new content has nothing of the old. */
  readonly vacated = new Set<BytePath>();
  /** The contents that files had before they changed. */
  readonly departedIds = new Set<string>();
  /** Work trees whose repository is gone, or no longer works. */
  readonly damaged = new Set<BytePath>();
  /** Work trees in whose history the last copy of some of the user's work now lies. */
  readonly inheritingHistory = new Set<BytePath>();
  /** Some of the user's work now survives only in commits that were there before this look. */
  hasNewCustodian = false;
  private readonly versions = new Map<BytePath, Promise<OtherVersions>>();

  constructor(
    readonly look: Look,
    /** The calls that may have made the changes. One that has just ended comes first. */
    readonly suspects: Call[],
    readonly ended?: Call,
  ) {
    this.texts = new Texts(look.project, look.env);
  }

  isGitsOwn = (path: BytePath): boolean =>
    `${path}/`.includes('/.git/') || nearestIn(this.look.gitFolders, path) !== undefined;

  /** Files that are new or have new content. */
  get arrivals(): [BytePath, FileEntry][] {
    return [...this.look.changes].flatMap(([path, change]) => {
      const file = asFile(change.after);
      const arrived = file && contentChanged(change) && !this.isGitsOwn(path);
      return arrived ? [[path, file] as [BytePath, FileEntry]] : [];
    });
  }

  /** The one call that a change points to: by its prediction, or by the work tree it runs in. */
  suspectFor(path: BytePath): Call | undefined {
    if (this.suspects.length < 2) return this.suspects[0];
    const predicting = this.suspects.find((call) => predictionFor(call, path));
    if (predicting) return predicting;
    const workTree = this.look.repositories.workTreeOf(path);
    const near = this.suspects.filter((call) => call.workTree === workTree);
    return near.length === 1 ? near[0] : undefined;
  }

  /** The user's claim wins over an agent's. */
  bequeath(path: BytePath, owner: Owner | undefined): void {
    if (!owner || !this.heirs.has(path)) this.heirs.set(path, owner);
  }

  /** The files that have each of these contents now. */
  holdersOf(identities: string[]): Map<string, BytePath[]> {
    const { tree } = this.look.state;
    const wanted = new Set(identities.filter((identity) => tree.countOf(identity) > 0));
    const holders = new Map<string, BytePath[]>();
    for (const [path, entry] of wanted.size > 0 ? tree : []) {
      if (entry.type !== 'file' || !wanted.has(identityOf(entry))) continue;
      if (!this.isGitsOwn(path)) remembered(holders, identityOf(entry), () => []).push(path);
    }
    return holders;
  }

  otherVersionsIn(workTree: BytePath | undefined): Promise<OtherVersions> {
    return remembered(this.versions, workTree ?? '', () => this.findOtherVersions(workTree ?? ''));
  }

  private async findOtherVersions(workTree: BytePath): Promise<OtherVersions> {
    const { repositories } = this.look;
    const found: OtherVersions = { ids: new Set(), byPath: new Map() };
    const now = repositories.now(workTree);
    const git = now && repositories.gitAt(workTree, true);
    if (!git) return found;
    const sharing = [...this.look.state.repositories.values()].filter(
      ({ commonDirectory }) => commonDirectory === now.commonDirectory,
    );
    const earlierHead = repositories.earlier(workTree)?.head;
    const revisions = [...sharing.flatMap(tipsOf), ...(earlierHead ? [`^${earlierHead}`] : [])];
    const list = ['rev-list', '--objects', '--missing=allow-any', `--max-count=${MAX_COMMITS}`];
    for (const line of await git.lines([...list, '--stdin'], revisions).catch(() => [])) {
      const space = line.indexOf(' ');
      if (space < 0) continue;
      const id = line.slice(0, space);
      found.ids.add(id);
      remembered(found.byPath, childOf(workTree, line.slice(space + 1)), () => []).push(id);
    }
    return found;
  }
}
