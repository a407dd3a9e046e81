import { readFileSync, statfsSync, utimesSync, watch, type FSWatcher } from 'node:fs';
import { quietly } from '../../store/private-files.ts';
import { childOf } from '../../world/paths.ts';
import { onDisk, type BytePath } from '../names.ts';

/**
 * ext4, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS and bcachefs. Others may change behind the kernel.
 */
const REPORTING_DISKS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]);
const BARRIER_MILLISECONDS = 250;
/** Past this many changed paths, a scan costs no more than the list does. */
const MAX_CHANGED = 50_000;
const MAX_WATCHED_FILES = 4096;

const kernelLimit = (name: string): number =>
  Number(quietly(() => readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8')) ?? 0);

/** What all watchers of this process share: the kernel's one queue, and the user's watches. */
const shared = { burst: 0, overflows: 0, watches: 0, queueLength: 0, mostWatches: 0 };

/**
 * libuv does not say when the kernel's queue overflowed. But it reads all of the queue in one turn
 * of the event loop, so an overflow always comes with a burst of events as long as the queue.
 */
function countEvent(): void {
  if (shared.burst === 0) setImmediate(() => (shared.burst = 0));
  shared.burst++;
  if (shared.burst > shared.queueLength / 2) shared.overflows++;
}

/** Says which paths may have changed since the last look. It is only a hint: in doubt, all have. */
export class Watcher {
  private readonly folders = new Map<BytePath, FSWatcher>();
  private readonly files = new Map<BytePath, FSWatcher>();
  private readonly reportingDevices = new Map<number, boolean>();
  private changed = new Set<BytePath>();
  private overflows = shared.overflows;
  private complete = false;
  /** It ran out of watches, or met a disk that does not report changes. */
  private useless = false;

  /** Only inotify keeps events in order across folders, which the barrier relies on. */
  static readonly isAvailable = process.platform === 'linux';

  /** `marker` is a file of ours, which can be touched without using any space. */
  constructor(private readonly marker: string) {
    shared.queueLength ||= kernelLimit('max_queued_events');
    // Editors and build tools need watches too.
    shared.mostWatches ||= kernelLimit('max_user_watches') / 2;
  }

  /** The paths that changed since the last time, or nothing if all must be scanned. */
  async takeChanged(): Promise<Set<BytePath> | undefined> {
    const caughtUp = this.complete && !this.useless && (await this.barrier());
    const { changed } = this;
    const trusted = caughtUp && this.complete && this.overflows === shared.overflows;
    this.changed = new Set();
    this.overflows = shared.overflows;
    this.complete = true;
    return trusted ? changed : undefined;
  }

  suspect(path: BytePath): void {
    if (this.changed.size < MAX_CHANGED) this.changed.add(path);
    else this.distrust();
  }

  distrust(): void {
    this.complete = false;
  }

  /** Call it before reading the folder, so that no change falls between the two. */
  watchFolder(path: BytePath, device: number): void {
    if (this.useless) return;
    const watching =
      shared.watches < shared.mostWatches &&
      this.reportsChanges(path, device) &&
      this.renew(this.folders, path, (name) => childOf(path, name ?? ''));
    if (!watching) this.retire();
  }

  /** Its folder does not hear of a hard link made elsewhere, nor of writes through it. */
  watchFile(path: BytePath): void {
    const hasRoom = this.files.size < MAX_WATCHED_FILES && shared.watches < shared.mostWatches;
    if (!this.useless && (hasRoom || this.files.has(path)))
      this.renew(this.files, path, () => path);
  }

  forget(path: BytePath): void {
    for (const watches of [this.folders, this.files]) this.release(watches, path, true);
  }

  /** Gives up its watches for good. */
  retire(): void {
    this.useless = true;
    for (const path of [...this.folders.keys(), ...this.files.keys()]) this.forget(path);
    this.distrust();
  }

  /** A watch follows an inode, and the path may name a new one by now. */
  private renew(
    watches: Map<BytePath, FSWatcher>,
    path: BytePath,
    changedPath: (name: string | null) => BytePath,
  ): boolean {
    try {
      const watcher = watch(onDisk(path), { persistent: false, encoding: 'latin1' }, (_, name) => {
        countEvent();
        this.suspect(changedPath(name));
      });
      watcher.on('error', () => this.distrust());
      this.release(watches, path, false);
      watches.set(path, watcher);
      shared.watches++;
      return true;
    } catch (error) {
      // What is gone or locked is reported by its parent once that changes.
      return /^(?:ENOENT|ENOTDIR|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? '');
    }
  }

  private release(watches: Map<BytePath, FSWatcher>, path: BytePath, ends: boolean): void {
    const watcher = watches.get(path);
    if (!watcher) return;
    watcher.close();
    // The kernel queues an event for each watch that ends, and libuv does not pass it on.
    if (ends) countEvent();
    watches.delete(path);
    shared.watches--;
  }

  private reportsChanges(path: BytePath, device: number): boolean {
    if (!this.reportingDevices.has(device)) {
      const type = quietly(() => statfsSync(onDisk(path)).type);
      this.reportingDevices.set(device, REPORTING_DISKS.has(type ?? 0));
    }
    return this.reportingDevices.get(device)!;
  }

  /** Once our own touch of the marker is reported, so is every change that came before it. */
  private barrier(): Promise<boolean> {
    return new Promise((resolve) => {
      const watcher = quietly(() => watch(this.marker, { persistent: false }));
      const timeout = setTimeout(() => finish(false), BARRIER_MILLISECONDS);
      const finish = (heard: boolean): void => {
        watcher?.close();
        clearTimeout(timeout);
        resolve(heard);
      };
      watcher?.on('change', () => finish(true));
      quietly(() => utimesSync(this.marker, new Date(), new Date()));
    });
  }
}
