import { HOLE } from '../holes.ts';
import type { Redirect } from '../syntax/tree.ts';
import { Stream } from '../world/stream.ts';
import { expandFields, expandText } from './expand.ts';
import type { OpenFile } from './file-changes.ts';
import { Files } from './files.ts';
import { sendToNetwork } from './secrets.ts';
import type { State } from './state.ts';

/**
 * Where a descriptor's output goes: into a file, to the output that the command was given, or
 * nowhere we follow.
 */
type Sink = OpenFile | 'inherited' | 'lost';

const STANDARD = new Map(
  Object.entries({ '/dev/stdout': '1', '/dev/stderr': '2', '/dev/fd/1': '1', '/dev/fd/2': '2' }),
);

function openSink(path: string, append: boolean, state: State): OpenFile {
  if (!/^\/dev\/(?:tcp|udp)\//.test(path)) return new Files(state).open(path, append);
  return { close: (after, content) => sendToNetwork(after, path, content.taint) };
}

/**
 * Runs `action` with redirections in place. With `lasting`, as for a bare `exec`, they stay in
 * place afterwards.
 */
export function withRedirects(
  redirects: Redirect[],
  state: State,
  action: () => State[],
  lasting = false,
): State[] {
  if (redirects.length === 0) return action();
  const { input, output, analysis } = state;
  const { location } = analysis;
  const sinks = new Map<string, Sink>([['1', 'inherited']]);
  const opened: OpenFile[] = [];
  let redirectsInput = false;
  let mayFail = false;

  for (const { operator, descriptor = operator[0] === '<' ? '0' : '1', target } of redirects) {
    const paths = operator.startsWith('<<') ? [] : expandFields(target, state);
    const copied =
      operator.endsWith('&') && /^(?:\d+-?|-)$/.test(paths[0] ?? '')
        ? paths[0]
        : STANDARD.get(paths[0] ?? '');
    if (operator[0] === '<' && operator !== '<>') {
      const stream = operator.startsWith('<<')
        ? Stream.spelled(expandText(target, state, true) + (operator === '<<<' ? '\n' : ''))
        : operator === '<&' || paths.length !== 1
          ? Stream.UNKNOWN
          : new Files(state).read(paths[0]!);
      if (descriptor === '0') [state.input, redirectsInput] = [stream, true];
      if (operator === '<') mayFail ||= paths.length !== 1 || !new Files(state).node(paths[0]!);
    } else if (copied !== undefined) sinks.set(descriptor, sinks.get(copied) ?? 'lost');
    else {
      // Bash refuses a target that expands to several words, but zsh writes to them all.
      const openAll = (): void => {
        for (const path of paths) {
          const file = openSink(path, operator.endsWith('>>') || operator === '<>', state);
          opened.push(file);
          sinks.set(descriptor, file);
        }
      };
      if (paths.length === 1) openAll();
      else new Files(state).perhaps(openAll);
      mayFail ||= paths.length !== 1 || opened.at(-1)!.mayFail === true;
      if (descriptor === '0') [state.input, redirectsInput] = [Stream.UNKNOWN, true];
    }
  }

  // When a redirection fails, the command does not run at all.
  const skipped = mayFail ? [Object.assign(state.fork(), { input, status: false })] : [];
  const sink = sinks.get('1');
  if (sink !== 'inherited')
    state.output = sink === 'lost' || (sink as OpenFile).discards ? undefined : Stream.EMPTY;
  // Output may come back through a copied descriptor, as in `3>&1 >/dev/null`.
  const leaks = [...sinks].some(
    ([descriptor, other]) => other === 'inherited' && Number(descriptor) > 2,
  );
  const results = action().map((after) => {
    analysis.location = location;
    for (const file of opened)
      file.close(
        after,
        file === sink && !lasting ? (after.output ?? Stream.UNKNOWN) : Stream.UNKNOWN,
      );
    if (sink !== 'inherited') after.output = output;
    if (leaks || (lasting && sink !== 'inherited')) after.print(HOLE.unknown);
    if (redirectsInput && !lasting) after.input = input;
    return after;
  });
  return [...results, ...skipped];
}
