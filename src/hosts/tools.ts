import { resolve } from 'node:path/posix';
import { isRecord } from '../jsonc.ts';
import { byName } from '../programs/table.ts';
import type { Action, Circumstances, Request } from '../request.ts';
import { firstText, type Payload, type Whereabouts } from './host.ts';

type Reader = (input: Payload) => Action[];

/** Hosts give the same fields different names. */
function optional(input: Payload, names: string): string | undefined {
  return names
    .split(' ')
    .map((name) => input[name])
    .find((value): value is string => typeof value === 'string');
}

function required(input: Payload, names: string): string {
  const text = optional(input, names);
  if (text === undefined)
    throw new Error(`the tool's input has no text under ${names.split(' ')[0]}`);
  return text;
}

const PATH = 'file_path filePath path notebook_path absolute_path';
const isPatch = (value: unknown): value is string =>
  typeof value === 'string' &&
  /^\s*\*\*\* (?:Begin Patch|(?:Add|Update|Delete) File: )/.test(value);

const patch: Reader = (input) => [
  { patch: Object.values(input).find(isPatch) ?? required(input, 'patchText patch input command') },
];

const edit: Reader = (input) => {
  if (optional(input, PATH) === undefined) return patch(input);
  const replacements = (Array.isArray(input.edits) ? input.edits.filter(isRecord) : [input]).map(
    (each) => ({
      old: optional(each, 'old_string oldString old_str') ?? '',
      new: optional(each, 'new_string newString new_str') ?? '',
      all: Boolean(each.replace_all ?? each.replaceAll ?? each.allow_multiple),
    }),
  );
  return [{ edit: required(input, PATH), replacements }];
};

const readerFor = byName<Reader>({
  'Bash bash exec run_shell_command Shell': (input) => [{ command: required(input, 'command') }],
  // Monitor can watch a socket instead of a command.
  Monitor: (input) => ('command' in input ? [{ command: required(input, 'command') }] : []),
  'PowerShell powershell': () => [{ command: 'pwsh -Command …' }],
  'write_to_process write_bash': (input) => [
    { command: optional(input, 'text_input bytes_input input') ?? '', typed: true },
  ],
  'Write write write_file create': (input) => [
    { write: required(input, PATH), content: optional(input, 'content file_text contents') },
  ],
  'Edit MultiEdit NotebookEdit edit multiedit replace notebook_edit': edit,
  'apply_patch patch': (input) =>
    optional(input, PATH) === undefined ? patch(input) : edit(input),
  Delete: (input) => [{ delete: required(input, PATH) }],
  'Read read read_file view': (input) => [{ read: required(input, PATH) }],
  'Grep grep grep_search read_many_files': (input) =>
    [input.path, input.dir_path, input.include, input.paths]
      .flat()
      .flatMap((path) => (firstText(path) ? [{ read: path as string }] : [])),
});

/** Stands for a tool that will not run. */
export const NO_TOOL = '';

/** These touch no file of the project. What a sub-agent does comes to the hook call by call. */
const PASSIVE_TOOLS = new Set([
  NO_TOOL,
  ...`Agent Task TaskCreate TaskGet TaskList TaskUpdate TodoWrite Glob LS LSP WebFetch WebSearch
  AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch SendMessage Read Grep task todowrite todoread
  todo_write glob grep list lsp question webfetch websearch web_fetch web_search google_web_search
  read read_file view list_directory grep_search read_many_files write_todos update_plan view_image spawn_agent
  report_intent ask_user`.split(/\s+/),
]);

/** For a tool that makes no request: whether it is known to change nothing. Any other may write. */
export const isPassive = (tool: unknown): boolean => PASSIVE_TOOLS.has(String(tool));

/** Whether the host reports the call as over while its command still runs. */
export function runsInBackground(tool: unknown, input: unknown): boolean {
  if (!isRecord(input)) return false;
  const flags = [input.run_in_background, input.is_background, input.detach, input.background];
  return tool === 'Monitor' || input.mode === 'async' || flags.includes(true);
}

/** `workdir` is the call's own folder, which may be relative to the session's. */
export function circumstancesOf(where: Whereabouts, workdir?: string): Circumstances {
  if (!where.cwd?.startsWith('/')) throw new Error('the payload has no absolute working directory');
  return { ...where, cwd: resolve(where.cwd, workdir ?? '.') };
}

/** What a tool call asks for. Nothing, for a tool that we have no model of. */
export function requestsOf(
  tool: unknown,
  input: unknown,
  where: Whereabouts,
  workdir?: string,
): Request[] {
  if (typeof tool !== 'string') throw new Error('the payload names no tool');
  const read = readerFor(tool);
  if (!read) return [];
  const fields = isPatch(input) ? { patch: input } : input;
  if (!isRecord(fields)) throw new Error(`the input of ${tool} is not an object`);
  const circumstances = circumstancesOf(where, workdir);
  return read(fields).map((action) => ({ ...action, ...circumstances }));
}
