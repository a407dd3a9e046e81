import * as fc from 'fast-check';

const pick = fc.constantFrom;
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** A template whose holes are arbitraries. */
export const t = (strings, ...holes) =>
  fc.tuple(...holes).map((values) => strings.reduce((text, piece, at) => text + values[at - 1] + piece));
const singleQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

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
        ['.env', 'data/app.sqlite', 'dist/out.js', 'build/x.o', 'run.log'].map((path) => [path, pick('ignored', 'ignored', 'missing')]),
      ),
    },
    { noNullPrototype: true },
  ),
  links: fc.record(
    { lnk: pick('src', 'notes', 'dist', '~/Documents', 'a.txt', 'nowhere', '/tmp/d'), 'src/up': pick('..', '../docs', '../b.md') },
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
const FOLDERS = [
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
const OUTSIDE = ['../Documents', '../Documents/thesis.md', '/home/dev/other-project', '/home/dev/project/notes'];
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

const spelled = (plain) =>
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
const file = weighted([12, spelled(pick(...FILES))], [2, variable], [1, pick('~/.cache/f', '../Documents/thesis.md', '/tmp/f', '/tmp/g')]);
const folder = weighted([12, spelled(pick(...FOLDERS))], [1, variable]);
const path = weighted([6, file], [6, folder], [3, pick(...GLOBS)], [1, spelled(pick(...OUTSIDE))]);
const destination = weighted([4, file], [4, folder], [1, pick('/tmp')]);
const value = spelled(pick(...FILES.slice(0, 14), ...FOLDERS.slice(0, 10), 'dist build', 'src/*'));
const name = pick("'*.js'", "'*.md'", "'*.txt'", "'*.log'", 'deep', "'[a-m]*'", "'*.o'");

const changeFiles = weighted(
  [5, t`rm ${pick('', '-f', '-r', '-rf', '-fR', '--recursive --force', '-d')} ${path}`],
  [2, t`rm -rf ${path} ${path}`],
  [4, t`mv ${pick('', '', '-f', '-n', '-T', '-b')} ${path} ${destination}`],
  [4, t`cp ${pick('', '-r', '-a', '-rn', '-rT', '-f')} ${path} ${destination}`],
  [3, t`${pick('echo text', 'printf x', 'cat b.md', ':', 'sort a.txt', 'date', 'ls')} ${pick('>', '>', '>>', '>|', '&>', '2>')} ${file}`],
  [1, t`echo text | tee ${pick('', '-a')} ${file} >/dev/null`],
  [1, t`{ cat > ${file} <<${pick('E', "'E'")}\ntext $v\nE\n}`],
  [1, t`ln ${pick('-s', '-sf', '-sfn', '', '-f')} ${path} ${file}`],
  [2, t`mkdir ${pick('', '-p')} ${folder}`],
  [1, t`${pick('touch', 'unlink', 'truncate -s 0', 'sed -i s/#/x/', 'sed -i.bak 1d', 'gzip', 'shred -n1 -u', 'rmdir')} ${file}`],
  [1, t`dd if=b.md of=${file} status=none`],
  [1, t`install ${file} ${file}`],
  [1, t`rsync -a ${pick('', '--delete', '--delete --exclude=*.md')} ${spelled(pick(...FOLDERS))}${pick('', '/')} ${folder}`],
  [
    1,
    t`tar cf /tmp/t.tar ${pick('', '--remove-files')} ${pick('src', 'notes', 'a.txt', 'docs')} ${pick('', '&& tar xf /tmp/t.tar -C dist')}`,
  ],
  [
    3,
    t`find ${fc.oneof(pick('.', '.', '-L lnk'), folder)} ${pick('', '-maxdepth 1', '-mindepth 2', '-type f', '! -type d')} -name ${name} ${pick('-delete', '-exec rm -rf {} +', '-exec rm {} \\;', '-print0 | xargs -0 rm -f', '-prune -exec rm -r {} +', '-exec mv {} /tmp \\;', '-exec sh -c \'rm "$0"\' {} \\;')}`,
  ],
  [
    1,
    t`${fc.oneof(t`echo ${path}`, t`ls ${folder}`, t`printf '%s\\n' ${path} ${path} | ${pick('head -1', 'tail -n 1', 'sort -r', 'grep s', 'cut -d/ -f1')}`)} | xargs ${pick('rm -rf', 'rm -f', '-I{} rm -rf {}', '-n1 rm')}`,
  ],
);

const git = weighted(
  [
    4,
    pick(
      'git reset -q --hard',
      'git reset -q --hard HEAD~1',
      'git reset -q',
      'git reset -q HEAD~1',
      'git reset -q --soft HEAD~1',
      'git checkout -qf main',
      'git checkout -q .',
      'git checkout -q main',
      'git switch -q wip-unmerged',
      'git checkout -qb topic',
    ),
  ],
  [
    3,
    t`git ${pick('checkout -q --', 'checkout -q HEAD --', 'restore', 'restore -SW', 'restore --staged', 'rm -qrf', 'rm -qr', 'rm -q --cached', 'add', 'clean -qfd', 'clean -qfx')} ${pick('src', 'docs', 'notes', 'a.txt', 'b.md', 'src/main.js', "'*.js'", '.')}`,
  ],
  [2, t`git clean -q${pick('f', 'fd', 'fdx', 'fX', 'fdX', 'nd')}`],
  [
    4,
    pick(
      'git stash -q',
      'git stash -qu',
      'git stash pop -q',
      'git stash drop -q',
      'git stash clear',
      'git stash apply -q',
      'git add -A',
      'git add -A && git commit -qm save',
      'git commit -qam save',
      'git commit -qm save',
    ),
  ],
  [
    1,
    pick(
      'git branch -qD wip-unmerged',
      'git branch -qD old-merged',
      'git branch keep wip-unmerged',
      'git branch -f wip-unmerged main',
      'git update-ref -d refs/heads/wip-unmerged',
    ),
  ],
);

const changeShell = weighted(
  [4, t`${pick('v', 'w', 'export v', 'declare w')}=${value}`],
  [1, t`arr${pick('=', '+=')}(${value} ${value})`],
  [1, t`set -- ${value} ${value}`],
  [1, t`read -r v w <<< ${value}`],
  [3, t`${pick('cd', 'cd', 'cd -P', 'pushd')} ${fc.oneof(folder, pick('..'))} ${pick('', '', '|| exit')}`],
  [
    2,
    pick(
      'shift',
      'popd',
      'cd -',
      'set -e',
      'set -f',
      'shopt -s dotglob',
      'shopt -s nullglob',
      'IFS=/',
      'i=$((1 - i))',
      'v=$w',
      'ref=w',
      'true',
      'false',
      'exit',
      'v+=/deep',
    ),
  ],
);

/** The guard cannot tell what `cmp` and `id` will answer, so both sides of those count. */
const condition = weighted(
  [6, t`[ ${pick('-f', '-d', '-e', '-L', '! -e')} ${fc.oneof(file, folder)} ]`],
  [3, t`[[ $v ${pick('==', '!=')} ${pick('src*', '*.md', 'dist')} ]]`],
  [2, pick('true', 'false', '(( i ))', '! true', 'test -n "$w"')],
  [1, pick('id >/dev/null', 'cmp -s a.txt a.txt')],
);

const simple = weighted([10, changeFiles], [4, git], [5, changeShell]);
const external = changeFiles.filter((text) => !/^[{:]|[|>&]/.test(text));

function statement(depth) {
  if (depth === 0) return simple;
  const inner = statement(depth - 1);
  const list = fc.array(inner, { minLength: 1, maxLength: 2 }).map((items) => items.join('\n'));
  return weighted(
    [14, simple],
    [3, t`${fc.oneof(condition, condition, inner)} ${pick('&&', '&&', '&&', '||')} ${inner}`],
    [2, t`if ${condition}; then ${list}\nelse ${list}\nfi`],
    [2, t`for v in ${path} ${value}; do ${list}\ndone`],
    [
      1,
      t`for ((n${pick(depth)} = 0; n${pick(depth)} < 2; n${pick(depth)}++)); do i=$n${pick(depth)}; ${list}\n${pick('', 'break', 'continue')}\ndone`,
    ],
    [1, t`printf '%s\\n' ${value} ${value} | while read -r w; do ${list}\ndone`],
    [1, t`case $v in ${pick('src*', '*.*', 'd*')}) ${list}\n${pick(';;', ';&')} *) ${list}\n;; esac`],
    [3, fc.oneof(t`( ${list}\n)`, t`{ ${list}\n}`, t`: "$( ${list}\n)"`, t`true | { ${list}\n}`)],
    [2, t`{ f${pick(depth)}() { ${pick('', 'local v=dist;')} ${list}\n}; f${pick(depth)} ${value}; }`],
    [
      3,
      fc
        .tuple(
          pick(
            (text) => `eval ${text}`,
            (text) => `bash -O extglob -c ${text} _ dist`,
            (text) => `echo ${text} | bash -O extglob`,
            (text) => `trap ${text} EXIT`,
            (text) => `{ echo ${text} > /tmp/s${depth}.sh; . /tmp/s${depth}.sh; }`,
          ),
          list,
        )
        .map(([wrap, text]) => wrap(singleQuoted(text))),
    ],
    [2, t`${pick('env', 'command', 'timeout 5', 'nice -n 1', 'env -C src', 'time', 'X=1', '!')} ${external}`],
  );
}

const PRELUDE = 'export v=dist w=build i=0 ref=v; arr=(dist /tmp/f); set -- build';

export const program = fc.array(statement(2), { minLength: 1, maxLength: 3 }).map((statements) => [PRELUDE, ...statements].join('\n'));
