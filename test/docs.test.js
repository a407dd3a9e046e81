import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../src/limits.ts';
import { configSchema } from '../src/policy/config-schema.ts';
import { RULES } from '../src/policy/rules/index.ts';
import { RESOURCE_ROWS } from '../src/programs/resource-rows.ts';
import { ROOT } from './support/sandbox.js';

const read = (path) => readFileSync(`${ROOT}/${path}`, 'utf8');
const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;

function rulePage({ id, verdict, fixed, description, advice, examples }) {
  const rows = [
    ...examples.stops.map((command) => `| stops | ${code(command)} |`),
    ...examples.passes.map((command) => `| passes | ${code(command)} |`),
  ];
  return [
    `## ${id}`,
    `**${verdict}${fixed ? ', always' : ''}.** ${description}`,
    `Advice given: ${advice}`,
    ...(rows.length > 0 ? [['| Verdict | Example |', '|---|---|', ...rows].join('\n')] : []),
  ].join('\n\n');
}

// `npm run docs` writes these two files again.
test('the rule reference is current', async () => {
  const tools = RESOURCE_ROWS.map(
    (row) =>
      `| ${row.tool.replaceAll(' ', ', ')} | ${row.destroys} | ${code(row.examples[0])} | ${code(row.examples[1])} |`,
  );
  await expect(
    `${[
      '# Rules',
      'Generated from the rules by `npm run docs`. [Policy](policy.md) defines the terms, and [configuration](configuration.md) changes the verdicts.\nThe examples run as tests, in [the world of the corpus](../corpus/README.md#the-world).',
      ...RULES.map(rulePage),
      '## Tools under resource/destroy',
      'Besides these, SQL, Redis and Mongo commands are read by statement, and `rsync --delete` to another machine asks.',
      ['| Tool | Destroys | Stops | Passes |', '|---|---|---|---|', ...tools].join('\n'),
    ].join('\n\n')}\n`,
  ).toMatchFileSnapshot(`${ROOT}/docs/rules.md`);
});

test('the JSON Schema is current', async () => {
  await expect(`${JSON.stringify(configSchema(), undefined, 2)}\n`).toMatchFileSnapshot(
    `${ROOT}/docs/config.schema.json`,
  );
});

test.for(Object.values(LIMITS))('the limit on $unit is documented', ({ max, unit }) => {
  expect(read('docs/limits.md')).toContain(`| ${max.toLocaleString('en')} | ${unit} |`);
});

test('links lead somewhere', () => {
  const pages = [
    'README.md',
    'corpus/README.md',
    ...readdirSync(`${ROOT}/docs`)
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http|#)([^)#]+)/g)].map(
      ([, target]) => `${dirname(page)}/${target}`,
    ),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(links.filter((path) => !existsSync(`${ROOT}/${path}`))).toEqual([]);
});
