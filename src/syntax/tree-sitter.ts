import { readFileSync } from 'node:fs';
import { Language, Parser, type Tree } from 'web-tree-sitter';
import type { Budget } from '../limits.ts';
import { PACKAGE_ROOT } from '../package-root.ts';
import { Unreadable } from './tree.ts';

export type Grammar = 'bash' | 'python' | 'javascript' | 'typescript' | 'tsx';

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
  Memory: new (pages: { initial: number; maximum: number }) => object;
  RuntimeError: ErrorConstructor;
};

const PAGES_PER_MEGABYTE = 16;
const parsers = new Map<Grammar, Parser>();
let started: Promise<void> | undefined;

const compile = (file: string): object =>
  new WebAssembly.Module(readFileSync(`${PACKAGE_ROOT}/${file}`));

/** Emscripten turns its options into the module, so `_malloc` and `_free` appear here. */
let runtime: { _malloc(bytes: number): number; _free(address: number): void };
/** Clearing up after the heap has run out takes memory too, so some is held back for that. */
let reserve = 0;
const RESERVE_BYTES = 16 * 2 ** 20;

export function startTreeSitter(): Promise<void> {
  if (started) return started;
  runtime = {
    // Left alone, the parser's heap grows to 2 GB on hostile input.
    wasmMemory: new WebAssembly.Memory({
      initial: 32 * PAGES_PER_MEGABYTE,
      maximum: 128 * PAGES_PER_MEGABYTE,
    }),
    printErr: () => {},
    instantiateWasm(imports: object, done: (instance: object, module: object) => void): void {
      const module = compile('dist/web-tree-sitter.wasm');
      done(new WebAssembly.Instance(module, imports), module);
    },
  } as never;
  return (started = Parser.init(runtime as never).then(
    () => void (reserve = runtime._malloc(RESERVE_BYTES)),
  ));
}

/** Frees what a cancelled or aborted parse still holds, so that the next one starts clean. */
function recover(parser: Parser): void {
  runtime._free(reserve);
  parser.reset();
  reserve = runtime._malloc(RESERVE_BYTES);
}

function parserFor(grammar: Grammar): Parser {
  let parser = parsers.get(grammar);
  if (!parser) {
    parser = new Parser().setLanguage(
      Language.loadSync(compile(`grammars/tree-sitter-${grammar}.wasm`) as never),
    );
    parsers.set(grammar, parser);
  }
  return parser;
}

const CHUNK = 2048;
/** Recovering from an error is far slower than parsing. */
const STEPS_IN_RECOVERY = 100;

/**
 * Parses `text` and lends the tree to `read`. A tree with errors is never read, as recovery drops
 * code.
 */
export function withTree<T>(
  grammar: Grammar,
  text: string,
  budget: Budget,
  read: (tree: Tree) => T,
): T {
  const parser = parserFor(grammar);
  let tree: Tree | null = null;
  let stopped: unknown;
  // An exception must not unwind through the parser, so a reached limit cancels it and is thrown
  // afterwards.
  const progressCallback = (progress: { hasError: boolean }): boolean => {
    try {
      budget.spend('steps', progress.hasError ? STEPS_IN_RECOVERY : 1);
    } catch (error) {
      stopped = error;
    }
    return stopped !== undefined;
  };
  try {
    tree = parser.parse((index) => text.slice(index, index + CHUNK), null, { progressCallback });
    if (!tree) throw stopped;
    if (tree.rootNode.hasError) throw new Unreadable(`this is not valid ${grammar}`);
    return read(tree);
  } catch (error) {
    if (!tree) recover(parser);
    throw error instanceof WebAssembly.RuntimeError
      ? new Unreadable(`the ${grammar} parser ran out of its 128 MB`)
      : error;
  } finally {
    tree?.delete();
  }
}
