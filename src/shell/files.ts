import type { NewEffect } from '../effects.ts';
import { HOLE, isKnown } from '../holes.ts';
import type { Node, Place } from '../world/disk.ts';
import { childOf, isInside, nameOf, parentOf, withoutFinalSlash } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { FileChanges, HARMLESS_DEVICES, rewriteWith } from './file-changes.ts';

interface Copying {
  recursive?: boolean;
  follow?: boolean;
  keepExisting?: boolean;
  replaceLinks?: boolean;
  hardLinks?: boolean;
}

/**
 * Adds moving and copying, which carry work from one path to another, to all else that can be done
 * to files.
 */
export class Files extends FileChanges {
  /** Renames `from` to exactly `to`. */
  move(from: string, to: string): boolean {
    return this.eachTarget(from, { follow: false, removes: true }, (source) => {
      const known = isKnown(source.path) && !source.certainty && !this.mayBeThere(source);
      if (known && (!source.node || source.unreachable)) return false;
      const destination = this.locate(to, false);
      if (HARMLESS_DEVICES.test(destination.path))
        return this.remove(source.path, { recursive: true });
      if (source.node && !source.certainty && this.refusesMove(source, destination, to))
        return false;
      // A rename never replaces what is in its way, though a program whose changes we do not follow
      // may have cleared that.
      if (source.node && !source.certainty && this.isInTheWay(source, destination)) {
        const mayBeClear =
          this.state.analysis.disturbed ||
          destination.node!.doubtful ||
          this.state.disk.entries(destination.node!).some(([, node]) => node.doubtful);
        if (mayBeClear)
          this.perhaps(() => (this.state.disk.put(destination.path, null), this.move(from, to)));
        return false;
      }
      this.report(source, {
        kind: 'move',
        missing: !source.node && !this.state.machine && !source.certainty,
      });
      if (!source.node || source.certainty)
        return (this.putOver(to, { type: 'file', doubtful: true }, false), false);
      // By way of `link/`, Linux moves only across file systems. A folder at the top is often a
      // mount point, which stays.
      const sure =
        ![source, destination].some(
          ({ path, node, doubtful, unreachable }) =>
            doubtful || unreachable || node?.alternatives || (node && parentOf(path) === '/'),
        ) && ![from, to].some((path) => this.isThroughLink(path));
      const node = sure ? source.node : { ...source.node, doubtful: true };
      if (node.type === 'directory') this.state.disk.movedFolders.add(source.path);
      this.state.disk.put(source.path, sure ? null : node);
      // The way to the destination may have led through what is being moved.
      return (
        this.putOver(isKnown(destination.path) ? destination.path : to, node, false) &&
        !node.doubtful
      );
    });
  }

  private refusesMove(source: Place, destination: Place, spelled: string): boolean {
    if (source.node!.alternatives || destination.node?.doubtful) return false;
    return (
      (isInside(destination.path, source.path) && isKnown(source.path)) ||
      this.isUnreachable(destination) ||
      (spelled.endsWith('/') && source.node!.type !== 'directory')
    );
  }

  private isInTheWay(source: Place, { node: old }: Place): boolean {
    const isFolder = source.node!.type === 'directory';
    if (old === undefined || old.alternatives || source.node!.alternatives) return false;
    return old.type === 'directory'
      ? !isFolder || this.state.disk.entries(old).length > 0
      : isFolder;
  }

  /** Copies `from` to exactly `to`, merging into a folder that is already there. */
  copy(from: string, to: string, how: Copying): boolean {
    const source = this.locate(from, how.follow ?? !how.recursive);
    if (from === '/dev/null') return (this.write(to, Stream.EMPTY), true);
    const present = source.node && !source.unreachable;
    if (!present && isKnown(source.path) && !this.mayBeThere(source)) return false;
    const node: Node =
      source.node?.type === 'other' || !source.node ? { type: 'file' } : source.node;
    if (node.type === 'directory' && !how.recursive) return false;
    if (this.secretIn(source) === HOLE.credential) this.read(from);
    const { path } = this.locate(to, !how.replaceLinks);
    // A folder that is copied into itself is copied only in part, and hard links cannot cross file
    // systems.
    const partial = isInside(path, source.path) || how.hardLinks;
    const copied = {
      ...node,
      hardLinkTo: how.hardLinks ? source.path : undefined,
      doubtful: node.doubtful || source.doubtful || partial || !present,
    };
    return (
      path !== source.path &&
      this.copyNode(copied, present ? to : withoutFinalSlash(to), how) &&
      !copied.doubtful
    );
  }

