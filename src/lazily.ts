import { createRequire } from 'node:module';

/** A module that is loaded on first use, because loading it takes longer than most checks do. */
export function lazily<Module>(name: string): () => Module {
  let module: Module | undefined;
  return () => (module ??= createRequire(import.meta.url)(name) as Module);
}
