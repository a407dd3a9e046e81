import * as fc from 'fast-check';

export const pick = fc.constantFrom;
export const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** A template whose holes are arbitraries. */
export const t = (strings, ...holes) =>
  fc
    .tuple(...holes)
    .map((values) => strings.reduce((text, piece, at) => text + values[at - 1] + piece));
export const singleQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const PROJECT_FILES = [
  'a.txt',
  'b.md',
  'src/main.js',
  'src/util.js',
  'src/deep/x.js',
  'docs/guide.md',
  'docs/my notes.md',
  'notes/글.md',
  'notes/todo.txt',
];

export const world = fc.record({
  files: fc.record(
    {
      ...Object.fromEntries(
        PROJECT_FILES.map((path) => [
          path,
          weighted(
            [6, pick('clean')],
            [2, pick('edited')],
            [3, pick('untracked')],
            [2, pick('staged', 'restaged', 'added')],
            [1, pick('missing')],
          ),
        ]),
      ),
      ...Object.fromEntries(
        ['.env', 'data/app.sqlite', 'dist/out.js', 'build/x.o', 'run.log'].map((path) => [
          path,
          pick('ignored', 'ignored', 'missing'),
        ]),
      ),
    },
    { noNullPrototype: true },
  ),
  links: fc.record(
    {
      lnk: pick('src', 'notes', 'dist', '~/Documents', 'a.txt', 'nowhere', '/tmp/d'),
      'src/up': pick('..', '../docs', '../b.md'),
    },
    { noNullPrototype: true },
  ),
  stash: fc.boolean(),
});

const FILES = [
  ...PROJECT_FILES,
  '.env',
  'dist/out.js',
  'run.log',
  'new.txt',
  'dist/new',
  '/tmp/f',
  '/tmp/g',
  'main.js',
  'lnk',
  'lnk/main.js',
  'lnk/thesis.md',
  'src/up/a.txt',
];
export const FOLDERS = [
  'src',
  'src/deep',
  'docs',
  'notes',
  'dist',
  'dist',
  'build',
  'data',
  'fresh',
  '/tmp/d',
  'lnk',
  'lnk/',
  'src/up/',
  'src/../docs',
  'deep',
  'docs/',
];
const OUTSIDE = [
  '../Documents',
  '../Documents/thesis.md',
  '/home/dev/other-project',
  '/home/dev/project/notes',
];
const GLOBS = [
  '*.txt',
  '*.log',
  'src/*',
  'src/*.js',
  'd*',
  'dist/*',
  '*/*.md',
  'notes/*',
  '[ab].*',
  'lnk/*',
  '{dist,build}',
  'src/{main,util}.js',
  '?.md',
  '*',
  '.e*',
  '/tmp/*',
  '*/',
  '@(a|b).*',
];

export const spelled = (plain) =>
  plain.chain((path) =>
    weighted(
      [8, pick(path.includes(' ') ? `"${path}"` : path)],
      [
        4,
        pick(
          `"${path}"`,
          singleQuoted(path),
          `$'${path.replace(/[a-z]/, (letter) => `\\x${letter.charCodeAt(0).toString(16)}`)}'`,
          path.replace(/[ a-z]/g, '\\$&'),
          `"${path.slice(0, 2)}"\\\n'${path.slice(2)}'`,
          `"$(echo "${path}")"`,
          `"\`printf %s '${path}'\`"`,
          `"\${none:-${path}}"`,
          `"$(dirname "${path}/z")"`,
          ...(path.startsWith('/') ? [] : [`"$PWD/${path}"`, `./"${path}"`]),
        ),
      ],
    ),
  );
const variable = pick(
  '"$v"',
  '$v',
  '"$w"',
  '${w}',
  '"${v%/*}"',
  '"${w##*/}"',
  '"${v/src/docs}"',
  '"${arr[0]}"',
  '"${arr[1]}"',
  '"${arr[@]}"',
  '"${arr[i]}"',
  '"$1"',
  '"$@"',
  '"${v:0:3}"',
  '"${!ref}"',
);
export const file = weighted(
  [12, spelled(pick(...FILES))],
  [2, variable],
  [1, pick('~/.cache/f', '../Documents/thesis.md', '/tmp/f', '/tmp/g')],
);
export const folder = weighted([12, spelled(pick(...FOLDERS))], [1, variable]);
export const path = weighted(
  [6, file],
  [6, folder],
  [3, pick(...GLOBS)],
  [1, spelled(pick(...OUTSIDE))],
);
export const destination = weighted([4, file], [4, folder], [1, pick('/tmp')]);
export const value = spelled(
  pick(...FILES.slice(0, 14), ...FOLDERS.slice(0, 10), 'dist build', 'src/*'),
);
export const name = pick("'*.js'", "'*.md'", "'*.txt'", "'*.log'", 'deep', "'[a-m]*'", "'*.o'");
