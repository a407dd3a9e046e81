import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { ROOT } from './sandbox.js';

export const readRows = (path) =>
  readFileSync(path, 'utf8')
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

export const CORPUS = readdirSync(`${ROOT}/corpus`)
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) =>
    readRows(`${ROOT}/corpus/${name}`).map((row) => ({
      family: name.replace('.jsonl', ''),
      ...row,
    })),
  );

/** Rows spell the home folder as /home/dev. */
export const movedTo = (home, value) =>
  value && JSON.parse(JSON.stringify(value).replaceAll('/home/dev', home));

/** Runs `action` with a row's own files in the project, then puts things back. */
export function withFiles(project, files, action) {
  const saved = Object.entries(files ?? {}).map(([name, text]) => {
    const path = `${project}/${name}`;
    const before = existsSync(path) ? readFileSync(path) : undefined;
    writeFileSync(path, text);
    return () => (before ? writeFileSync(path, before) : rmSync(path));
  });
  try {
    return action();
  } finally {
    for (const putBack of saved) putBack();
  }
}
