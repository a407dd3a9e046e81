import type { Environment, Folders } from '../folders.ts';
import { isRecord, valueAt } from '../jsonc.ts';
import type { Request } from '../request.ts';
import { quote } from '../syntax/escapes.ts';
import { parentOf } from '../world/paths.ts';
import { claude } from './claude.ts';
import { codexHome } from './codex.ts';
import { firstText } from './host.ts';
import { requestsOf } from './tools.ts';

export const transcriptFolders = (folders: Folders, env: Environment): string[] => [
  `${parentOf(claude.userFile(folders, env))}/projects`,
  `${codexHome(folders, env)}/sessions`,
  `${codexHome(folders, env)}/archived_sessions`,
];

/**
 * Reads one Claude Code or Codex transcript, a record at a time. It throws on a call that it cannot
 * read.
 */
export class TranscriptReader {
  private cwd?: string;
  private startedIn?: string;

  /** The tool calls in a record, each as the requests that the hook would have made of it. */
  callsIn(record: unknown): Request[][] {
    if (!isRecord(record)) throw new Error('not a record');
    const isContext = record.type === 'session_meta' || record.type === 'turn_context';
    this.cwd = firstText(isContext ? valueAt(record, ['payload', 'cwd']) : record.cwd, this.cwd);
    this.startedIn ??= this.cwd;
    const blocks =
      record.type === 'assistant'
        ? [valueAt(record, ['message', 'content'])].flat().filter(isRecord)
        : [];
    const calls = blocks
      .filter((block) => block.type === 'tool_use')
      .map((block) => this.requests(block.name, block.input));
    if (record.type === 'response_item' && isRecord(record.payload))
      calls.push(this.codexCall(record.payload));
    return calls.filter((requests) => requests.length > 0);
  }

  private requests(tool: unknown, input: unknown, workdir?: unknown): Request[] {
    return requestsOf(
      tool,
      input,
      { cwd: this.cwd, startedIn: this.startedIn },
      firstText(workdir),
    );
  }

  private codexCall(item: Record<string, unknown>): Request[] {
    if (item.type === 'custom_tool_call' && item.name === 'exec')
      throw new Error('a code-mode call');
    if (item.type === 'custom_tool_call') return this.requests(item.name, item.input);
    const isShell =
      item.type === 'local_shell_call' ||
      (item.type === 'function_call' &&
        /^(?:exec_command|shell|shell_command|container\.exec)$/.test(String(item.name)));
    if (!isShell) return [];
    const input = (item.action ?? JSON.parse(String(item.arguments))) as Record<string, unknown>;
    const command = input.cmd ?? input.command;
    return this.requests(
      'Bash',
      { command: Array.isArray(command) ? command.map(String).map(quote).join(' ') : command },
      input.workdir ?? input.working_directory,
    );
  }
}
