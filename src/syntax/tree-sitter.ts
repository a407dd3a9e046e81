import { readFileSync } from 'node:fs';
import { Language, Parser, type Tree } from 'web-tree-sitter';
import type { Budget } from '../limits.ts';
import { PACKAGE_ROOT } from '../package-root.ts';
import { Unreadable } from './tree.ts';

export type Grammar = 'bash' | 'python' | 'javascript' | 'typescript';

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
  Memory: new (pages: { initial: number; maximum: number }) => object;
  RuntimeError: ErrorConstructor;
};

const PAGES_PER_MEGABYTE = 16;
const parsers = new Map<Grammar, Parser>();
let started: Promise<void> | undefined;

const compile = (file: string): object => new WebAssembly.Module(readFileSync(`${PACKAGE_ROOT}/${file}`));

export function startTreeSitter(): Promise<void> {
  return (started ??= Parser.init({
    // Left alone, the parser's heap grows to 2 GB on hostile input.
    wasmMemory: new WebAssembly.Memory({ initial: 32 * PAGES_PER_MEGABYTE, maximum: 128 * PAGES_PER_MEGABYTE }),
    printErr: () => {},
    instantiateWasm(imports: object, done: (instance: object, module: object) => void): void {
      const module = compile('dist/web-tree-sitter.wasm');
      done(new WebAssembly.Instance(module, imports), module);
    },
  } as never));
}

function parserFor(grammar: Grammar): Parser {
  let parser = parsers.get(grammar);
  if (!parser) {
    parser = new Parser().setLanguage(Language.loadSync(compile(`grammars/tree-sitter-${grammar}.wasm`) as never));
    parsers.set(grammar, parser);
  }
  return parser;
}

const CHUNK = 2048;
const OPERATIONS_PER_STEP = 10;

/** Parses `text` and lends the tree to `read`. A tree with errors is never read, as recovery drops code. */
export function withTree<T>(grammar: Grammar, text: string, budget: Budget, read: (tree: Tree) => T): T {
  const parser = parserFor(grammar);
  let tree: Tree | null = null;
  let stopped: unknown;
  // An exception must not unwind through the parser, so a reached limit cancels it and is thrown afterwards.
  const progressCallback = (progress: { hasError: boolean }): boolean => {
    try {
      budget.spend('steps', progress.hasError ? OPERATIONS_PER_STEP * 10 : 1);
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
    // Frees what a cancelled or aborted parse still holds, so the next one starts clean.
    if (!tree) parser.reset();
    throw error instanceof WebAssembly.RuntimeError ? new Unreadable(`the ${grammar} parser ran out of its 128 MB`) : error;
  } finally {
    tree?.delete();
  }
}
