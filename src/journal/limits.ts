import { DAY } from '../store/private-files.ts';

const MEGABYTE = 2 ** 20;
const GIGABYTE = 2 ** 30;

/** Each applies to one project, so that no project's scratch can push out another's work. */
export const JOURNAL_LIMITS = {
  /** Files and folders that are followed. */
  entries: 500_000,
  fileBytes: GIGABYTE,
  /** Copies of the work as it is now. */
  currentBytes: 4 * GIGABYTE,
  /** The part of that which only small and precious files may use. */
  reservedBytes: GIGABYTE,
  smallFileBytes: MEGABYTE,
  /** A large copy is not made if it would leave less than this on the disk. */
  freeBytes: 256 * MEGABYTE,
  /** Copies of earlier versions. */
  pastBytes: 2 * GIGABYTE,
  records: 5000,
  keptMilliseconds: 14 * DAY,
  /** Hosts give a hook 30 seconds. What is not copied by then is left for the next call. */
  lookMilliseconds: 15_000,
  /** A look gets this much even if its hook has spent all that time waiting for another. */
  shortestLookMilliseconds: 3000,
};
