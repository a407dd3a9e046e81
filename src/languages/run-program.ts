import { HOLE, isKnown } from '../holes.ts';
import type { Script } from '../shell/analysis.ts';
import type { Call } from '../shell/call.ts';
import { withCode } from '../syntax/code.ts';
import { JAVASCRIPT } from '../syntax/javascript.ts';
import { PYTHON } from '../syntax/python.ts';
import { Unreadable } from '../syntax/tree.ts';
import { Interpreter } from './interpreter.ts';
import { NODE_LIBRARY } from './node-library.ts';
import { PYTHON_LIBRARY } from './python-library.ts';
import { Runtime, type Language } from './runtime.ts';

/** Whether the code is known well enough to read. If not, that is reported. */
export function isReadable(call: Call, { source, name }: Script): boolean {
  const downloaded = source.trimStart().startsWith(HOLE.download);
  if (!downloaded && (source.trim().length !== 1 || isKnown(source))) return true;
  call.emit({
    kind: 'run-unknown',
    cause: downloaded ? 'download' : 'unknown',
    detail: `the code given to ${name}`,
  });
  return false;
}

/**
 * Runs `action` as a program's own doing. What it works out only at run time is not held against
 * it.
 */
export function asProgram(call: Call, script: Script, action: () => void): void {
  const { state, analysis } = call;
  const { folder } = state;
  analysis.keepingOnly(
    (effect) => !effect.certainty && effect.cause !== 'unknown',
    () => call.capture(() => analysis.inside(script, action)),
  );
  state.folder = folder;
}

/**
 * Follows a Python, JavaScript or TypeScript program. `argv` is as the program sees it. Gives what
 * it prints by name.
 */
export function runProgram(
  call: Call,
  language: Language,
  script: Script,
  argv: string[],
): string[] {
  if (!isReadable(call, script)) return [];
  const [table, library] =
    language === 'python' ? [PYTHON, PYTHON_LIBRARY] : [JAVASCRIPT, NODE_LIBRARY];
  const interpret = (source: string, kept: boolean): void => {
    try {
      withCode(language, table, source, call.analysis.budget, kept, (code) =>
        interpreter.run(code),
      );
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      call.emit({ kind: 'run-unknown', cause: 'syntax', detail: error.message });
    }
  };
  let hidesCode = false;
  const runtime: Runtime = new Runtime(call, language, argv, script.file, (source) => {
    const inner = { name: 'eval', source };
    if (isKnown(source)) call.analysis.inside(inner, () => interpret(source, true));
    else if (source.includes(HOLE.download)) isReadable(call, { ...inner, source: HOLE.download });
    else hidesCode = true;
  });
  const interpreter = new Interpreter(runtime, library);
  asProgram(call, script, () => {
    interpret(script.source, false);
    runtime.closeAll();
  });
  // A program file may have its reasons to build code. A one-liner that does so is code we cannot
  // read.
  if (hidesCode && script.file === undefined)
    isReadable(call, { name: `eval in ${script.name}`, source: HOLE.unknown });
  return runtime.printed;
}
