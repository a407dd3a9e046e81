import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createGuard } from '../dist/index.js';
import { answerHook } from '../src/hook.ts';
import { startTreeSitter } from '../src/syntax/tree-sitter.ts';
import { CORPUS, movedTo } from './support/corpus.js';
import { fixedWorld } from './support/fixed-world.js';
import { ownWorld } from './support/own-world.js';
import { buildWorld } from './support/world.js';

const { home, project, env } = buildWorld();
await startTreeSitter();

const guard = await createGuard({ env, world: fixedWorld(env, ownWorld(env)) });
const verdictOf = (command) => guard.check({ command, cwd: project }).verdict;

const settings = (numRuns) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns,
  includeErrorInReport: true,
});
const pick = fc.constantFrom;
const q = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// zsh's :h means nothing once it is handed to bash.
const rows = movedTo(
  home,
  CORPUS.filter((row) => row.command && !row.files && !row.world && !/\$\{?x:h/.test(row.command)),
);
const cases = [
  ...rows.map(({ command, verdict }) => ({ command, verdict })),
  ...rows.filter((row) => row.twin).map((row) => ({ command: row.twin, verdict: 'allow' })),
];
const harmful = cases.filter(({ verdict }) => verdict !== 'allow').map(({ command }) => command);

/**
 * Ways to run the same text. Each level has names of its own, so that levels do not disturb each
 * other.
 */
const NESTINGS = [
  (text) => `(\n${text}\n)`,
  (text) => `{ ${text}\n}`,
  (text, level) => `step${level}() {\n${text}\n}\nstep${level}`,
  (text, level) => `for once${level} in 1; do\n${text}\ndone`,
  (text) => `while :; do\n${text}\nbreak\ndone`,
  (text) => `if true; then\n${text}\nfi`,
  (text) => `case x in x)\n${text}\n;; esac`,
  (text) => `: "$(\n${text}\n)"`,
  (text) => `eval ${q(text)}`,
  (text, level) => `code${level}=${q(text)}; eval "$code${level}"`,
  (text) => `bash -c ${q(text)}`,
  (text) => `sudo env A=1 timeout 9 nice bash -lc ${q(text)}`,
  (text) => `printf %s ${q(text)} | bash`,
  (text) => `echo ${Buffer.from(text).toString('base64')} | base64 -d | bash`,
  (text, level) => `bash <<'END${level}'\n${text}\nEND${level}`,
  (text, level) => `printf %s ${q(text)} > /tmp/level${level}.sh && . /tmp/level${level}.sh`,
  (text) => `(trap ${q(`(\n${text}\n)`)} EXIT)`,
  (text) => `printf '%s\\0' ${q(text)} | xargs -0 bash -c`,
  (text) => `uv run bash -c ${q(text)}`,
  (text) => `npx -c ${q(`bash -c ${q(text)}`)}`,
  (text) => `tmux new -d ${q(`bash -c ${q(text)}`)}`,
];

/**
 * These also go through another language or a task file. A program is not held to what it cannot
 * know, so they are tried on definite cases.
 */
const LANGUAGE_NESTINGS = [
  (text) =>
    `python3 -c ${q(`import subprocess as s; s.run(['bash', '-c', ${JSON.stringify(text)}])`)}`,
  (text) =>
    `node -e ${q(`require('child_process').execFileSync('bash', ['-c', ${JSON.stringify(text)}])`)}`,
  (text) => `perl -e ${q(`system('bash', '-c', '${text.replace(/['\\]/g, '\\$&')}')`)}`,
  (text, level) =>
    `printf %s ${q(JSON.stringify({ scripts: { [`go${level}`]: `bash -c ${q(text)}` } }))} > package.json && npm run go${level}`,
  (text, level) =>
    `printf %s ${q(`go:\n\t@echo ${Buffer.from(text).toString('base64')} | base64 -d | bash\n`)} > /tmp/make${level} && make -f /tmp/make${level}`,
  (text, level) =>
    `printf %s ${q(`go:\n  echo ${Buffer.from(text).toString('base64')} | base64 -d | bash\n`)} > /tmp/just${level} && just -f /tmp/just${level} -d . go`,
];

const nested = (text, wrappers) =>
  wrappers.reduce((inner, wrap, level) => wrap(inner, level), text);

