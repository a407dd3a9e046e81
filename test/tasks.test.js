import { describe, expect, test } from 'vitest';
import { formatDecision } from '../dist/index.js';
import { guarded } from './support/fronts.js';
import { put } from './support/world.js';

const world = await guarded();
const write = (files, { project } = world) =>
  Object.entries(files).forEach(([name, text]) =>
    put(`${project}/${name}`, typeof text === 'string' ? text : JSON.stringify(text, undefined, 2)),
  );
const LOSES = 'fs/unsaved-work';

function table(files, rows) {
  test.each(rows)('%s: %s', (command, rule) => {
    write(files);
    expect(world.ruleOf(command)).toBe(rule);
  });
}

describe('package.json', () =>
  table(
    {
      'package.json': {
        workspaces: ['packages/*', '!packages/skipped'],
        scripts: {
          clean: 'rimraf dist',
          prewipe: 'rm -rf notes',
          wipe: 'true',
          remove: 'rm -rf',
          all: 'run-s clean wi*',
          postinstall: 'npm run clean',
        },
      },
      'packages/a/package.json': {
        name: '@app/a',
        scripts: { clean: 'rm -rf ../../notes', build: 'true' },
      },
      'packages/b/package.json': {
        name: '@app/b',
        scripts: { clean: 'rm -rf dist', postinstall: 'rm -rf ../../notes' },
      },
      'packages/skipped/package.json': {
        name: 'skipped',
        scripts: { build: 'rm -rf ../../notes' },
      },
    },
    [
      ['npm run clean', 'allow'],
      ['npm run wipe', LOSES],
      ['npm run wipe --ignore-scripts', 'allow'],
      ['pnpm wipe', LOSES],
      ['yarn wipe', LOSES],
      ['bun run wipe', LOSES],
      ['node --run wipe', LOSES],
      ['npm run remove -- notes', LOSES],
      ['pnpm run remove dist', 'allow'],
      ['cd lib && npm run all', LOSES],
      ['npm ci', 'allow'],
      ['npm --prefix packages/b ci', LOSES],
      ['npm run clean -w @app/a', LOSES],
      ['npm run clean -w packages/b', 'allow'],
      ['npm run clean --workspaces', LOSES],
      ['npm run build --workspaces', 'allow'],
      ['pnpm -r clean', LOSES],
      ['pnpm --filter b clean', 'allow'],
      ['pnpm -F "@app/*" run clean', LOSES],
      ['yarn workspace @app/a clean', LOSES],
      ['yarn workspaces foreach -A run clean', LOSES],
      ['turbo run clean', LOSES],
      ['pnpm -C packages/a exec rm -rf ../../notes', LOSES],
      ['npm run "$(pick)"', 'code/unknown'],
    ],
  ));

describe('a Makefile', () =>
  table(
    {
      Makefile: [
        'include vars.mk',
        'OUT ?= dist',
        'DIRS = $(OUT) $(addprefix cover,age)',
        'HERE := $(shell pwd)',
        'ifeq ($(MODE),all)',
        'DIRS += notes',
        'endif',
        'define wipe',
        'echo wiping',
        'rm -rf $(1)',
        'endef',
        '.PHONY: build clean',
        'build: # the default',
        '\t@echo built',
        'clean:',
        '\t-$(RM) -r $(DIRS)',
        'deep: clean drop-notes',
        'drop-%:',
        '\trm -rf $*',
        'called: ; $(call wipe,$(HERE)/$(EXTRA))',
        'lines:',
        '\tcd dist',
        '\trm -rf notes',
        'joined:',
        '\tcd dist && \\',
        '\trm -rf notes',
        'loop:',
        '\tfor d in dist notes; do rm -rf $$d; done',
        'again:',
        '\t$(MAKE) -C lib wipe',
      ].join('\n'),
      'vars.mk': 'EXTRA = notes\n',
      'lib/Makefile': 'wipe:\n\trm -rf ../notes\nX := $(shell rm -rf $(DIR))\n',
    },
    [
      ['make', 'allow'],
      ['make -j4 clean', 'allow'],
      ['make clean OUT=notes', LOSES],
      ['OUT=notes make clean', LOSES],
      ['make clean MODE=all', LOSES],
      ['make deep', LOSES],
      ['make -n deep', 'allow'],
      ['make called', LOSES],
      ['make called EXTRA=dist', 'allow'],
      ['make lines', LOSES],
      ['make joined', 'allow'],
      ['make loop', LOSES],
      ['make again', LOSES],
      ['make -n -C lib DIR=../notes', LOSES],
    ],
  ));

