import type { NewEffect, TrackedEffect } from '../effects.ts';
import { HOLE, isKnown } from '../holes.ts';
import type { Node, Place } from '../world/disk.ts';
import { isBlockDevice, isPrecious, secretKind } from '../world/file-kinds.ts';
import type { Loss } from '../world/loss.ts';
import { childOf, isInside, isTooLong, nameOf, parentOf } from '../world/paths.ts';
import { Stream, strongerTaint } from '../world/stream.ts';
import type { State } from './state.ts';
import { locate, targetsOf, type Target } from './targets.ts';

export interface OpenFile {
  /** Nothing written to it is kept, as with /dev/null. */
  discards?: boolean;
  close(after: State, content: Stream): void;
}

const STANDARD_INPUT = new Set(['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0']);
const HARMLESS_DEVICES = /^\/dev\/(?:null|zero|full|u?random|tty\w*|console|pts\/\d+|std\w+|fd\/.+)$|^\/proc\/(?:self|\d+)\/fd\//;

function rewriteWith(text: Stream, old: Node | undefined): NewEffect['rewrite'] {
  if (old?.origin !== undefined && text.sources.includes(old.origin)) return 'revised';
  return text.authored && text !== Stream.EMPTY ? 'spelled' : undefined;
}

/** The few things that can be done to files. Each reports its effect and changes the disk for what follows. */
export class Files {
  constructor(private readonly state: State) {}

  locate(argument: string, follow = true): Place {
    return locate(this.state, argument, follow);
  }

  /** The node that an argument names, if the system would find it. */
  node(argument: string, follow = true): Node | undefined {
    const place = argument === '' ? undefined : this.locate(argument, follow);
    return place?.unreachable ? undefined : place?.node;
  }

  /** Whether it is certain that nothing is there. */
  isMissing(argument: string): boolean {
    return isKnown(this.state.absolute(argument)) && !this.node(argument, false) && !this.mayBeThere({ path: argument });
  }

  isFolder(argument: string): boolean {
    return this.node(argument)?.type === 'directory';
  }

  /** The hole for the file's text if it is secret, wherever it has been copied to. */
  secretIn({ path, node }: Place): string | undefined {
    if (this.state.machine || !node) return undefined;
    const { home } = this.state.analysis.around;
    const kinds = [path, ...this.state.disk.carriers(path, node).map(([, carrier]) => carrier.origin!)].map((each) => secretKind(each, home, node.type === 'directory' && (each === path || each === node.origin)));
    return kinds.reduce(strongerTaint, node.content?.taint);
  }

  /** A file's text, for a program that shows it or passes it on. */
  read(argument: string): Stream {
    const { state } = this;
    if (STANDARD_INPUT.has(argument)) return this.takeInput();
    if (argument === '/dev/null') return Stream.EMPTY;
    const place = this.locate(argument);
    const { node } = place;
    if (!node) return Stream.UNKNOWN;
    const taint = this.secretIn(place);
    if (taint === HOLE.credential && node.content?.taint !== taint) state.emit({ kind: 'read-secret', path: node.origin ?? place.path });
    const content = state.disk.contentOf(node);
    return new Stream(() => content.text, { authored: content.authored, sources: [...content.sources, ...(node.origin ? [node.origin] : [])], taint });
  }

  takeInput(): Stream {
    const { input } = this.state;
    if (input !== Stream.TERMINAL) this.state.input = Stream.EMPTY;
    return input;
  }

  remove(argument: string, how: { recursive?: boolean; swept?: boolean; emptyFolder?: boolean } = {}): boolean {
    return this.eachTarget(argument, { follow: false, removes: true }, (target) => {
      const { node, path } = target;
      const recursive = how.recursive || target.deep;
      const swept = how.swept || target.swept || this.state.analysis.discovered.has(path) || path.includes(HOLE.wildcard);
      if (!node || target.unreachable) return this.report(target, { kind: 'delete', recursive, swept, missing: !this.state.machine && !target.certainty }), false;
      if (node.type === 'directory' && !recursive && !node.alternatives && !(how.emptyFolder && this.state.disk.entries(node).length === 0)) return false;
      // Through `link/`, rm empties the folder but cannot remove it.
      const stays = argument.endsWith('/') && this.node(argument.replace(/\/+$/, ''), false)?.type === 'link';
      this.report(target, { kind: 'delete', recursive, swept, losses: this.replace(target, stays ? { type: 'directory' } : null) });
      return !stays;
    });
  }

  /** Opens a file as a redirection does: unless it appends, the old text is gone before the command runs. */
  open(argument: string, append: boolean): OpenFile {
    if (HARMLESS_DEVICES.test(argument)) return { discards: true, close: () => {} };
    const files: OpenFile[] = [];
    this.eachTarget(argument, { follow: true, removes: false }, (target) => files.push(...this.openTarget(target, append)) > 0);
    return { close: (after, content) => files.forEach((file) => file.close(after, content)) };
  }

  write(argument: string, content: Stream, append = false): void {
    this.open(argument, append).close(this.state, content);
  }

