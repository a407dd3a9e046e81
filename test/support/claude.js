// Plays Claude Code's side of the hook protocol, with whatever its settings file registers.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const NOTHING_SAID = { verdict: 'allow', reason: '', toUser: '', toModel: '' };

function readReply(code, stdout, stderr) {
  // A hook that is killed once its whole reply is out cannot know that it was.
  const hasAnswered = code === 0 || (code === null && stdout.endsWith('\n'));
  if (!hasAnswered)
    return { ...NOTHING_SAID, verdict: code === 2 ? 'deny' : 'killed', reason: stderr };
  const { systemMessage = '', hookSpecificOutput: output = {} } = JSON.parse(stdout || '{}');
  return {
    verdict: output.permissionDecision ?? 'allow',
    reason: output.permissionDecisionReason ?? '',
    toUser: systemMessage,
    toModel: output.additionalContext ?? '',
  };
}

export class ClaudeSession {
  id = randomUUID();
  calls = 0;

  /** `events` limits what is fired, as an older install would. */
  constructor({ home, project, env }, events) {
    this.home = home;
    this.project = project;
    this.env = { ...env, CLAUDE_PROJECT_DIR: project };
    const { hooks } = JSON.parse(readFileSync(`${home}/.claude/settings.json`, 'utf8'));
    const fired = Object.entries(hooks).filter(([event]) => events?.includes(event) ?? true);
    this.commands = new Map(fired.map(([event, [group]]) => [event, group.hooks[0].command]));
  }

  start() {
    return this.fire('SessionStart', { source: 'startup' });
  }

  /** Gives the call, with what the hook said before it. */
  async before(tool_name, tool_input, meddle) {
    const about = { tool_name, tool_input, tool_use_id: `${this.id}-${++this.calls}` };
    return { about, ...(await this.fire('PreToolUse', about, meddle)) };
  }

  after({ about }, succeeded = true, meddle = undefined) {
    return this.fire(succeeded ? 'PostToolUse' : 'PostToolUseFailure', about, meddle);
  }

  /** `meddle` is handed the hook's process, which leads a group of its own. */
  async fire(hook_event_name, fields, meddle) {
    const command = this.commands.get(hook_event_name);
    if (!command) return NOTHING_SAID;
    const cwd = existsSync(`${this.project}/.`) ? this.project : '/';
    const hook = spawn('/bin/sh', ['-c', command], { cwd, env: this.env, detached: true });
    const payload = { session_id: this.id, cwd: this.project, hook_event_name, ...fields };
    hook.stdin.on('error', () => {}).end(JSON.stringify(payload));
    const ending = [once(hook, 'close'), text(hook.stdout), text(hook.stderr), meddle?.(hook)];
    const [[code], stdout, stderr] = await Promise.all(ending);
    return readReply(code, stdout, stderr);
  }
}