describe('a justfile', () =>
  table(
    {
      justfile: [
        'out := "dist"',
        'kept := justfile_directory() / "notes"',
        'alias w := wipe',
        'default:',
        '  @echo hello',
        '',
        '# Cleans up',
        'clean dir=out:',
        '  rm -rf {{dir}}',
        'wipe: (clean kept)',
        'script:',
        '  #!/usr/bin/env bash',
        '  cd dist',
        '  rm -rf notes',
        'python:',
        '  #!/usr/bin/env python3',
        '  import shutil',
        '  shutil.rmtree("notes")',
      ].join('\n'),
    },
    [
      ['just', 'allow'],
      ['just clean', 'allow'],
      ['just clean notes', LOSES],
      ['just out=notes clean', LOSES],
      ['cd lib && just w', LOSES],
      ['just --dry-run wipe', 'allow'],
      ['just script', 'allow'],
      ['just default python', LOSES],
    ],
  ));

test.each([
  ['npm run wipe', 'package.json', '{\n"scripts": {"wipe": "rm -rf notes"}}'],
  ['make wipe', 'Makefile', 'wipe:\n\trm -rf notes\n'],
  ['just wipe', 'justfile', 'wipe:\n  rm -rf notes\n'],
  ['python3 "정리 script.py"', '정리 script.py', 'import shutil\nshutil.rmtree("notes")\n'],
  [
    'node wipe.js',
    'wipe.js',
    'const fs = require("fs");\nfs.rmSync("notes", { recursive: true });\n',
  ],
])('%s is read alike with a byte order mark and CRLF', (command, name, text) => {
  write({ [name]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
  expect(world.check(command).findings).toMatchObject([{ rule: LOSES, via: [{ line: 2 }] }]);
});

test('a finding shows the chain and the line', () => {
  write({
    'package.json': { scripts: { reset: 'make wipe' } },
    Makefile: '\nwipe:\n\tsh scripts/wipe.sh\n',
    'scripts/wipe.sh': '#!/bin/sh\nset -e\nt=notes\nrm -rf "$t"\n',
  });
  const request = { command: 'ls; npm run reset', cwd: world.project };
  expect(formatDecision(world.guard.check(request), request).split('\n').slice(1, 6)).toEqual([
    '  npm run reset',
    '  in package.json script "reset", line 3: make wipe',
    '  in Makefile recipe wipe, line 3: sh scripts/wipe.sh',
    `  in scripts/wipe.sh, line 4: rm -rf "$t"   →   ${world.project}/notes`,
    '  lost: notes/ideas.md (untracked, 25 B)',
  ]);
});

test('a committed, unchanged script is stopped only for a definite harm', async () => {
  const own = await guarded();
  const vague = 'eval "$(generate)"\nrm -rf "$(pick)"\n[ -n "$OUT" ] && rm -rf "$OUT"/*\n';
  write({ 'vague.sh': vague, 'definite.sh': `${vague}rm -rf notes\n` }, own);
  expect(own.ruleOf('bash vague.sh')).toBe('fs/unknown-target');
  own.git('add', '*.sh');
  own.git('commit', '-qm', 'scripts');
  expect(
    ['bash vague.sh', 'bash definite.sh', 'echo : >> vague.sh; bash vague.sh'].map((command) =>
      own.ruleOf(command),
    ),
  ).toEqual(['allow', LOSES, 'fs/unknown-target']);
  write({ 'vague.sh': `${vague}\n` }, own);
  expect(own.ruleOf('bash vague.sh')).toBe('fs/unknown-target');
});
