import { foldersOf } from '../folders.ts';
import { serveResident } from '../resident/server.ts';
import { EXECUTABLE } from '../setup/launcher.ts';
import { startTreeSitter } from '../syntax/tree-sitter.ts';
import { readArguments, type Command } from './terminal.ts';

export const resident: Command = async (args) => {
  const { values } = readArguments(args, { 'idle-seconds': { type: 'string' } }, 0);
  await startTreeSitter();
  serveResident(
    foldersOf(process.env),
    EXECUTABLE,
    Number(values['idle-seconds']) * 1000 || undefined,
  );
  return 0;
};
