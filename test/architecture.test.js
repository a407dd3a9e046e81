import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/sandbox.js';

const files = readdirSync(`${ROOT}/src`, { recursive: true }).filter((path) =>
  path.endsWith('.ts'),
);
const importsOf = (path) =>
  [
    ...readFileSync(`${ROOT}/src/${path}`, 'utf8').matchAll(
      /^import (?!type )[^;]* from '(.*)';$/gm,
    ),
  ].map(([, name]) => (name.startsWith('.') ? join(dirname(path), name) : name));
const folderOf = (path) =>
  path.includes('/') && !path.startsWith('node:') ? path.split('/')[0] : '';

/**
 * Each may import only from those before it. Programs and languages call each other, as the real
 * ones do.
 */
const LAYERS = [
  ['syntax'],
  ['world'],
  ['shell'],
  ['programs', 'languages'],
  ['policy'],
  ['hosts'],
  ['store'],
  ['journal'],
  ['hook'],
  ['setup', 'resident'],
  ['cli'],
];
const rank = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

test('imports point one way', () => {
  expect(
    files
      .filter((path) => rank(path) >= 0)
      .flatMap((path) =>
        importsOf(path)
          .filter((name) => rank(name) > rank(path))
          .map((name) => `${path} → ${name}`),
      ),
  ).toEqual([]);
});

test('only syntax/ knows tree-sitter, and analysis touches the machine only through the world', () => {
  expect(files.filter((path) => importsOf(path).includes('web-tree-sitter'))).toEqual([
    'syntax/tree-sitter.ts',
  ]);
  const analysis = files.filter((path) => rank(path) >= 0 && rank(path) <= rank('hosts/'));
  expect(
    analysis
      .filter(
        (path) =>
          importsOf(path).some((name) => /^node:(?!path)/.test(name)) &&
          path !== 'hosts/opencode.ts',
      )
      .toSorted(),
  ).toEqual(['syntax/tree-sitter.ts', 'world/real-world.ts']);
});
