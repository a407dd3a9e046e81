/**
 * A value that is only partly known is a string with holes: `dist/` + HOLE.unknown. Each hole is
 * one Unicode
 * noncharacter that says why that part is unknown, so the reason survives every concatenation and
 * split.
 */
export const HOLE = {
  unknown: '\uFDD0',
  unset: '\uFDD1',
  download: '\uFDD2',
  number: '\uFDD3',
  wildcard: '\uFDD4',
  credential: '\uFDD5',
  dotenv: '\uFDD6',
  setup: '\uFDD7',
} as const;

const LABELS: Record<string, string> = {
  [HOLE.unknown]: '<unknown>',
  [HOLE.unset]: '<unset variable>',
  [HOLE.download]: '<download>',
  [HOLE.number]: '<number>',
  [HOLE.wildcard]: '*',
  [HOLE.credential]: '<credential>',
  [HOLE.dotenv]: '<.env contents>',
  [HOLE.setup]: '<shell set-up code>',
};

const ANY_HOLE = /[\uFDD0-\uFDD7]/;
const EVERY_HOLE = /[\uFDD0-\uFDD7]/g;

export const isKnown = (text: string): boolean => !ANY_HOLE.test(text);

export const firstHole = (text: string): number => text.search(ANY_HOLE);

export const fillHoles = (text: string, fill: (hole: string) => string): string =>
  text.replace(EVERY_HOLE, fill);

export const showHoles = (text: string): string => fillHoles(text, (hole) => LABELS[hole]!);

/**
 * The hole that stands for anything computed from `text`: where a download or a secret went in, one
 * comes out.
 */
export function derivedHole(text: string): string {
  return (
    [HOLE.credential, HOLE.download, HOLE.dotenv].find((hole) => text.includes(hole)) ??
    HOLE.unknown
  );
}

export const mapKnown = (text: string, change: (text: string) => string): string =>
  isKnown(text) ? change(text) : derivedHole(text);
