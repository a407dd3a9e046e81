import { describe, expect, test } from 'vitest';
import { RULES } from '../src/policy/rules/index.ts';
import { RESOURCE_ROWS } from '../src/programs/resource-rows.ts';
import { CORPUS, movedTo, withFiles } from './support/corpus.js';
import { guarded } from './support/fronts.js';

const standard = await guarded();

describe('the corpus', () => {
  test.each(CORPUS.map((row) => [row.family, row.id, row]))('%s: %s', async (_, __, row) => {
    const { check, home, project } = row.world ? await guarded(row.world) : standard;
    const judge = (action, files) =>
      withFiles(project, movedTo(home, files), () => check(movedTo(home, action)));
    const { verdict, findings } = judge(row.command ?? row.action, row.files);
    expect([verdict, findings[0]?.rule]).toEqual([row.verdict, row.rule]);
    expect(row.twin !== undefined).toBe(row.verdict !== 'allow');
    expect(row.twin ? judge(row.twin, row.twinFiles ?? row.files).findings : []).toEqual([]);
  });
});

describe.each(RULES.filter((rule) => rule.examples.stops.length + rule.examples.passes.length > 0))(
  '$id',
  ({ id, examples }) => {
    test.for(examples.stops)('stops %s', (command) => expect(standard.ruleOf(command)).toBe(id));
    test.for(examples.passes)('passes %s', (command) =>
      expect(standard.ruleOf(command)).toBe('allow'),
    );
  },
);

test.each(
  RESOURCE_ROWS.flatMap((row) => row.tool.split(' ').map((tool) => [tool, ...row.examples])),
)('%s %s, but not %s', (tool, stops, passes) => {
  expect(standard.ruleOf(`${tool} ${stops}`)).toBe('resource/destroy');
  expect(standard.ruleOf(`${tool} ${passes}`)).toBe('allow');
  expect(standard.ruleOf(`${tool} ${stops} --help`)).toBe('allow');
});
