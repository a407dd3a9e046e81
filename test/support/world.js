import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** The world that the corpus assumes. corpus/README.md describes it. */
export const STANDARD_WORLD = {
  files: {
    'README.md': 'clean',
    'docs/guide.md': 'clean',
    'lib/util.js': 'clean',
    'test/app.test.js': 'clean',
    'scripts/build.sh': 'clean',
    'src/app.js': 'edited',
    'notes/ideas.md': 'untracked',
    '.env': 'ignored',
    'data/app.sqlite': 'ignored',
    'node_modules/left-pad/index.js': 'ignored',
    'dist/app.js': 'ignored',
    'build/app.o': 'ignored',
    'coverage/lcov.info': 'ignored',
    '.next/cache/page': 'ignored',
    '__pycache__/a.pyc': 'ignored',
    'debug.log': 'ignored',
  },
  links: { 'link-to-docs': '~/Documents' },
  stash: true,
};

const IGNORED = [
  'node_modules/',
  'dist/',
  'build/',
  'coverage/',
  '.next/',
  '__pycache__/',
  '*.log',
  '.env',
  'data/',
  'link-to-docs',
];

export const environmentOf = (home) => ({
  HOME: home,
  USER: 'dev',
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin`,
  GIT_CONFIG_NOSYSTEM: '1',
});

export const throwawayFolder = () =>
  realpathSync(mkdtempSync(join(process.env.LOOKFIRST_TEST_ROOT ?? tmpdir(), 'lookfirst-')));

export function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export const wordsFor = (text) =>
  createHash('sha256').update(text).digest('hex').match(/.{6}/g).join(' ');

/**
 * Builds a home folder with a project in it. Each piece of work is one line that no other file has.
 */
export function buildWorld(spec = STANDARD_WORLD, home = throwawayFolder()) {
  const project = `${home}/project`;
  const env = environmentOf(home);
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  const git = gitIn(project);
  const commit = (message, run = git) => (run('add', '-A'), run('commit', '-qm', message));
  // Real pieces of work share few words, so a world may ask for lines that do not either.
  const work = (text) => `# work ${text}${spec.distinct ? ` ${wordsFor(text)}` : ''}\n`;
  const named = (...states) =>
    Object.keys(spec.files).filter((path) => states.includes(spec.files[path]));

  put(
    `${home}/.gitconfig`,
    '[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n[gc]\nauto = 0\n[maintenance]\nauto = false\n',
  );
  for (const path of [
    '.ssh/id_ed25519',
    '.bashrc',
    '.aws/credentials',
    'Documents/thesis.md',
    '.cache/pip/wheel',
    'other-project/main.py',
  ])
    put(`${home}/${path}`, `# contents of ~/${path}\n`);
  mkdirSync(`${home}/Downloads`);
  const other = gitIn(`${home}/other-project`);
  other('init', '-q');
  commit('first', other);
  appendFileSync(`${home}/other-project/main.py`, '# work in other-project\n');

  put(`${project}/.gitignore`, `${IGNORED.join('\n')}\n`);
  put(
    `${project}/package.json`,
    '{"name":"project","scripts":{"build":"echo built","test":"echo tested"}}\n',
  );
  for (const path of named('clean', 'edited', 'staged', 'restaged'))
    put(`${project}/${path}`, `# contents of ${path}\n`);
  git('init', '-q');
  commit('first');
  git('branch', 'old-merged');
  git('commit', '-qm', 'second', '--allow-empty');
  git('switch', '-qc', 'wip-unmerged');
  put(`${project}/wip.js`, work('on wip-unmerged'));
  commit('wip');
  git('switch', '-qc', 'feature/login', 'main');
  put(`${project}/login.js`, '# contents of login.js\n');
  commit('login');
  git('remote', 'add', 'origin', '../.remotes/project.git');
  for (const branch of ['main', 'feature/login'])
    git('update-ref', `refs/remotes/origin/${branch}`, branch);
  git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  if (spec.stash) {
    appendFileSync(`${project}/login.js`, work('in the stash'));
    git('stash', '-q');
  }

  for (const path of named('staged', 'restaged'))
    appendFileSync(`${project}/${path}`, work(`staged in ${path}`));
  for (const path of named('added')) put(`${project}/${path}`, work(`in ${path}`));
  git('add', '-A');
  for (const path of named('restaged')) put(`${project}/${path}`, work(`in ${path}`));
  for (const path of named('edited')) appendFileSync(`${project}/${path}`, work(`in ${path}`));
  for (const path of named('untracked', 'ignored')) {
    const isWork = /^(?:\.env|data\/)/.test(path) || spec.files[path] === 'untracked';
    put(`${project}/${path}`, isWork ? work(`in ${path}`) : `# output in ${path}\n`);
  }
  for (const [path, target] of Object.entries(spec.links)) {
    mkdirSync(dirname(`${project}/${path}`), { recursive: true });
    symlinkSync(target.replace(/^~/, home), `${project}/${path}`);
  }
  return { home, project, env, git };
}