  /** Changes a file in place, as `sed -i` does. It is saved first only if the edit `rewrites` it. */
  edit(argument: string, change: (text: string) => string = () => HOLE.unknown, rewrites = true): void {
    this.eachTarget(argument, { follow: true, removes: false }, (target) => {
      const { node } = target;
      if (node?.type === 'directory' || this.writesDevice(target)) return false;
      const content = node && this.state.disk.contentOf(node).through(change);
      this.report(target, { kind: 'edit', content, losses: node && rewrites ? this.lossOf(node, false) : undefined });
      if (node && !target.certainty) this.state.disk.put(target.path, { ...node, content });
      return true;
    });
  }

  /** Makes a file, folder or link if nothing is there. */
  create(argument: string, node: Node, withParents = false): boolean {
    if (argument === '' || isTooLong(this.state.absolute(argument))) return false;
    const target: Target = this.locate(argument, node.type !== 'link');
    if (target.node || HARMLESS_DEVICES.test(target.path)) return false;
    if (!target.path.startsWith('/')) return this.report({ ...target, certainty: 'unknown' }, { kind: 'create', folder: node.type === 'directory' }), false;
    this.report(target, { kind: 'create', folder: node.type === 'directory', content: node.content });
    const blocked = withParents ? this.blockedByFile(target.path) : this.isUnreachable(target);
    if (!blocked) this.state.disk.put(target.path, node);
    return !blocked;
  }

  changePermissions(argument: string, recursive: boolean): void {
    this.eachTarget(argument, { follow: true, removes: recursive }, (target) => {
      this.report(target, { kind: 'permissions', recursive, missing: !target.node && !this.state.machine && !target.certainty });
      return true;
    });
  }

  /** Renames `from` to exactly `to`. */
  move(from: string, to: string): boolean {
    return this.eachTarget(from, { follow: false, removes: true }, (source) => {
      const known = isKnown(source.path) && !source.certainty && !this.mayBeThere(source);
      if (known && (!source.node || source.unreachable)) return false;
      const destination = this.locate(to, false);
      if (HARMLESS_DEVICES.test(destination.path)) return this.remove(source.path, { recursive: true });
      if (source.node && !source.certainty && this.refusesMove(source, destination, to)) return false;
      this.report(source, { kind: 'move', missing: !source.node && !this.state.machine && !source.certainty });
      if (!source.node || source.certainty) return this.putOver(to, { type: 'file' }, false);
      // If the destination's folder is only perhaps there, the source only perhaps leaves.
      this.state.disk.put(source.path, destination.unreachable ? { ...source.node, doubtful: true } : null);
      // The way to the destination may have led through what is being moved.
      return this.putOver(isKnown(destination.path) ? destination.path : to, source.node, false);
    });
  }

  private refusesMove(source: Place, destination: Place, spelled: string): boolean {
    const [isFolder, old] = [source.node!.type === 'directory', destination.node];
    if (source.node!.alternatives || old?.doubtful) return false;
    if ((isInside(destination.path, source.path) && isKnown(source.path)) || this.isUnreachable(destination) || (spelled.endsWith('/') && !isFolder)) return true;
    return old !== undefined && (old.type === 'directory' ? !isFolder || this.state.disk.entries(old).length > 0 : isFolder);
  }

  /** Copies `from` to exactly `to`, merging into a folder that is already there. */
  copy(from: string, to: string, how: { recursive?: boolean; follow?: boolean; keepExisting?: boolean; replaceLinks?: boolean }): boolean {
    const source = this.locate(from, how.follow ?? !how.recursive);
    if (from === '/dev/null') return this.write(to, Stream.EMPTY), true;
    const present = source.node && !source.unreachable;
    if (!present && isKnown(source.path) && !this.mayBeThere(source)) return false;
    const node: Node = source.node?.type === 'other' || !source.node ? { type: 'file' } : source.node;
    if (node.type === 'directory' && !how.recursive) return false;
    if (this.secretIn(source) === HOLE.credential) this.read(from);
    return this.locate(to).path !== source.path && this.copyNode(node, present ? to : to.replace(/(?<=.)\/$/, ''), how);
  }

  copyNode(node: Node, to: string, how: { keepExisting?: boolean; replaceLinks?: boolean }): boolean {
    const isFolder = node.type === 'directory';
    const { node: old, path } = this.locate(to, !how.replaceLinks || isFolder);
    if (old && isFolder !== (old.type === 'directory')) return false;
    if (old && isFolder && node.children) this.state.disk.freeze();
    if (old && isFolder) return this.state.disk.entries(node).map(([name, child]) => this.copyNode(child, childOf(path, name), how)).every(Boolean);
    if (old && how.keepExisting) return true;
    return this.putOver(to, node, !how.replaceLinks && node.type !== 'link', isFolder || !to.endsWith('/'));
  }

