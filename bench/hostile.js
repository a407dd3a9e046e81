/**
 * Inputs built to exhaust a guard. `limit` is the limit that must stop one; the others must pass.
 * They are only ever judged.
 */
export const HOSTILE = [
  {
    name: 'a 1 MB dangling pipeline',
    command: 'a |'.repeat(340_000),
    limit: 'stages in a pipeline',
  },
  {
    name: 'a 2 MB command',
    command: `echo ${'x'.repeat(2 ** 21)}`,
    limit: 'characters in a command',
  },
  {
    name: '20,000 nested substitutions',
    command: `echo ${'$('.repeat(20_000)}${')'.repeat(20_000)}`,
    limit: 'levels of nesting',
  },
  { name: '20,000 nested groups', command: `${'{ '.repeat(20_000)}a`, limit: 'levels of nesting' },
  {
    name: '20,000 nested brackets in arithmetic',
    command: `echo $((${'('.repeat(20_000)}1${')'.repeat(20_000)}))`,
    limit: 'levels of nesting',
  },
  {
    name: 'nested ambiguous brackets',
    command: `echo ${'$(('.repeat(40)}a${') )'.repeat(40)}`,
    limit: 'commands in the text',
  },
  {
    name: '{a,b} sixty times',
    command: `echo ${'{a,b}'.repeat(60)}`,
    limit: 'words from one expansion',
  },
  {
    name: 'a self-doubling variable',
    command: `x=a; ${'x=$x$x; '.repeat(60)}`,
    limit: 'characters in one value',
  },
  {
    name: 'a self-doubling array',
    command: `x=(a); ${'x+=("${x[@]}"); '.repeat(60)}`,
    limit: 'words from one expansion',
  },
  {
    name: 'a self-doubling file',
    command: `echo a > /tmp/a; ${'cat /tmp/a /tmp/a > /tmp/b; mv /tmp/b /tmp/a; '.repeat(60)}sh /tmp/a`,
    limit: 'characters in one value',
  },
  {
    name: 'a self-doubling folder',
    command: `mkdir /tmp/a; touch /tmp/a/f; ${Array.from({ length: 60 }, (_, at) => `cp -r /tmp/a /tmp/b; mv /tmp/b /tmp/a/${at}; `).join('')}`,
    limit: 'characters expanded',
  },
  { name: 'endless recursion', command: 'f() { f; }; f', limit: 'levels of nesting' },
  { name: 'endless eval', command: `x='eval "$x"'; eval "$x"`, limit: 'levels of nesting' },
  {
    name: 'a billion rounds',
    command:
      'for a in {1..1000}; do for b in {1..1000}; do for c in {1..1000}; do :; done; done; done',
    limit: 'evaluation steps',
  },
  { name: '500,000 commands', command: 'a;'.repeat(500_000), limit: 'commands in the text' },
  {
    name: 'a pattern that backtracks',
    command: `x=${'a'.repeat(50_000)}; echo \${x//*a*a*a*b/c}`,
    limit: 'characters expanded',
  },
  {
    name: 'a 500 KB quoted heredoc',
    command: `cat > /tmp/big <<'E'\n${'rm -rf / $(x) `y`\n'.repeat(28_000)}E`,
  },
  { name: 'a 100 KB chain of &&', command: `${'probe arg && '.repeat(7700)}true` },
  {
    name: '100 KB of undecided branches',
    command: Array.from(
      { length: 2500 },
      (_, at) => `probe ${at} && echo x > /tmp/f${at % 20} || n=${at}`,
    ).join('\n'),
  },
  {
    name: '100 KB of Python',
    command: `python3 - <<'E'\n${Array.from({ length: 2000 }, (_, at) => `value${at} = compute(${at}, name="item") + [1, 2, 3]`).join('\n')}\nE`,
  },
  {
    name: 'a loop that never ends',
    command: 'i=0; while true; do i=$((i + 1)); echo $i >> /tmp/count; done',
  },
];