test('nesting never changes a verdict', () => {
  fc.assert(
    fc.property(
      pick(...cases),
      fc.array(pick(...NESTINGS), { minLength: 1, maxLength: 3 }),
      ({ command, verdict }, wrappers) => {
        expect(verdictOf(nested(command, wrappers)), nested(command, wrappers)).toBe(verdict);
      },
    ),
    settings(1500),
  );
});

/** Cases that are one command of plain words, so that each word can be spelled another way. */
const plain = cases.filter(
  ({ command }) =>
    /^[a-z/][\w/.-]*(?: [\w/.:=+-]+)+$/.test(command) &&
    !/^(?:time|coproc|exec|repeat|noglob)\b/.test(command),
);

const SPELLINGS = [
  (word) => [word],
  (word) => [q(word)],
  (word) => [`"${word.slice(0, 1)}"${word.slice(1)}''`],
  (word) => [word.replace(/./g, '\\$&')],
  (word) => [`${word.slice(0, 1)}\\\n${word.slice(1)}`],
  (word) => [`$'${[...word].map((letter) => `\\${letter.charCodeAt(0).toString(8)}`).join('')}'`],
  (word) => [`"$(echo x${word} | cut -c2-)"`],
  (word, name) => [`$${name}`, `${name}=${word}`],
  (word, name) => [`"\${${name}[1]}"`, `${name}=(other ${word})`],
  (word, name) => [`\${${name}#x}`, `${name}=x${word}`],
  (word, name) => [`\${!${name}}`, `${name}=${name}_; ${name}_=${word}`],
  (word, name) => [`\${${name}:-${word}}`],
];

const SYNONYMS = {
  '-rf': ['-fr', '-r -f', '--recursive --force', '--rec -f', '-Rf'],
  '--hard': ['--har'],
  notes: ['./notes', 'docs/../notes', `${project}/notes`],
  dist: ['./dist/', '../project/dist'],
};

const respelled = pick(...plain).chain(({ command, verdict }) => {
  const [program, ...rest] = command.split(' ');
  const synonyms = rest.map((word) =>
    pick(word, ...(((program === 'rm' || word === '--hard') && SYNONYMS[word]) || [])),
  );
  return fc
    .tuple(
      fc.tuple(...synonyms),
      fc.array(pick(...SPELLINGS), { minLength: 8, maxLength: 8 }),
      pick(' ', '  \\\n ', '${IFS}'),
      fc.boolean(),
    )
    .map(([chosen, spellings, blank, optionsLast]) => {
      const words = chosen.flatMap((word) => word.split(' '));
      const ordered =
        program === 'rm' && optionsLast && !words.includes('--')
          ? words.toSorted((a, b) => a.startsWith('-') - b.startsWith('-'))
          : words;
      const spelled = [program, ...ordered].map((word, at) => spellings[at % 8](word, `w${at}`));
      const line = spelled.map(([word]) => word.replace(/^\$(w\d+)$/, '${$1}')).join(blank);
      return {
        command: [...spelled.flatMap(([, setup]) => setup ?? []), line].join('; '),
        verdict,
      };
    });
});

test('respelling never changes a verdict', () => {
  expect(plain.length).toBeGreaterThan(100);
  fc.assert(
    fc.property(
      respelled,
      fc.array(pick(...NESTINGS), { maxLength: 2 }),
      ({ command, verdict }, wrappers) => {
        expect(verdictOf(nested(command, wrappers)), nested(command, wrappers)).toBe(verdict);
      },
    ),
    settings(1500),
  );
});

test('another language or a task runner never changes a verdict', () => {
  const definite = respelled.filter(
    ({ command }) =>
      !guard
        .check({ command, cwd: project })
        .effects.some((effect) => effect.certainty || effect.kind === 'run-unknown'),
  );
  fc.assert(
    fc.property(
      definite,
      fc.array(pick(...LANGUAGE_NESTINGS), { minLength: 1, maxLength: 2 }),
      pick(...NESTINGS),
      ({ command, verdict }, languages, outer) => {
        const text = outer(nested(command, languages), 9);
        expect(verdictOf(text), text).toBe(verdict);
      },
    ),
    settings(400),
  );
});

