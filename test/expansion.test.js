import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inspect } from '../src/inspect.ts';
import { startTreeSitter } from '../src/syntax/tree-sitter.ts';
import { environmentOf, put, throwawayFolder } from './support/world.js';

const cwd = throwawayFolder();
const env = { ...environmentOf(cwd), LC_ALL: 'C.UTF-8' };
for (const name of ['a.js', 'b.js', 'a b', '.hidden', 'Z', 'dir/x.js', 'dir/y', '글.md', '[x]'])
  put(`${cwd}/${name}`, '');
await startTreeSitter();

/** macOS ships bash 3.2, which lacks most of these operators. */
const modernBash =
  spawnSync('bash', ['-c', '((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502))']).status === 0;
const SETUP = `unset u; e=; s='one two'; p='/a/b.c/d.tar.gz'; g='*.js'; w=' x  y '; c='a,b,,c,'; k='a\\b'; r=s; n=3; h=글자; a=(x 'y z' '' '*'); z=(); set -- 1 '2 3' ''`;

const pick = fc.constantFrom;
const name = pick('s', 'p', 'g', 'w', 'c', 'e', 'u', 'h', 'k', '2', 'a[1]', 'a[n-2]', 'a[-1]');
const operator = pick(
  '',
  ':-d',
  '-d',
  ':+y',
  '+"$s"',
  ':-$w',
  ':-"a b"',
  '#*/',
  '##*.',
  '%.*',
  '%%[.]*',
  '#?',
  '%"$e"',
  '/o/0',
  '//[ab]/<&>',
  '/#?/_',
  '/%z',
  '// /',
  '//+(o|t)/-',
  ':1',
  ':1:2',
  ': -2',
  '^',
  '^^',
  ',,',
  '@Q',
);
const expansion = fc.oneof(
  fc.tuple(name, operator).map(([variable, change]) => `\${${variable}${change}}`),
  pick(
    '${s}',
    '$w""',
    '${g}',
    '${c}',
    '${e}',
    '$@',
    '$*',
    '$#',
    '${a[@]}',
    '${a[*]}',
    '${z[@]}',
    '${#a[@]}',
    '${#h}',
    '${!r}',
    '${!a[@]}',
    '${@:2}',
    '${a[@]:1:2}',
    '${a[@]/x/q}',
  ),
  pick(
    '$((n * 2 + 1))',
    '$((n > 2 ? 0x10 : 010))',
    '$((-7 / 2 ** 1))',
    '$(echo "$w")',
    '`echo a  b`',
    "$(printf '%s\\n\\n' x)",
    '$(basename $p .gz)',
  ),
);
const piece = fc.oneof(
  expansion,
  fc
    .array(fc.oneof(expansion, pick('a', ' ', '*', '\\$', '\\a')), { maxLength: 2 })
    .map((inner) => `"${inner.join('')}"`),
  pick(
    'a',
    '.js',
    '/',
    '*',
    '?',
    '[ab]',
    '[!a]*',
    '[[:upper:]]',
    'dir/',
    '.h*',
    '@(a|b)',
    '!(a*)',
    '\\*',
    '\\ ',
    "''",
    "'a b'",
    "$'\\x41\\n\\u00e9'",
    '{a,b}',
    '{,x}',
    '{1..3}',
    '{a,{b,c}d}',
    '{08..10}',
    '{x}',
    '~/',
    '=',
    ',',
  ),
);
// A word must not reach outside the folder, whose contents could change.
const word = fc
  .array(piece, { minLength: 1, maxLength: 3 })
  .map((pieces) => pieces.join(''))
  .filter((text) => !/[*?[(]/.test(text) || !/^["']*[/~]|\$\{?[pg]|^["']*[$`{].*\//.test(text));

test.runIf(modernBash)('word expansion gives the same fields as bash', () => {
  const cases = fc.sample(
    fc.tuple(pick('', '', '', 'IFS=,', "IFS=', '", 'shopt -s nullglob', 'set -f'), word),
    { seed: Number(process.env.SEED ?? 1), numRuns: 1500 },
  );
  const commands = cases.map(
    ([setting, text]) => `${SETUP}; ${setting}\nprintf '%s\\0' start ${text}`,
  );
  const script = commands.map((command) => `(${command}\n); printf '\\1'`).join('\n');
  const real = spawnSync('bash', ['-O', 'extglob'], {
    cwd,
    env,
    input: script,
    encoding: 'utf8',
  }).stdout.split('\x01');
  const differences = commands.flatMap((command, at) => {
    const ours = inspect({ command, cwd }, { env }).invocations().at(-1).argv.slice(2);
    const theirs = real[at].split('\0').slice(0, -1);
    return JSON.stringify(ours) === JSON.stringify(theirs)
      ? []
      : [JSON.stringify({ case: cases[at], ours, theirs })];
  });
  expect(differences).toEqual([]);
});
