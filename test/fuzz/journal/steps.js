import * as fc from 'fast-check';
import { program } from '../grammar.js';
import { pick, singleQuoted, weighted, world } from '../vocabulary.js';

const PATHS = [
  'a.txt',
  'b.md',
  '.env',
  'src/main.js',
  'src/new.js',
  'lib/fresh.js',
  'package.json',
  'src/out/plan.ts',
  'docs/my notes.md',
  'notes/글.md',
  'notes/later.txt',
  'dist/kept.sqlite',
  'data/app.sqlite',
];

/** What the grammar leaves out, since prediction has nothing to say of it. */
const CALAMITIES = [
  'rm -rf .git',
  'rm -rf .git/objects',
  'rm -rf .git/refs .git/packed-refs',
  'rm -rf .git && git init -q',
  'rm -rf "$PWD"',
  'find . -mindepth 1 -delete',
  'find . -type f -not -path "./.git/*" -exec truncate -s 0 {} +',
  'git stash clear; git branch -D wip-unmerged; git reflog expire --expire=now --all; git gc -q --prune=now',
  'git reset --hard HEAD~ && git clean -fdx',
  'git add -A && git commit -m all',
  'git gc -q --prune=now',
  'git archive HEAD | tar x',
  'git rebase wip-unmerged; git rebase --abort',
];

/** Aimed at the files that both the user and the agent write. */
const DISCARDS = [
  'rm -rf',
  'git checkout -q --',
  'git clean -fdq',
  'git stash -qu && git stash drop -q; :',
];

const path = pick(...PATHS);
const anything = weighted([8, program], [1, pick(...CALAMITIES)]);

/** `opaque` is a copy of env, so the guard cannot tell that it starts a shell. */
const hidden = (command) => `opaque bash -O extglob -c ${singleQuoted(command)}`;

const action = weighted(
  [5, anything.map((command) => ({ command }))],
  [6, anything.map((command) => ({ command: hidden(command) }))],
  [1, anything.map((does) => ({ tool: 'mcp__files__act', does }))],
  [3, path.map((write) => ({ write }))],
  [2, path.map((append) => ({ append }))],
  [2, fc.tuple(pick(...DISCARDS), path).map(([verb, each]) => ({ command: `${verb} '${each}'` }))],
);

const userEdit = fc.record({ path, how: pick('append', 'append', 'replace', 'stage', 'bulk') });

const sometimes = (oneIn, arbitrary) => weighted([oneIn - 1, pick(undefined)], [1, arbitrary]);

const turn = fc.record({
  user: sometimes(3, userEdit),
  action,
  /** A second call that runs at the same time, for this agent or another. */
  beside: sometimes(10, fc.record({ action, byOther: fc.boolean() })),
  approves: pick(true, true, false),
  kill: sometimes(15, fc.record({ when: pick('before', 'after'), delay: fc.nat(100) })),
  fillsDisk: sometimes(6, pick(true)),
});

export const conversation = fc.record({
  world: world.map((spec) => ({ ...spec, distinct: true })),
  mode: weighted([12, pick('resident')], [2, pick('one-shot')], [2, pick('before-only')]),
  /** On another disk, git's objects cannot be linked. The small one also gets filled. */
  store: weighted([4, pick('/home/store')], [1, pick('/run/store')], [1, pick('/run/small/store')]),
  turns: fc.array(turn, { minLength: 20, maxLength: 20 }),
});