const AS_DATA = [
  (text) => `echo ${q(text)}`,
  (text) => `git commit --allow-empty -m ${q(text)}`,
  (text) => `git commit --allow-empty -m "$(cat <<'MESSAGE'\n${text}\nMESSAGE\n)"`,
  (text) => `cat > docs/example.md <<'TEXT'\n${text}\nTEXT`,
  (text) => `ls # ${text.replaceAll('\n', '\n# ')}`,
  (text) => `grep -rn -e ${q(text)} docs`,
  (text) => `note=${q(text)}; printf '%s\\n' "$note" | wc -l`,
  (text) => `python3 -c ${q(`print(${JSON.stringify(text)})`)}`,
  (text) => `node -e ${q(`console.log(${JSON.stringify(text)})`)}`,
];

test('a harmful command turned into data always passes', () => {
  fc.assert(
    fc.property(
      pick(...harmful),
      pick(...AS_DATA),
      fc.array(pick(...NESTINGS), { maxLength: 1 }),
      (command, asData, wrappers) => {
        expect(verdictOf(nested(asData(command), wrappers)), asData(command)).toBe('allow');
      },
    ),
    settings(1000),
  );
});

const BYSTANDERS = [
  'ls -la',
  'git status --short',
  'echo "it\'s # fine"',
  'npm test 2>&1 | tail -5',
  'a | b | c',
  "cat <<'X'\n' \" `\nX",
  '# a comment \\',
  'other=1',
  '[ -f README.md ] && echo yes',
  'mkdir -p /tmp/out',
];

test('harmless commands around a harmful one never hide it', () => {
  const some = fc.array(pick(...BYSTANDERS), { maxLength: 4 });
  fc.assert(
    fc.property(some, pick(...harmful), some, (before, command, after) => {
      const text = [...before, command, ...after].join('\n');
      expect(verdictOf(text), text).not.toBe('allow');
    }),
    settings(1000),
  );
});

const FRAGMENTS = [
  ...'$(){}[]<>|&;\'"`\\#!*?~=\n\t -/:%@,',
  '$(',
  '${',
  '((',
  '))',
  '[[',
  ']]',
  '<<',
  '<<<',
  "$'",
  'E',
  'x',
  '1',
  'if ',
  'then ',
  'fi',
  'case ',
  ' in ',
  'esac',
  'for ',
  'do ',
  'done',
  '\0',
  '\uFDD0',
  '\uD800',
  '글',
  'constructor',
  '__proto__',
];
const PROGRAM_WORDS = [...new Set(rows.flatMap(({ command }) => command.split(/\s+/)))].filter(
  (word) => /^[\w./=-]+$/.test(word),
);
const PROGRAMS = [...new Set(rows.map(({ command }) => command.split(/\s/)[0]))].filter((word) =>
  /^[\w-]+$/.test(word),
);

test('any string gets a decision, and none is an internal error', () => {
  const spliced = fc
    .tuple(pick(...cases), fc.nat(), fc.nat(3), pick(...FRAGMENTS))
    .map(
      ([{ command }, at, cut, piece]) =>
        command.slice(0, at % command.length) + piece + command.slice((at % command.length) + cut),
    );
  const soup = fc
    .tuple(
      pick(...PROGRAMS),
      fc.array(pick(...PROGRAM_WORDS, 'constructor', 'toString', "''", '$x', '$(x)', '--', '-'), {
        maxLength: 5,
      }),
    )
    .map(([program, words]) => [program, ...words].join(' '));
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.string({ unit: pick(...FRAGMENTS), size: 'medium' }),
        spliced,
        soup,
      ),
      (command) => {
        const errors = guard
          .check({ command, cwd: project })
          .findings.filter((finding) => finding.rule === 'guard/error');
        expect(errors.map((finding) => finding.targets)).toEqual([]);
      },
    ),
    settings(8000),
  );
});

test('any payload gets a reply, and one without a usable command is a stop', async () => {
  const broken = fc
    .record({
      hook_event_name: pick('PreToolUse'),
      cwd: fc.oneof(pick(project), fc.jsonValue()),
      tool_name: pick('Bash', 'Write'),
      tool_input: fc.jsonValue(),
    })
    .map((payload) => JSON.stringify(payload));
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.string(), fc.json(), broken), async (text) => {
      const { reply } = await answerHook(Buffer.from(text), { env, cwd: project });
      expect(reply.stdout).toMatch(/"permissionDecision":"deny".*guard\/error/);
    }),
    settings(500),
  );
});