  copyNode(node: Node, to: string, how: Copying): boolean {
    const isFolder = node.type === 'directory';
    const {
      node: old,
      path,
      unreachable,
      doubtful,
    } = this.locate(to, isFolder || (!how.replaceLinks && node.type !== 'link'));
    if (
      old &&
      path === node.origin &&
      old.origin === path &&
      old.content === node.content &&
      old.children === node.children
    )
      return false;
    if (old && isFolder !== (old.type === 'directory')) return false;
    // The way there may be broken, and GNU cp does not merge a folder into a link to one, though
    // others do.
    if (
      old &&
      isFolder &&
      path !== to &&
      (unreachable || doubtful || this.node(to, false)?.type === 'link')
    )
      return (this.perhaps(() => this.copyNode(node, path, how)), false);
    if (old && isFolder) {
      if (node.children) this.state.disk.freeze();
      for (const [name, child] of this.state.disk.entries(node))
        this.copyNode(child, childOf(path, name), how);
      // A file in its way may be read-only.
      return false;
    }
    // Versions of cp differ on whether skipping a file is a failure.
    if (old && how.keepExisting) return false;
    if (isFolder && this.isLink(to))
      return (this.perhaps(() => this.putOver(to, node, !how.replaceLinks)), false);
    return this.putOver(
      to,
      node,
      !how.replaceLinks && node.type !== 'link',
      isFolder || !to.endsWith('/'),
    );
  }

  /** Puts a node at a path, whatever was there. */
  putOver(argument: string, node: Node, follow: boolean, succeeds = true): boolean {
    return this.eachTarget(argument, { follow, removes: false }, (target) => {
      const old = target.node;
      const races = old !== undefined && this.arriveInAnyOrder(old, node, target.path);
      if (
        HARMLESS_DEVICES.test(target.path) ||
        this.writesDevice(target) ||
        (old?.type === 'directory' && target.certainty)
      )
        return false;
      const content = node.type === 'file' ? this.state.disk.contentOf(node) : Stream.UNKNOWN;
      const rewrite = old && this.rewriteBy(node, old);
      // GNU cp does not write through a link that leads nowhere, and only root writes at the top.
      const mayFail =
        target.unreachable ||
        target.doubtful ||
        ((!old || old.doubtful) && this.isLink(argument)) ||
        parentOf(target.path) === '/';
      const placed =
        mayFail || races
          ? { ...node, doubtful: true }
          : old && rewrite && node.origin === undefined
            ? { ...node, origin: old.origin }
            : node;
      const happens = succeeds && !this.isUnreachable(target);
      const replaced = races
        ? { ...target, node: { ...old, alternatives: [...(old.alternatives ?? []), node] } }
        : target;
      const overwrite = (): unknown =>
        this.report(target, {
          kind: 'overwrite',
          rewrite,
          content,
          losses: this.replace(replaced, placed, rewrite !== undefined),
        });
      // Later paths may still lead through a link or folder that was only perhaps replaced.
      if (old && happens && placed.doubtful && old.type !== 'file') this.perhaps(overwrite);
      else if (old && happens) overwrite();
      else
        this.report(target, {
          kind: target.certainty === 'unknown' ? 'overwrite' : 'create',
          content,
        });
      if (!old && happens && !target.certainty) this.state.disk.place(target.path, placed);
      if (old?.hardLinkTo && follow && happens) this.write(old.hardLinkTo, content);
      return happens && !mayFail;
    });
  }

  /**
   * Whether two files that a search turned up are both sent to `path`. find keeps no order, so
   * either may be the one that is lost.
   */
  private arriveInAnyOrder(first: Node, second: Node, path: string): boolean {
    const { discovered } = this.state.analysis;
    return (
      first.origin !== path &&
      first.origin !== second.origin &&
      [first, second].every(({ origin }) => discovered.has(origin ?? ''))
    );
  }

  /**
   * How `node` is a new version of `old`, if it is one. The agent's own working copy of a file
   * counts.
   */
  private rewriteBy(node: Node, old: Node): NewEffect['rewrite'] {
    if (old.origin === undefined || node.type !== 'file') return undefined;
    if (node.content && node.origin === old.origin) return 'revised';
    if (node.origin === undefined) return node.content && rewriteWith(node.content, old);
    const { facts, unsaved } = this.state.analysis.around;
    const namedAfter = nameOf(node.origin).includes(nameOf(old.origin).replace(/(?<=.)\.\w+$/, ''));
    const { knowledge, since } = unsaved.ownership;
    const isNew = (facts.stat(node.origin)?.bornAt ?? 0) > since;
    return namedAfter && (knowledge.isAgentsFile(node.origin) ?? isNew) ? 'spelled' : undefined;
  }
}
