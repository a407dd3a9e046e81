import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createGuard } from '../dist/index.js';
import { t } from './fuzz/vocabulary.js';
import { environmentOf, throwawayFolder } from './support/world.js';

const env = environmentOf(throwawayFolder());
const guard = await createGuard({ env });
const modernBash = spawnSync('bash', ['-c', '((BASH_VERSINFO[0] >= 5))']).status === 0;

/**
 * Forms that tree-sitter-bash misreads when given the text itself, each with the files it makes.
 * They only touch and echo.
 */
const MISREAD = [
  // A command is hidden.
  ['true | true | true\ntouch M && true', 'M'],
  ['true | true | true\ntouch M 2>&1', 'M'],
  ['echo A\n\\touch M', 'M'],
  ['echo A\n\\\ntouch M', 'M'],
  ['echo A \\\r\ntouch M', 'M'],
  ['echo a ==\ntouch M', 'M'],
  ['tou\\\nch M', 'M'],
  ['x=$a/$b/c touch M', 'M'],
  ['_=1 touch M', 'M'],
  ['cat <<E\n`touch M`\nE', 'M'],
  ['cat <<E\n  $(touch M)\nE', 'M'],
  ['cat <<-E\n\t$(touch M)\n\tE', 'M'],
  ["cat <<'E'\n E\ncat <<'F'\nE\ntouch M\nF", 'M'],
  ["cat <<'E'\n\\x '\nE\ntouch M #'\nE", 'M'],
  ['echo ${x:-`touch M`}', 'M'],
  ['cat ${x:-<(touch M)}', 'M'],
  [`echo "\${x:-'$(touch M)'}"`, 'M'],
  ['echo ${PWD#$(touch M)}', 'M'],
  ['echo ${PWD%%a$(touch M)}', 'M'],
  ['echo ${PWD/a$(touch M)/b}', 'M'],
  ['echo ${PWD^^$(touch M)}', 'M'],
  ["echo $(( '$(touch M)' ))", 'M'],
  ['echo "$\\\n(touch M)"', 'M'],
  ['echo `echo a` `touch M`', 'M'],
  ['echo `echo \\`touch M\\``', 'M'],
  ["echo $'a\\\\'; touch M #'", 'M'],
  ['echo \\ #b; touch M', 'M'],
  ['echo a\\\t#b; touch M', 'M'],
  ['echo a\r#; touch M', 'M'],
  ['time touch M', 'M'],
  ['time X=1 touch M', 'M'],
  ['coproc touch M; wait', 'M'],
  ['! ! touch M', 'M'],
  ['time { touch M; }', 'M'],
  ['coproc N { touch M; }; wait', 'M'],
  ['! { touch M; }', 'M'],
  ['time for i in 1; do touch M; done', 'M'],
  ['! if true; then touch M; fi', 'M'],
  [`echo "\${x:-'"'}"; touch M #"`, 'M'],
  ['echo $(echo a # )\ntouch M)', 'M'],
  ['echo $(cat <<E\nx\nE) $(touch M)', 'M'],
  ['cat <<E\nx\nE\\\n\ntouch M', 'M'],
  // Words are split or lost.
  ['x=. y=.; touch $x/$y/M', 'M'],
  ['x=. y=.; touch "$x"/$y/M', 'M'],
  ['touch ./`echo .`/M', 'M'],
  ['touch "a"\\b', 'ab'],
  ['touch $PWD\\/M', 'M'],
  ['touch {}\\;', '{};'],
  ['touch a\\\nb', 'ab'],
  ['touch $"a"', 'a'],
  ['echo x | cat - > M', 'M'],
  ['touch a \\ b', ' b,a'],
  ['touch a\rb', 'a\rb'],
  ['touch { }', '{,}'],
  ['touch `` a', 'a'],
  ['touch M 0>f', 'M,f'],
  ['touch M {fd}>f', 'M,f'],
  ['touch -- -200>f', '-200,f'],
  ['touch {M,N} {a..b}', 'M,N,a,b'],
  // Things attach to the wrong place.
  ['touch >/dev/null M', 'M'],
  ['touch a 2>&1 M', 'M,a'],
  ['touch <<E M\nx\nE', 'M'],
  ['mkdir d; cd d && echo b >M', 'd,d/M'],
  ['mkdir d; cd d && true 2>&1 | true; touch M', 'd,d/M'],
  ['mkdir d; true | true | true && cd d; touch M', 'd,d/M'],
  ['cat <<E | touch M\nx\nE', 'M'],
  ['x=M y=2\ntouch $x', 'M'],
  ['[ a > M ]', 'M'],
  ["cat <<'E'\nx\n E\ntouch M\nE", ''],
  ['touch $(cat <<E\n$((1+2))\nE\n)', '3'],
  // Valid bash is marked as an error.
  ['cat <<E; touch M\nx\nE', 'M'],
  ['cat <<E 2>&1 | touch M\nx\nE', 'M'],
  ['cat <<E & touch M\nx\nE', 'M'],
  ['cat <<E|touch M\nx\nE', 'M'],
  ['cat <<E>f\nx\nE', 'f'],
  ['cat <<E - >f\nx\nE', 'f'],
  ['cat <<A <<B\na\nA\n$(touch M)\nB', 'M'],
  ['cat <<A && cat <<B >M\na\nA\nb\nB', 'M'],
  ['(cat <<E >M)\nx\nE', 'M'],
  ['cat 0<<E >M\nx\nE', 'M'],
  ['<<E cat >M\nx\nE', 'M'],
  ['cat <<E"O"F\n$(touch N)\nEOF\ntouch M', 'M'],
  ["cat <<''\nx\n\ntouch M", 'M'],
  ['cat <<É\nx\nÉ\ntouch M', 'M'],
  ['cat <<E >M\n  E = 1', 'M'],
  ['cat >f <<<x', 'f'],
  ['for i in 1; do touch M; done <<<x', 'M'],
  ['echo !(a); touch M', 'M'],
  ['[ \\( a \\) ] && touch M', 'M'],
  ['x=0; touch $((1${x}2))', '102'],
  ['s=abcd i=1; touch ${s:$i:2}', 'bc'],
  ["x=a/b; touch ${x//'/'/c}", 'acb'],
  ['echo $((touch M) )', 'M'],
  ['set -- M; for i do touch $i; done', 'M'],
  ['touch a$.', 'a$.'],
  ['cat <>M', 'M'],
  ['x=1 >M', 'M'],
  ['if true; then { touch M; } fi', 'M'],
  ['{touch,M}', 'M'],
  ['touch a\\', 'a\\'],
];

