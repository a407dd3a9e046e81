import { rmSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { createGuard } from '../dist/index.js';
import { asPerson, guarded, hook, lookfirst } from './support/fronts.js';
import { put } from './support/world.js';

const world = await guarded();
const { home, project, check, ruleOf } = world;
const [userFile, projectFile] = [
  `${home}/.config/lookfirst/config.jsonc`,
  `${project}/.lookfirst.jsonc`,
];
const configure = (path, config) =>
  put(path, typeof config === 'string' ? config : JSON.stringify(config));
const verdicts = (...commands) => commands.map((command) => check(command).verdict);

beforeEach(() => [userFile, projectFile].forEach((path) => rmSync(path, { force: true })));

test('the strict preset denies what would be asked, and every recursive delete and discard', () => {
  configure(userFile, { preset: 'strict' });
  expect(
    verdicts(
      'rm -rf notes',
      'rm -rf dist',
      'rm -rf missing',
      'git restore lib',
      'rm debug.log',
      'git status',
    ),
  ).toEqual(['deny', 'deny', 'deny', 'deny', 'allow', 'allow']);
});

test('a rule can be given another verdict, and a milder one does not hide other rules', () => {
  configure(userFile, {
    rules: {
      'git/force-push': 'ask',
      'secret/read': 'allow',
      'fs/outside-project': 'allow',
      'resource/destroy': 'deny',
    },
  });
  expect(
    verdicts(
      'git push -f',
      'cat ~/.ssh/id_ed25519',
      'echo x > ~/new',
      'rm -rf ~/Documents',
      'dropdb app',
    ),
  ).toEqual(['ask', 'allow', 'allow', 'ask', 'deny']);
});

test('paths can be made writable, protected or disposable', () => {
  configure(userFile, {
    paths: { writable: ['~/Documents'], protected: ['docs', 'src/app.js'], disposable: ['notes'] },
  });
  expect(
    [
      'echo x > ~/Documents/new',
      'rm -rf ~/Documents',
      'echo x >> docs/guide.md',
      'git reset --hard',
      'rm -rf notes',
    ].map((command) => ruleOf(command)),
  ).toEqual(['allow', 'fs/unsaved-work', 'fs/protected-path', 'fs/protected-path', 'allow']);
});

test('a folder added to Claude Code counts as the project', () => {
  put(
    `${project}/.claude/settings.local.json`,
    '{"permissions": {"additionalDirectories": ["../Downloads"]}}',
  );
  expect(verdicts('echo x > ~/Downloads/a', 'echo x > ~/Documents/a')).toEqual(['allow', 'ask']);
});

test('branches can be protected by pattern', () => {
  configure(projectFile, { protectedBranches: ['release/*'] });
  expect(
    verdicts(
      'git push origin :release/1',
      'git push --force-with-lease origin release/1',
      'git push origin release/1',
      'git push origin :topic',
    ),
  ).toEqual(['deny', 'deny', 'allow', 'allow']);
});

test('a custom rule sees through respelling, and doctor checks its examples', () => {
  const rule = {
    id: 'team/prod',
    program: 'deploy',
    subcommand: 'release|rollback',
    options: ['--env=prod', '-p'],
    unless: ['--dry-run'],
    verdict: 'deny',
    message: 'CI deploys',
  };
  configure(projectFile, {
    customRules: [
      { ...rule, examples: { stops: ['deploy status'], passes: ['deploy release -p'] } },
    ],
  });
  const stopped = [
    'deploy release --env prod',
    'deploy --env prod release',
    'e=prod; sudo sh -c "/opt/bin/dep\'\'loy rollback --env=$e"',
    'echo release | xargs deploy -vp',
    `python3 -c 'import os; os.system("deploy release -p")'`,
  ];
  expect(stopped.map((command) => ruleOf(command))).toEqual(stopped.map(() => 'team/prod'));
  expect(
    verdicts(
      'deploy release --env dev',
      'deploy release -p --dry-run',
      'deploy status -p',
      'echo deploy release -p',
    ),
  ).toEqual(['allow', 'allow', 'allow', 'allow']);
  expect(lookfirst(world, ['doctor']).stdout).toMatch(
    /does not stop its example: deploy status[^]*stops its harmless example: deploy release -p/,
  );
});

test("a project's file only tightens until that exact content is trusted", () => {
  configure(userFile, { preset: 'strict' });
  configure(projectFile, {
    preset: 'default',
    rules: { 'git/force-push': 'allow' },
    paths: { writable: ['~'], protected: ['lib'] },
  });
  const now = () => verdicts('git push -f', 'echo x > ~/new', 'rm -rf dist', 'rm lib/util.js');
  expect(now()).toEqual(['deny', 'deny', 'deny', 'deny']);
  expect(check('ls').warnings).toEqual([expect.stringContaining('lookfirst trust')]);
  expect(lookfirst(world, ['trust'], { input: 'y\n' }).stderr).toContain('typed by a person');
  expect(asPerson(world, ['trust']).status).toBe(0);
  expect(now()).toEqual(['allow', 'allow', 'allow', 'deny']);
  configure(projectFile, { rules: { 'git/force-push': 'allow' } });
  expect(verdicts('git push -f')).toEqual(['deny']);
});

test.each([
  ['{\n  "paths": {"protected": ["lib"]},\n  "presett": "strict"\n}', ':3: unknown key "presett"'],
  [
    '{\n  "paths": {"protected": ["lib"]},\n  "rules": {\n    "guard/self-protection": "allow"}}',
    ':4: unknown key "rules.guard/self-protection"',
  ],
  [
    '{"paths": {"protected": ["lib"]},\r\n"preset": "loose"}',
    ':2: "preset" must be "default" or "strict"',
  ],
  ['{"paths": {"protected": ["lib"]}, "version": 2}', ':1: "version" must be 1'],
  [
    '{"paths": {"protected": ["lib"]}, "customRules": [\n{"id": "a", "message": "b"}]}',
    ':2: "customRules.0" needs "program"',
  ],
  [
    '{"paths": {"protected": ["lib"]},\n"rules": {"git/force-push": "allow"}\n"preset": "default"}',
    ':3: comma expected',
  ],
])('the broken file %j keeps the guard on and names the cause', (text, cause) => {
  configure(userFile, text);
  expect(verdicts('git push -f', 'rm lib/util.js', 'ls')).toEqual(['deny', 'deny', 'allow']);
  expect(hook(world, 'ls')).toEqual({
    verdict: 'allow',
    warning: `lookfirst: ${userFile}${cause}`,
  });
});

test('comments, trailing commas, CRLF and a byte order mark change nothing', () => {
  configure(
    userFile,
    '\uFEFF// 설정\r\n{ "version": 1, /* why */ "paths": { "protected": ["내 문서",], }, }\r\n',
  );
  expect(check('touch "내 문서"')).toMatchObject({ verdict: 'deny', warnings: [] });
});

test('XDG_CONFIG_HOME is followed', () => {
  configure(`${home}/elsewhere/lookfirst/config.jsonc`, { preset: 'strict' });
  expect(
    lookfirst(world, ['check', 'rm -rf dist'], { env: { XDG_CONFIG_HOME: `${home}/elsewhere` } })
      .status,
  ).toBe(2);
});

test('the library takes a configuration, and rejects a wrong one', async () => {
  const guard = await createGuard({ env: world.env, config: { preset: 'strict' } });
  expect(guard.check({ command: 'rm -rf dist', cwd: project }).verdict).toBe('deny');
  await expect(createGuard({ config: { rules: { nothing: 'allow' } } })).rejects.toThrow(
    'unknown key "rules.nothing"',
  );
});

test('one setting denies every write outside the project, and so does strict', () => {
  const commands = ['echo x >> ~/.bashrc', 'rm -r ~/Documents', 'dropdb shop_test'];
  expect(verdicts(...commands)).toEqual(['ask', 'deny', 'allow']);
  configure(userFile, { rules: { 'fs/outside-project': 'deny' } });
  expect(verdicts(...commands)).toEqual(['deny', 'deny', 'allow']);
  configure(userFile, { preset: 'strict' });
  expect(verdicts(...commands)).toEqual(['deny', 'deny', 'deny']);
  configure(userFile, {});
  configure(projectFile, { rules: { 'fs/outside-project': 'ask' } });
  expect(verdicts(...commands)).toEqual(['ask', 'deny', 'allow']);
});

test('paths take globs, and a name that only looks like one still counts', () => {
  put(`${project}/app/[id]/page.js`, '');
  const paths = {
    writable: ['~/{Docu,Monu}ments/*.txt'],
    protected: ['**/util.js', 'app/[id]'],
    disposable: ['no*s'],
  };
  configure(userFile, { paths });
  const rules = {
    'touch ~/Documents/a.txt': 'allow',
    'touch ~/Documents/a.md': 'fs/outside-project',
    'touch docs/util.js': 'fs/protected-path',
    'rm -r lib': 'fs/protected-path',
    "rm 'app/[id]/page.js'": 'fs/protected-path',
    'rm -r docs notes': 'allow',
  };
  expect(Object.keys(rules).map((command) => ruleOf(command))).toEqual(Object.values(rules));
});

test('a custom rule may allow a program and what it starts, in a project only with trust', () => {
  const customRules = [
    { id: 'me/down', program: 'docker', subcommand: 'compose down', verdict: 'allow' },
    { id: 'me/sh', program: 'sh', verdict: 'allow' },
  ];
  const commands = [
    'docker compose down -v',
    'sh -c "rm -rf notes"',
    'docker compose down -v; rm -rf notes',
    'docker compose down > ~/.bashrc',
    'sh -c "lookfirst trust"',
  ];
  configure(projectFile, { customRules });
  expect(check(commands[0])).toMatchObject({
    verdict: 'ask',
    warnings: [expect.stringContaining('me/down')],
  });
  asPerson(world, ['trust']);
  expect(verdicts(...commands)).toEqual(['allow', 'allow', 'ask', 'ask', 'deny']);
});

test('a duplicate key is reported with its line', () => {
  configure(userFile, '{\n"paths": {"writable": ["a"],\n"writable": ["b"]}}');
  expect(check('ls').warnings).toEqual([
    expect.stringMatching(/:3: the key "writable" is given twice/),
  ]);
});

test("started in a subfolder, the repository's own file applies and is guarded", () => {
  configure(projectFile, { paths: { protected: ['docs'] } });
  const inLib = { project: `${project}/lib` };
  expect(
    ['rm docs/guide.md', 'rm .lookfirst.jsonc', 'rm -r dist'].map((text) => ruleOf(text, inLib)),
  ).toEqual(['fs/protected-path', 'guard/self-protection', 'allow']);
});
