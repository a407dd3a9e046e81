/** How often each word, line or block occurs. */
type Counts = Map<string, number>;

const WORD = /[\p{L}\p{N}_]+/gu;
const NOT_WORD = /[^\p{L}\p{N}_\n]+/gu;
const BLOCK_BYTES = 512;
const MOSTLY = 0.5;

function countsOf(pieces: string[]): Counts {
  const counts: Counts = new Map();
  for (const piece of pieces) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return counts;
}

const isBinary = (bytes: Buffer): boolean => bytes.includes(0);

function blocksOf(bytes: Buffer): string[] {
  const blocks: string[] = [];
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
    blocks.push(bytes.toString('latin1', at, at + BLOCK_BYTES));
  }
  return blocks;
}

const wordsOf = (bytes: Buffer): string[] => bytes.toString().match(WORD) ?? [];

/** Without blanks and punctuation, which a formatter changes. */
export const linesOf = (bytes: Buffer): string[] =>
  bytes.toString().replace(NOT_WORD, '').split('\n').filter(Boolean);

/**
 * Of what `work` adds to `base`, the share that `later` has too. If it adds nothing, of all of it.
 */
function shareKept(work: string[], base: string[], later: string[]): number {
  const [inBase, inLater] = [countsOf(base), countsOf(later)];
  let added = 0;
  let kept = 0;
  for (const [piece, count] of countsOf(work)) {
    const had = inBase.get(piece) ?? 0;
    added += Math.max(count - had, 0);
    kept += Math.max(Math.min(count, inLater.get(piece) ?? 0) - had, 0);
  }
  if (added > 0) return kept / added;
  return base.length > 0 ? shareKept(work, [], later) : 1;
}

export interface Comparing {
  /** The committed version, so that only what is unsaved counts. */
  base?: Buffer;
  /** Shared words do not count, since two files of one project have many. */
  byLines?: boolean;
}

/** The share of some work that lives on in a later version. */
export function shareOfWork(
  work: Buffer,
  later: Buffer,
  { base, byLines }: Comparing = {},
): number {
  if (isBinary(work)) return shareKept(blocksOf(work), [], blocksOf(later));
  const share = (split: (bytes: Buffer) => string[]): number =>
    shareKept(split(work), base ? split(base) : [], split(later));
  const ofLines = share(linesOf);
  return byLines || ofLines === 1 ? ofLines : Math.max(ofLines, share(wordsOf));
}

/** Whether a later version is an edit of some work, as opposed to other text in its place. */
export const keepsWork = (work: Buffer, later: Buffer, how?: Comparing): boolean =>
  later.length > 0 && shareOfWork(work, later, how) > MOSTLY;

/** ELF, Mach-O in both forms, Windows and WebAssembly. */
const COMPILED = /^(?:7f454c46|cffaedfe|cafebabe|4d5a|0061736d)/;

export const isCompiled = (bytes: Buffer): boolean =>
  COMPILED.test(bytes.toString('hex', 0, 4)) && isBinary(bytes);

/** Whether a version that replaced some work has nothing of it that a person could use. */
export const hasNoneOf = (work: Buffer, later: Buffer, base?: Buffer): boolean =>
  isBinary(work) || shareOfWork(work, later, { base, byLines: true }) === 0;

/** Whether a file is only what git makes of a blob: with other line ends, or fetched by LFS. */
export function isCheckoutOf(base: Buffer, text: Buffer, size: number): boolean {
  const stored = base.toString('latin1');
  if (stored.startsWith('version https://git-lfs')) return stored.includes(`\nsize ${size}\n`);
  return text.length === size && text.toString('latin1').replaceAll('\r\n', '\n') === stored;
}