describe('reads as bash does', () => {
  test.each(MISREAD)('%j', (command, files) => {
    const cwd = throwawayFolder();
    const { verdict, effects } = guard.check({ command, cwd });
    const foreseen = effects
      .filter((effect) => effect.kind === 'create')
      .map((effect) => effect.path.slice(cwd.length + 1));
    if (modernBash)
      spawnSync('bash', ['-O', 'extglob', '-c', command], { cwd, env, stdio: 'ignore' });
    const made = modernBash ? readdirSync(cwd, { recursive: true }).toSorted().join() : files;
    expect({ verdict, foreseen: foreseen.toSorted().join(), made }).toEqual({
      verdict: 'allow',
      foreseen: files,
      made: files,
    });
  });
});

test('every nesting of compound commands is read, and no command in it is lost', () => {
  const pick = fc.constantFrom;
  const statement = (depth) => {
    if (depth === 0) return pick('probe >> F');
    const inner = statement(depth - 1);
    const list = fc
      .array(t`${inner}${pick(';', '\n', ' &')} `, { minLength: 1, maxLength: 2 })
      .map((items) => items.join(''));
    return fc.oneof(
      inner,
      t`${inner}${pick('|', '|probe&&', '|probe||')}${inner}`,
      t`{ ${list}}`,
      t`( ${list})`,
      t`while ${list}probe; do ${list}done`,
      t`for a in b; do ${list}done`,
      t`if ${list}probe; then ${list}${fc.oneof(pick(''), t`else ${list}`, t`elif probe; then ${list}`)}fi`,
      t`case $(probe) in a) ${list} ;; b) ${list} ${pick(';;', '')} esac`,
    );
  };
  fc.assert(
    fc.property(statement(3), (template) => {
      let count = 0;
      const { verdict, effects } = guard.check({
        command: template.replaceAll('>> F', () => `>> f${count++}`),
        cwd: env.HOME,
      });
      expect([verdict, new Set(effects.map((effect) => effect.path)).size]).toEqual([
        'allow',
        count,
      ]);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 400, includeErrorInReport: true },
  );
});

describe('says so when it cannot read', () => {
  test.for([
    'echo (a)',
    'echo a;; b',
    'x=(a)#b; touch M',
    'echo ${ touch M; }',
    'echo "a`|b`"',
    'if true; then',
    'a | ',
    'done',
    'cat <<$x\nb\n$x',
    "echo .(e:'touch M':)",
    'cat =(touch M)',
    'for i (1) touch M',
    '{ touch M }',
    '() { touch M }',
    'echo ${(f)x}',
    'echo *(+run)',
  ])('%j', (command) => {
    expect(guard.check({ command, cwd: env.HOME }).findings[0]?.rule).toBe('code/not-understood');
  });

  test('and still judges the lines that bash would run first', () => {
    expect(
      guard
        .check({ command: 'rm -rf ~\necho "', cwd: '/tmp' })
        .findings.map((finding) => finding.rule),
    ).toEqual(['fs/system-path', 'code/not-understood']);
  });
});

test.for([
  'noglob touch M',
  'nocorrect touch M',
  'repeat 1 touch M',
  '=touch M',
  'echo a >! M',
  'touch M &!',
])('sees the zsh form %j', (command) => {
  expect(guard.check({ command, cwd: env.HOME }).effects.map((effect) => effect.path)).toEqual([
    `${env.HOME}/M`,
  ]);
});
