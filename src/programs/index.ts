import { HOLE } from '../holes.ts';
import type { Program } from '../shell/call.ts';
import { ARCHIVES } from './archives.ts';
import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { DEVICES } from './devices.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { FILTERS } from './filters.ts';
import { FIND } from './find.ts';
import { runGit } from './git/index.ts';
import { INTERPRETERS } from './interpreters.ts';
import { jq } from './jq.ts';
import { LISTINGS } from './listings.ts';
import { LOOKFIRST } from './lookfirst.ts';
import { NETWORK } from './network.ts';
import { reportResources, resourceRows } from './resources.ts';
import { SED } from './sed.ts';
import { SHELLS } from './shells.ts';
import { SYNC } from './sync.ts';
import { byName } from './table.ts';
import { just } from './tasks/just.ts';
import { make } from './tasks/make.ts';
import { PACKAGES } from './tasks/packages.ts';
import { printsSetUp, WRAPPING } from './wrappers.ts';
import { WRITING } from './writers.ts';
import { XARGS } from './xargs.ts';

const modelOf = byName<Program>(
  { git: runGit, 'jq yq': jq, 'make gmake': make, just },
  FILE_TOOLS,
  FILTERS,
  SED,
  LISTINGS,
  FIND,
  XARGS,
  WRAPPING,
  SHELLS,
  DEVICES,
  ARCHIVES,
  SYNC,
  NETWORK,
  WRITING,
  DATABASES,
  CONTAINERS,
  PACKAGES,
  INTERPRETERS,
  LOOKFIRST,
);

/** `python3.12` is python, `mkfs.ext4` is mkfs, and `git-reset` is git. */
const familyOf = (name: string): string =>
  /^(?:(?:python|pypy|perl|ruby|php)(?=[\d.]+$)|mkfs(?=\.)|newfs(?=_)|git(?=-))/.exec(name)?.[0] ??
  name;

export function programFor(name: string, args: string[]): Program | undefined {
  const rows = resourceRows(name);
  const model = modelOf(familyOf(name));
  // For rm, `completion` is a file.
  const printsCompletion = /^completions?$/.test(args[0] ?? '') && (!model || rows !== undefined);
  if (printsCompletion || printsSetUp(name, args)) return (call) => call.print(HOLE.setup);
  if (args[0] === 'which' && /^(?:mise|asdf|pyenv|rbenv|nodenv)$/.test(name))
    return (call) => call.print(`/usr/bin/${args.at(-1)}\n`);
  if (!rows) return model;
  return (call) => {
    reportResources(call, rows);
    return model ? model(call) : call.runsUnseen();
  };
}
