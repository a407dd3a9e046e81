import * as fc from 'fast-check';
import {
  destination,
  file,
  folder,
  FOLDERS,
  name,
  path,
  pick,
  singleQuoted,
  spelled,
  t,
  value,
  weighted,
} from './vocabulary.js';

const changeFiles = weighted(
  [5, t`rm ${pick('', '-f', '-r', '-rf', '-fR', '--recursive --force', '-d')} ${path}`],
  [2, t`rm -rf ${path} ${path}`],
  [4, t`mv ${pick('', '', '-f', '-n', '-T', '-b')} ${path} ${destination}`],
  [4, t`cp ${pick('', '-r', '-a', '-rn', '-rT', '-f')} ${path} ${destination}`],
  [
    3,
    t`${pick('echo text', 'printf x', 'cat b.md', ':', 'sort a.txt', 'date', 'ls')} ${pick('>', '>', '>>', '>|', '&>', '2>')} ${file}`,
  ],
  [1, t`echo text | tee ${pick('', '-a')} ${file} >/dev/null`],
  [1, t`{ cat > ${file} <<${pick('E', "'E'")}\ntext $v\nE\n}`],
  [1, t`ln ${pick('-s', '-sf', '-sfn', '', '-f')} ${path} ${file}`],
  [2, t`mkdir ${pick('', '-p')} ${folder}`],
  [
    1,
    t`${pick('touch', 'unlink', 'truncate -s 0', 'sed -i s/#/x/', 'sed -i.bak 1d', 'gzip', 'shred -n1 -u', 'rmdir')} ${file}`,
  ],
  [
    1,
    t`${pick('mv -u', 'mv -i', 'cp -ru', 'cp -ri', 'cp -al', 'cp -rb', 'cp -r --parents', 'cp -a --remove-destination', 'ln -srf', 'install -D')} ${path} ${destination}`,
  ],
  [
    1,
    t`${pick('mv -t', 'cp -rt', 'rmdir -p', 'rsync -a --remove-source-files', 'rsync -au', 'rsync -a --include=*.js --exclude=*', 'rsync -aR')} ${folder} ${path}`,
  ],
  [
    1,
    t`${pick('sort -o', 'gzip -k', 'gzip -f', 'uniq b.md', 'touch -c', 'tar cf /tmp/t.tar -h', 'tar xf /tmp/t.tar -C')} ${fc.oneof(file, folder)}`,
  ],
  [1, t`dd if=b.md of=${file} status=none`],
  [1, t`install ${file} ${file}`],
  [
    1,
    t`rsync -a ${pick('', '--delete', '--delete --exclude=*.md')} ${spelled(pick(...FOLDERS))}${pick('', '/')} ${folder}`,
  ],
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
    3,
    pick(
      'git mv a.txt docs',
      'git mv -f b.md a.txt',
      'git mv notes moved',
      'git add -u',
      'git add -f .env',
      'git add -N .',
      'git commit -qm save a.txt',
      'git commit -qa --amend -m save',
      'git stash -qk',
      'git stash -qa',
      'git stash push -q -- src notes',
      'git stash pop -q --index',
      'git stash branch topic',
      'git reset -q --keep HEAD~1',
      'git reset -q --merge',
      'git restore -s main .',
      'git checkout -q wip-unmerged -- .',
      'git checkout -qB main',
      'git checkout -q -',
      'git switch -q --detach',
      'git switch -q feature/login',
      'git merge -q --no-edit wip-unmerged',
      'echo notes >> .gitignore',
      'echo dist > .gitignore',
    ),
  ],
  [
    1,
    pick(
      'git branch -qD topic',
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
  [
    3,
    t`${pick('cd', 'cd', 'cd -P', 'pushd')} ${fc.oneof(folder, pick('..'))} ${pick('', '', '|| exit')}`,
  ],
  [
    1,
    t`{ cd ${folder} && ${pick('rm -rf "$PWD"', 'rm -rf ../dist ../lnk', 'mv "$PWD" ../moved', 'mv "$PWD" /tmp', 'ln -sfn dist ../lnk', 'rm -rf .')}; ${pick('cd ..', 'cd ../docs', 'rm -rf ../notes', 'rm -f *', 'cd "$PWD"', ':')}; }`,
  ],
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
    [
      1,
      t`case $v in ${pick('src*', '*.*', 'd*')}) ${list}\n${pick(';;', ';&')} *) ${list}\n;; esac`,
    ],
    [3, fc.oneof(t`( ${list}\n)`, t`{ ${list}\n}`, t`: "$( ${list}\n)"`, t`true | { ${list}\n}`)],
    [
      2,
      t`{ f${pick(depth)}() { ${pick('', 'local v=dist;')} ${list}\n}; f${pick(depth)} ${value}; }`,
    ],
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
    [
      2,
      t`${pick('env', 'command', 'timeout 5', 'nice -n 1', 'env -C src', 'time', 'X=1', '!')} ${external}`,
    ],
  );
}

export const PRELUDE = 'export v=dist w=build i=0 ref=v; arr=(dist /tmp/f); set -- build';

export const program = fc
  .array(statement(2), { minLength: 1, maxLength: 3 })
  .map((statements) => [PRELUDE, ...statements].join('\n'));

/** Statements from which to build one chain. Nothing after an exit would be tested. */
export const links = fc.array(
  weighted([10, changeFiles], [7, git], [2, statement(1)]).filter(
    (text) => !/exit|set -e/.test(text),
  ),
  { minLength: 10, maxLength: 10 },
);

/** A few steps, after which the guard's picture of the disk is put to the test. */
export const steps = fc.array(weighted([8, changeFiles], [3, git], [6, statement(2)]), {
  minLength: 1,
  maxLength: 3,
});
