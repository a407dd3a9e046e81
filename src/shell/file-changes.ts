import type { NewEffect, TrackedEffect } from '../effects.ts';
import { HOLE, isKnown } from '../holes.ts';
import type { Node, Place } from '../world/disk.ts';
import { isBlockDevice, isPrecious } from '../world/file-kinds.ts';
import type { Loss } from '../world/loss.ts';
import { isTooLong, nameOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { FileView } from './file-view.ts';
import type { State } from './state.ts';
import { targetsOf, type Target } from './targets.ts';

export interface OpenFile {
  /** Nothing written to it is kept, as with /dev/null. */
  discards?: boolean;
  /**
   * Opening it may fail, as with a folder or a path whose folder is missing. The shell then skips
   * the command.
   */
  mayFail?: boolean;
  close(after: State, content: Stream): void;
}

export const HARMLESS_DEVICES =
  /^\/dev\/(?:null|zero|full|u?random|tty\w*|console|pts\/\d+|std\w+|fd\/\d+)$|^\/proc\/(?:self|\d+)\/fd\/\d+$/;

export function rewriteWith(text: Stream, old: Node | undefined): NewEffect['rewrite'] {
  if (old?.origin !== undefined && text.sources.includes(old.origin)) return 'revised';
  return text.authored && text !== Stream.EMPTY ? 'spelled' : undefined;
}

/** Changing one path. Each change reports its effect, and alters the disk for what follows. */
export class FileChanges extends FileView {
  remove(
    argument: string,
    how: { recursive?: boolean; swept?: boolean; emptyFolder?: boolean } = {},
  ): boolean {
    return this.eachTarget(argument, { follow: false, removes: true }, (target) => {
      const { node, path } = target;
      const recursive = how.recursive || target.deep;
      const swept =
        how.swept ||
        target.swept ||
        this.state.analysis.discovered.has(path) ||
        path.includes(HOLE.wildcard);
      if (!node || target.unreachable)
        return (
          this.report(target, {
            kind: 'delete',
            recursive,
            swept,
            missing: !this.state.machine && !target.certainty,
          }),
          false
        );
      if (node.type === 'directory' && !recursive) {
        const left = this.state.disk.entries(node);
        const goes = how.emptyFolder && left.every(([, child]) => child.doubtful);
        if (!goes && !node.alternatives?.length) return false;
        if (!goes || left.length > 0) {
          // The folder may stay. Only a file that is in its place on other paths surely goes.
          this.state.disk.put(path, { ...node, doubtful: true, alternatives: undefined });
          const files: Node = { type: 'file', alternatives: node.alternatives };
          return (
            this.report(target, { kind: 'delete', swept, losses: this.lossOf(files, true) }),
            false
          );
        }
      }
      // Through `link/`, rm empties the folder but cannot remove it.
      const stays = this.isThroughLink(argument);
      const take = (): unknown =>
        this.report(target, {
          kind: 'delete',
          recursive,
          swept,
          losses: this.replace(
            target,
            stays ? { type: 'directory', doubtful: node.doubtful } : null,
          ),
        });
      // rm refuses `.` and `..`. It still counts as what was meant, but what follows cannot rely on
      // it.
      if (/(?:^|\/)\.\.?\/*$/.test(argument)) return (this.perhaps(take), false);
      take();
      return !stays && !node.doubtful;
    });
  }

  /**
   * Opens a file as a redirection does: unless it appends, the old text is gone before the command
   * runs.
   */
  open(argument: string, append: boolean): OpenFile {
    if (HARMLESS_DEVICES.test(argument)) return { discards: true, close: () => {} };
    // A name with a final slash can only be a folder's.
    if (argument.endsWith('/')) return { mayFail: true, close: () => {} };
    const files: OpenFile[] = [];
    const opens = this.eachTarget(argument, { follow: true, removes: false }, (target) => {
      files.push(...this.openTarget(target, append));
      return (
        target.node?.type !== 'directory' && !target.unreachable && !/^\/[^/]*$/.test(target.path)
      );
    });
    const inLostFolder =
      !argument.startsWith('/') && this.state.folder.held !== undefined && !isKnown(this.state.cwd);
    return {
      mayFail: !opens || inLostFolder,
      close: (after, content) => files.forEach((file) => file.close(after, content)),
    };
  }

  write(argument: string, content: Stream, append = false): void {
    this.open(argument, append).close(this.state, content);
  }

  /**
   * Changes a file in place, as `sed -i` does. It is saved first only if the edit `rewrites` it.
   */
  edit(
    argument: string,
    change: (text: string) => string = () => HOLE.unknown,
    rewrites = true,
  ): void {
    this.eachTarget(argument, { follow: true, removes: false }, (target) => {
      const { node } = target;
      if (node?.type === 'directory' || this.writesDevice(target)) return false;
      const content = node && this.state.disk.contentOf(node).through(change);
      this.report(target, {
        kind: 'edit',
        content,
        losses: node && rewrites ? this.lossOf(node, false) : undefined,
      });
      if (node && !target.certainty) this.state.disk.put(target.path, { ...node, content });
      return true;
    });
  }

  /** Makes a file, folder or link if nothing is there. */
  create(argument: string, node: Node, withParents = false): boolean {
    if (
      argument === '' ||
      isTooLong(this.state.absolute(argument)) ||
      (argument.endsWith('/') && node.type !== 'directory')
    )
      return false;
    const target: Target = this.locate(argument, node.type === 'file');
    if (target.node?.doubtful && node.type !== 'directory')
      this.report(target, { kind: 'create', folder: false, content: node.content });
    if (target.node || this.isThroughLink(argument) || HARMLESS_DEVICES.test(target.path))
      return false;
    if (!target.path.startsWith('/'))
      return (
        this.report(
          { ...target, certainty: 'unknown' },
          { kind: 'create', folder: node.type === 'directory' },
        ),
        false
      );
    this.report(target, {
      kind: 'create',
      folder: node.type === 'directory',
      content: node.content,
    });
    const blocked = withParents ? this.blockedByFile(target.path) : this.isUnreachable(target);
    if (!blocked)
      this.state.disk.put(
        target.path,
        target.unreachable && !withParents ? { ...node, doubtful: true } : node,
      );
    return !blocked && !target.doubtful;
  }

  changePermissions(argument: string, recursive: boolean): void {
    this.eachTarget(argument, { follow: true, removes: recursive }, (target) => {
      this.report(target, {
        kind: 'permissions',
        recursive,
        missing: !target.node && !this.state.machine && !target.certainty,
      });
      return true;
    });
  }

  /**
   * Makes changes that may or may not happen. Their effects count, but what follows cannot rely on
   * them.
   */
  perhaps(change: () => unknown): void {
    const unchanged = this.state.disk.fork();
    change();
    if (!this.state.disk.equals(unchanged)) this.state.disk = this.state.disk.merge(unchanged);
  }

  /** Takes a node off the disk for a program that reports the effect itself, as git does. */
  replace(target: Target, node: Node | null, rewritten = false): () => Loss[] {
    const { state } = this;
    const real = state.disk;
    // A guess must not change the disk that later commands see.
    if (target.certainty) state.disk = real.fork();
    if (node) state.disk.place(target.path, node);
    else state.disk.put(target.path, null);
    const losses = target.node ? this.lossOf(target.node, !rewritten) : (): Loss[] => [];
    state.disk = real;
    return losses;
  }

  private lossOf(node: Node, seekCopies: boolean): () => Loss[] {
    const { disk, analysis } = this.state;
    const after =
      seekCopies && (disk.placements.size > 0 || disk.git.size > 0) ? disk.fork() : undefined;
    let losses: Loss[] | undefined;
    return () => (losses ??= analysis.around.unsaved.lostWith(node, disk, after));
  }

  private openTarget(target: Target, append: boolean): OpenFile[] {
    const { node: old, path } = target;
    if (old?.type === 'directory' || HARMLESS_DEVICES.test(path) || this.writesDevice(target))
      return [];
    const twin =
      old?.hardLinkTo === undefined || target.certainty ? undefined : this.locate(old.hardLinkTo);
    if (twin?.node && twin.node.origin === old?.origin && twin.node.hardLinkTo === undefined)
      return this.openTarget(twin, append);
    const emptied: Node = { type: 'file', content: Stream.EMPTY };
    const kind =
      append && (old || target.certainty)
        ? 'edit'
        : old || target.certainty
          ? 'overwrite'
          : 'create';
    const effect = this.report(target, {
      kind,
      losses: old && !append ? this.replace(target, emptied, twin !== undefined) : undefined,
    });
    if (target.certainty === 'unknown') return [];
    if (!old && !this.isUnreachable(target))
      this.state.disk.put(path, target.unreachable ? { ...emptied, doubtful: true } : emptied);
    const before = old && append ? this.state.disk.contentOf(old) : Stream.EMPTY;
    return [
      {
        close: (after, written) => {
          const content = before.followedBy(written);
          const continues = rewriteWith(written, old);
          // It is closed once on each path through the command, and counts as a rewrite only if it
          // is one on all.
          effect.rewrite = !effect.content || effect.rewrite ? continues : undefined;
          effect.content = effect.content?.or(content) ?? content;
          if (target.certainty) return;
          // An edited file is still the same piece of work, so deleting it later still loses that
          // work.
          const origin =
            old?.origin !== undefined && (append || (continues && !after.disk.keeps(old.origin)))
              ? old.origin
              : undefined;
          const current = after.disk.at(path);
          if (current && current.origin === (append ? old?.origin : undefined))
            after.disk.put(path, {
              ...(append && old),
              type: 'file',
              origin,
              content:
                current.content === (old && append ? old.content : Stream.EMPTY)
                  ? content
                  : content.or(Stream.UNKNOWN),
            });
        },
      },
    ];
  }

  protected writesDevice(target: Target): boolean {
    const isDevice = target.node?.type === 'device' || isBlockDevice(target.path);
    if (isDevice) this.state.emit({ kind: 'write-device', path: target.path });
    return isDevice;
  }

  protected eachTarget(
    argument: string,
    use: { follow: boolean; removes: boolean },
    act: (target: Target) => boolean,
  ): boolean {
    const targets = targetsOf(this.state, argument, use);
    if (targets.some((target) => target.certainty)) this.state.analysis.disturbed = true;
    if (use.follow && !use.removes && targets.length === 1)
      for (const place of [this.locate(argument, false), targets[0]!])
        this.onHiddenFile(place, act);
    return targets.map(act).every(Boolean) && targets.length === 1 && !targets[0]!.doubtful;
  }

  /**
   * Where a link or folder stands on some paths through the command, a write on the others makes or
   * replaces a file in its place.
   */
  private onHiddenFile({ path, node }: Place, act: (target: Target) => boolean): void {
    if (!node?.doubtful || node.type === 'file') return;
    const file: Node | undefined = node.alternatives?.length
      ? { type: 'file', doubtful: true, alternatives: node.alternatives }
      : undefined;
    this.perhaps(() => (this.state.disk.put(path, file ?? null), act({ path, node: file })));
  }

  protected report(target: Target, effect: NewEffect): TrackedEffect {
    const { path, certainty, node } = target;
    const mayBePrecious =
      node !== undefined &&
      (node.type !== 'file' ||
        node.children !== undefined ||
        node.alternatives !== undefined ||
        isPrecious(nameOf(node.origin ?? '')));
    return this.state.emit({
      path,
      certainty,
      folder: node?.type === 'directory',
      mayBePrecious,
      ...effect,
    });
  }
}
