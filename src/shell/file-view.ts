import { HOLE, isKnown } from '../holes.ts';
import type { Node, Place } from '../world/disk.ts';
import { secretKind } from '../world/file-kinds.ts';
import { ancestry, parentOf, withoutFinalSlash } from '../world/paths.ts';
import { Stream, strongerTaint } from '../world/stream.ts';
import type { State } from './state.ts';
import { locate } from './targets.ts';

const STANDARD_INPUT = new Set(['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0']);

/** Looking at files, as they would be at this point in the command. */
export class FileView {
  constructor(protected readonly state: State) {}

  locate(argument: string, follow = true): Place {
    return locate(this.state, argument, follow);
  }

  /** The node that an argument names, if the system would find it. */
  node(argument: string, follow = true): Node | undefined {
    const { node, unreachable } = this.locate(argument, follow);
    return unreachable ? undefined : node;
  }

  /** Whether it is certain that nothing is there. */
  isMissing(argument: string): boolean {
    return (
      isKnown(this.state.absolute(argument)) &&
      !this.node(argument, false) &&
      !this.mayBeThere({ path: argument }) &&
      !argument.startsWith('/dev/') &&
      argument !== '-'
    );
  }

  /** Whether it is a symlink's name, with or without a slash after it. */
  isLink(argument: string): boolean {
    return this.node(withoutFinalSlash(argument), false)?.type === 'link';
  }

  protected isThroughLink(argument: string): boolean {
    return argument.endsWith('/') && this.isLink(argument);
  }

  /**
   * Whether putting `from` at `to` would replace a file by itself, which cp, mv and ln refuse to
   * do.
   */
  areOneFile(from: string, to: string): boolean {
    const [source, destination] = [this.locate(from), this.locate(to, false)];
    if (!isKnown(source.path) || source.node?.doubtful || destination.node?.doubtful) return false;
    const names = [source.path, this.locate(from, false).path, source.node?.hardLinkTo];
    return names.includes(destination.path) || destination.node?.hardLinkTo === source.path;
  }

  /** Whether an earlier step may have given the file a second name. */
  mayBeLinked(node: Node | undefined): boolean {
    return (
      node?.origin !== undefined &&
      ancestry(node.origin).some((path) => this.state.disk.placements.has(path))
    );
  }

  isFolder(argument: string): boolean {
    return this.node(argument)?.type === 'directory';
  }

  /** The hole for the file's text if it is secret, wherever it has been copied to. */
  secretIn({ path, node }: Place): string | undefined {
    if (this.state.machine || !node) return undefined;
    const { home } = this.state.analysis.around;
    const kinds = [
      path,
      ...this.state.disk.carriers(path, node).map(([, carrier]) => carrier.origin!),
    ].map((each) =>
      secretKind(each, home, node.type === 'directory' && (each === path || each === node.origin)),
    );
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
    if (taint === HOLE.credential && node.content?.taint !== taint)
      state.emit({ kind: 'read-secret', path: node.origin ?? place.path });
    const content = state.disk.contentOf(node);
    return new Stream(() => content.text, {
      authored: content.authored,
      sources: [...content.sources, ...(node.origin ? [node.origin] : [])],
      taint,
    });
  }

  /**
   * Unless it is read `whole`, as a script is, the rest may be left to the next program: one may
   * fail early, and head reads only a part.
   */
  takeInput(whole = false): Stream {
    const { input } = this.state;
    if (input !== Stream.TERMINAL) this.state.input = whole ? Stream.EMPTY : input.or(Stream.EMPTY);
    return input;
  }

  /** A program that we cannot see into may have made it, or the way to it may lead elsewhere. */
  protected mayBeThere(place: Place): boolean {
    return (
      !place.node &&
      (place.doubtful === true || this.state.analysis.disturbed || this.state.machine !== undefined)
    );
  }

  protected isUnreachable(place: Place): boolean {
    return (
      place.unreachable === true &&
      isKnown(parentOf(place.path)) &&
      (!this.mayBeThere(place) || this.blockedByFile(place.path))
    );
  }

  /** Whether a file or link stands where a folder on the way to a real path should be. */
  blockedByFile(path: string): boolean {
    let folder = parentOf(path);
    while (!this.state.disk.at(folder)) folder = parentOf(folder);
    return this.state.disk.at(folder)!.type !== 'directory';
  }
}
