import { readSync, writeSync } from 'node:fs';
import { foldersOf } from '../folders.ts';
import { answerHook } from '../hook.ts';
import { LIMITS } from '../limits.ts';
import { startResident } from '../resident/address.ts';
import { EXECUTABLE } from '../setup/launcher.ts';
import { quietly } from '../store/private-files.ts';
import { startTreeSitter } from '../syntax/tree-sitter.ts';
import type { Command } from './terminal.ts';

/**
 * A host may hand over pipes that do not block. Node's streams would cope, but they take
 * milliseconds to load.
 */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/**
 * Reads all input, so that the host's write does not fail, but keeps only a little more than the
 * limit.
 */
function readInput(): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0; ;) {
    const chunk = Buffer.allocUnsafe(2 ** 16);
    const length = whenReady(() => readSync(0, chunk));
    if (length === 0) return Buffer.concat(chunks);
    if (total <= LIMITS.payload.max) chunks.push(chunk.subarray(0, length));
    total += length;
  }
}

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;)
    written += whenReady(() => writeSync(descriptor, bytes, written));
}

export const hook: Command = async (args) => {
  await startTreeSitter();
  const { env } = process;
  const cwd = quietly(() => process.cwd()) ?? '/';
  const neverBlocks = args.includes('--never-block');
  const { reply, delivered } = await answerHook(readInput(), {
    env,
    cwd,
    pid: process.ppid,
    neverBlocks,
  });
  writeAll(1, reply.stdout);
  writeAll(2, reply.stderr);
  await delivered();
  if (args.includes('--start-resident')) startResident(foldersOf(env), env, EXECUTABLE);
  return process.exit(reply.code);
};
