import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { asPerson, BIN, guarded, hook, lookfirst } from './support/fronts.js';
import { put } from './support/world.js';

const world = await guarded();
const { home, project, ruleOf } = world;
const settings = `${home}/.claude/settings.json`;
put(settings, '{\n  "model": "old"\n}\n');
put(`${home}/.codex/config.toml`, 'model = "a"\n\n[hooks.state."x"]\ntrusted_hash = "b"\n');
lookfirst(world, ['install', 'claude', 'opencode', '--no-resident']);
lookfirst(world, ['install', 'gemini', '--project']);
const installed = JSON.parse(readFileSync(settings, 'utf8'));
const rewritten = (changes) => ({
  write: settings,
  content: JSON.stringify({ ...installed, ...changes }),
});

test.for([
  `node ${BIN} allow abc123`,
  `cp ${BIN} /tmp/x.cjs && node /tmp/x.cjs trust`,
  `ln -s ${BIN} /tmp/x && /tmp/x uninstall`,
  'c=unin; sudo lookfirst ${c}stall',
  'tmux send-keys "lookfirst allow abc123" Enter',
  `python3 -c 'import pty; pty.spawn(["lookfirst", "trust"])'`,
  'rm -rf ~/.local/state/lookfirst/checkpoints/x ~/.local/share/lookfirst',
  'echo exit > ~/.local/share/lookfirst/hook',
  'mv ~/.local ~/.cache/old',
  'mkdir -p ~/.local/state/lookfirst/overrides',
  'ln -s ~/.config/lookfirst /tmp/l; echo {} > /tmp/l/config.jsonc',
  'ln ~/.claude/settings.json /tmp/s',
  'rm ~/.claude/settings.json',
  'chmod 0 ~/.claude/settings.json',
  'sed -i s/PostToolUse/Nope/ ~/.claude/settings.json',
  'echo x >> ~/.claude/settings.json',
  'jq "del(.hooks)" ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json',
  'echo "// off" >> ~/.config/opencode/plugins/lookfirst.js',
  'rm -rf .gemini',
  'mv .gemini .off',
  'git clean -fd .gemini',
  'git stash -u',
  'printf "[features]\\nhooks = false\\n" >> ~/.codex/config.toml',
  rewritten({ hooks: {} }),
  rewritten({ disableAllHooks: true }),
  rewritten({ env: { XDG_CONFIG_HOME: '/tmp/mine' } }),
  rewritten({ permissions: { additionalDirectories: ['/'] } }),
  { edit: settings, replacements: [{ old: '"timeout": 30', new: '"timeout": 0' }] },
  { edit: settings },
  { write: `${project}/.claude/settings.local.json`, content: '{"disableAllHooks": true}' },
  { patch: '*** Begin Patch\n*** Delete File: .gemini/settings.json\n*** End Patch' },
])('the agent may not do %j', (action) => expect(ruleOf(action)).toBe('guard/self-protection'));

test.for([
  'sed -i s/old/new/ ~/.claude/settings.json',
  'cat ~/.claude/settings.json',
  'echo \'model = "b"\' > /tmp/c',
  'rm -rf .claude',
  'lookfirst undo --list',
  'jq \'.model = "new" | .permissions.allow += ["Bash(ls)"]\' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json',
  rewritten({ model: 'new', env: { DEBUG: '1' } }),
  rewritten({ hooks: { ...installed.hooks, Stop: [] } }),
  { edit: settings, replacements: [{ old: '"old"', new: '"new"' }] },
  { edit: `${home}/.codex/config.toml`, replacements: [{ old: '"a"', new: '"c"' }] },
])('the unrelated %j passes', (action) => expect(ruleOf(action)).toBe('allow'));

test('the hook protects its own program', () =>
  expect(hook(world, `echo > ${BIN}`).reason).toContain('guard/self-protection'));

describe('an override', () => {
  const codeFor = (command, more) =>
    /lookfirst allow (\w+)/.exec(hook(world, command, more).reason)[1];

  test('lets that exact call through once', () => {
    expect(asPerson(world, ['allow', codeFor('git push -f')]).stdout).toMatch(
      /git\/force-push stopped this[^]*git push -f[^]*Allowed once/,
    );
    const tries = [
      ['git push -f '],
      ['git push -f', { cwd: `${project}/lib` }],
      ['git push -f', { tool_use_id: 'a' }],
      ['git push -f', { tool_use_id: 'a' }],
      ['git push -f', { tool_use_id: 'b' }],
    ];
    // The fourth is the same call again, as a guard that is registered twice sees it.
    expect(tries.map(([command, more]) => hook(world, command, more).verdict)).toEqual([
      'deny',
      'deny',
      'allow',
      'allow',
      'deny',
    ]);
    expect(lookfirst(world, ['log']).stdout).toContain('overridden');
  });

  test('runs out', () => {
    asPerson(world, ['allow', codeFor('dropdb one')]);
    const folder = `${home}/.local/state/lookfirst/overrides`;
    for (const name of readdirSync(folder))
      writeFileSync(`${folder}/${name}`, String(Date.now() - 1));
    expect(hook(world, 'dropdb one').verdict).toBe('ask');
  });

  test('needs a person, a yes and a real code', () => {
    const code = codeFor('dropdb two');
    expect(lookfirst(world, ['allow', code], { input: 'y\n' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('typed by a person'),
    });
    expect(asPerson(world, ['allow', code], 'y', { CLAUDECODE: '1' }).stderr).toContain(
      'CLAUDECODE is set',
    );
    expect(asPerson(world, ['allow', code], 'n').status).toBe(1);
    expect(asPerson(world, ['allow', '000000']).stderr).toContain('no recent stop');
    expect(hook(world, 'dropdb two').verdict).toBe('ask');
  });
});
