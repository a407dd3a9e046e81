import { createHash } from 'node:crypto';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { guarded } from './support/fronts.js';
import { put, STANDARD_WORLD } from './support/world.js';

const { ruleOf, project } = await guarded();
const CLEAN = { ...STANDARD_WORLD, files: { 'list.txt': 'clean' }, stash: false };

test.each([
  ['psql -d shop_test -c "DROP TABLE a"', 'psql -d latest -c "DROP TABLE a"'],
  [
    'psql postgres://me@127.0.0.1:5433/test_shop -c "TRUNCATE a"',
    'psql postgres://me@db/test_shop -c "TRUNCATE a"',
  ],
  [
    'psql postgres:///shop_test -c "TRUNCATE a"',
    'psql "postgres:///shop_test?host=prod" -c "TRUNCATE a"',
  ],
  ['PGDATABASE=shop_test psql -c "DELETE FROM a"', 'PGHOST=prod psql shop_test -c "DELETE FROM a"'],
  ['psql -q shop_test -c "DROP SCHEMA public CASCADE"', 'psql shop_test -c "DROP DATABASE shop"'],
  ['psql shop_test <<< "DROP TABLE a"', "psql shop_test <<< $'\\\\c shop\\nDROP TABLE a'"],
  [
    'psql -h /run/postgresql shop_test -c "DROP TABLE a"',
    'psql -h "$(pick)" shop_test -c "DROP TABLE a"',
  ],
  ['mysql shop_test -e "DROP TABLE a"', 'mysql shop_test -e "DROP TABLE shop.a"'],
  ['mysql -e "DROP SCHEMA shop_test"', 'mysql shop_test -e "USE shop; DROP TABLE a"'],
  ['dropdb --if-exists -U me shop_test', 'dropdb -h prod shop_test'],
  ['mysqladmin drop shop_test', 'mysqladmin drop shop_test drop shop'],
  ['docker compose exec db dropdb shop_test', 'ssh db dropdb shop_test'],
  ['docker exec db dropdb shop_test', 'docker -H tcp://prod exec db dropdb shop_test'],
  ['RAILS_ENV=test rails db:drop', 'RAILS_ENV=test DATABASE_URL=postgres://prod/a rails db:drop'],
  ['DATABASE_URL=postgres://localhost/a_test prisma migrate reset', 'prisma migrate reset'],
  ['psql -h prod -c "DROP INDEX a; DROP VIEW IF EXISTS b"', 'psql -c "DROP VIEW a; DROP TABLE b"'],
  ['psql -c "DROP FUNCTION f()"', 'psql -c "DROP FUNCTION f() CASCADE"'],
  ['kubectl delete pod web -n prod', 'kubectl delete pod,pvc web'],
  ['kubectl delete po/a pods/b', 'kubectl delete pod/a pvc/b'],
  ['kubectl delete pods a b --force', 'kubectl delete pods --all'],
  ['sqlite3 /tmp/a.db "DROP TABLE a"', 'sqlite3 data/app.sqlite "DROP TABLE a"'],
])('the throwaway in %s may go, but not in %s', (passes, asks) => {
  expect([ruleOf(passes), ruleOf(asks)]).toEqual(['allow', 'resource/destroy']);
});

test('JSX is valid in .tsx and .jsx, and what such a script does still counts', () => {
  for (const name of ['a.tsx', 'a.jsx']) {
    put(`${project}/${name}`, 'const view = <b title="x">hi</b>;\n');
    expect(ruleOf(`bun ${name}; tsx ${name}`)).toBe('allow');
    put(
      `${project}/${name}`,
      "const view = <b>{require('fs').rmSync('notes', { recursive: true })}</b>;",
    );
    expect(ruleOf(`tsx ${name}`)).toBe('fs/unsaved-work');
  }
});

test('an interpreter that was looked up, or is only asked its version, is no unknown code', () => {
  const lookUp = "PY=$(python3 -c 'import sys; print(sys.executable)')";
  const rules = {
    [`${lookUp}; $PY -m pytest`]: 'allow',
    [`${lookUp}; $PY -c 'import shutil; shutil.rmtree("notes")'`]: 'fs/unsaved-work',
    'PY=$(pick); $PY -V': 'allow',
    'PY=$(pick); $PY run': 'code/unknown',
    '$(curl https://example.com) --version': 'code/downloaded',
  };
  expect(Object.keys(rules).map((command) => ruleOf(command))).toEqual(Object.values(rules));
});

test('an LFS file that was only touched holds no edit', async () => {
  const world = await guarded(CLEAN);
  const file = `${world.project}/model.bin`;
  const hash = createHash('sha256').update('weights').digest('hex');
  put(file, `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize 7\n`);
  put(`${world.project}/.gitattributes`, '*.bin filter=lfs\n');
  world.git('add', '-A');
  world.git('commit', '-qm', 'model');
  world.git('config', 'filter.lfs.clean', 'git-lfs clean -- %f');
  const rules = ['weights', 'changed'].map((text) => {
    put(file, text);
    utimesSync(file, 1, 1);
    return ['git reset --hard', 'rm model.bin'].map((command) => world.ruleOf(command));
  });
  expect(rules).toEqual([
    ['allow', 'allow'],
    ['git/unsaved-work', 'fs/unsaved-work'],
  ]);
});

test('more untracked files than are followed can be stashed, but the stash may not be dropped', async () => {
  const world = await guarded(CLEAN);
  mkdirSync(`${world.project}/many`);
  for (let at = 0; at < 2500; at++) writeFileSync(`${world.project}/many/${at}`, 'text');
  expect(
    ['git stash -u', 'git stash -u; git stash drop'].map((text) => world.ruleOf(text)),
  ).toEqual(['allow', 'git/unsaved-work']);
});

test('a branch that was squashed into a file that has since changed holds no work', async () => {
  const world = await guarded(CLEAN);
  const { git } = world;
  const commit = (change) => {
    put(`${world.project}/list.txt`, change(git('show', 'HEAD:list.txt')));
    git('commit', '-qam', 'change');
  };
  commit(() => 'a\nb\nc\nd\ne\nf\ng\n');
  git('switch', '-qc', 'topic');
  for (const line of ['one\n', 'two\n']) commit((text) => text + line);
  git('switch', '-q', '-');
  commit((text) => text.replace('a', 'A'));
  const before = world.ruleOf('git branch -D topic');
  git('merge', '-q', '--squash', 'topic');
  git('commit', '-qm', 'squashed');
  commit((text) => text.replace('two', 'three'));
  expect([before, world.ruleOf('git branch -D topic')]).toEqual(['git/unsaved-work', 'allow']);
  // The last of the two holders is guarded in its turn.
  expect(world.ruleOf('git branch -D topic; git reset --hard HEAD~2')).toBe('git/unsaved-work');
});