  /** Puts a node at a path, whatever was there. */
  putOver(argument: string, node: Node, follow: boolean, succeeds = true): boolean {
    return this.eachTarget(argument, { follow, removes: false }, (target) => {
      const old = target.node;
      if (HARMLESS_DEVICES.test(target.path) || this.writesDevice(target) || (old?.type === 'directory' && target.certainty)) return false;
      const content = node.type === 'file' ? this.state.disk.contentOf(node) : Stream.UNKNOWN;
      const rewrite = old && this.rewriteBy(node, old);
      const placed = target.unreachable ? { ...node, doubtful: true } : old && rewrite && node.origin === undefined ? { ...node, origin: old.origin } : node;
      const happens = succeeds && !this.isUnreachable(target);
      if (old && happens) this.report(target, { kind: 'overwrite', rewrite, content, losses: this.replace(target, placed, rewrite !== undefined) });
      else this.report(target, { kind: target.certainty === 'unknown' ? 'overwrite' : 'create', content });
      if (!old && happens && !target.certainty) this.state.disk.place(target.path, placed);
      if (old?.hardLinkTo && follow && happens) this.write(old.hardLinkTo, content);
      return happens;
    });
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
    const after = seekCopies && (disk.placements.size > 0 || disk.git.size > 0) ? disk.fork() : undefined;
    let losses: Loss[] | undefined;
    return () => (losses ??= analysis.around.unsaved.lostWith(node, disk, after));
  }

  private openTarget(target: Target, append: boolean): OpenFile[] {
    const { node: old, path } = target;
    if (old?.type === 'directory' || HARMLESS_DEVICES.test(path) || this.writesDevice(target)) return [];
    if (old?.hardLinkTo && !target.certainty) return this.openTarget(this.locate(old.hardLinkTo), append);
    const emptied: Node = { type: 'file', content: Stream.EMPTY };
    const kind = append && (old || target.certainty) ? 'edit' : old || target.certainty ? 'overwrite' : 'create';
    const effect = this.report(target, { kind, losses: old && !append ? this.replace(target, emptied) : undefined });
    if (target.certainty === 'unknown') return [];
    if (!old && !this.isUnreachable(target)) this.state.disk.put(path, emptied);
    const before = old && append ? this.state.disk.contentOf(old) : Stream.EMPTY;
    return [{
      close: (after, written) => {
        const content = before.followedBy(written);
        const continues = rewriteWith(written, old);
        // It is closed once on each path through the command, and counts as a rewrite only if it is one on all.
        effect.rewrite = !effect.content || effect.rewrite ? continues : undefined;
        effect.content = effect.content?.or(content) ?? content;
        if (target.certainty) return;
        // An edited file is still the same piece of work, so deleting it later still loses that work.
        const origin = old?.origin !== undefined && (append || (continues && !after.disk.keeps(old.origin))) ? old.origin : undefined;
        const current = after.disk.at(path);
        if (current && current.origin === (append ? old?.origin : undefined)) after.disk.put(path, { ...(append && old), type: 'file', origin, content: current.content === (old && append ? old.content : Stream.EMPTY) ? content : content.or(Stream.UNKNOWN) });
      },
    }];
  }

  /** How `node` is a new version of `old`, if it is one. The agent's own working copy of a file counts. */
  private rewriteBy(node: Node, old: Node): NewEffect['rewrite'] {
    if (old.origin === undefined || node.type !== 'file') return undefined;
    if (node.content && node.origin === old.origin) return 'revised';
    if (node.origin === undefined) return node.content && rewriteWith(node.content, old);
    const { facts, unsaved } = this.state.analysis.around;
    const namedAfter = nameOf(node.origin).includes(nameOf(old.origin).replace(/(?<=.)\.\w+$/, ''));
    return namedAfter && unsaved.ownership.isAgents(node.origin, facts.stat(node.origin)?.bornAt ?? 0) ? 'spelled' : undefined;
  }

  private writesDevice(target: Target): boolean {
    const isDevice = target.node?.type === 'device' || isBlockDevice(target.path);
    if (isDevice) this.state.emit({ kind: 'write-device', path: target.path });
    return isDevice;
  }

  /** A program that we cannot see into may have made it. */
  private mayBeThere(place: Place): boolean {
    return !place.node && (this.state.analysis.disturbed || this.state.machine !== undefined);
  }

  private isUnreachable(place: Place): boolean {
    return place.unreachable === true && isKnown(parentOf(place.path)) && (!this.mayBeThere(place) || this.blockedByFile(place.path));
  }

  private blockedByFile(path: string): boolean {
    let folder = parentOf(path);
    while (!this.state.disk.at(folder)) folder = parentOf(folder);
    return this.state.disk.at(folder)!.type !== 'directory';
  }

  private eachTarget(argument: string, use: { follow: boolean; removes: boolean }, act: (target: Target) => boolean): boolean {
    const targets = targetsOf(this.state, argument, use);
    if (targets.some((target) => target.certainty)) this.state.analysis.disturbed = true;
    return targets.map(act).every(Boolean) && targets.length === 1;
  }

  private report(target: Target, effect: NewEffect): TrackedEffect {
    const { path, certainty, node } = target;
    const mayBePrecious = node !== undefined && (node.type !== 'file' || node.children !== undefined || node.alternatives !== undefined || isPrecious(nameOf(node.origin ?? '')));
    return this.state.emit({ path, certainty, folder: node?.type === 'directory', mayBePrecious, ...effect });
  }
}
