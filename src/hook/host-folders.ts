import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { resolve } from 'node:path/posix';
import type { Environment } from '../folders.ts';
import type { Host } from '../hosts/host.ts';
import { HOSTS } from '../hosts/index.ts';
import { quietly } from '../store/private-files.ts';
import { nameOf } from '../world/paths.ts';
import { spawnTool } from '../world/spawn.ts';

// No payload names the folders that a host was started with, so we read its arguments.

interface Process {
  parent: number;
  argv: string[];
  cwd?: string;
}

const MAX_ANCESTORS = 32;

function linuxProcess(pid: number): Process {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return {
    parent: Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]),
    argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'),
    cwd: quietly(() => readlinkSync(`/proc/${pid}/cwd`)),
  };
}

/** ps joins the arguments with spaces, so a folder with a space in its name is not found. */
function otherProcess(pid: number, env: Environment): Process {
  const { stdout } = spawnTool(
    'ps',
    ['-ww', '-o', 'ppid=,args=', '-p', String(pid)],
    { timeout: 1000 },
    env,
  );
  const [parent, ...argv] = stdout.toString().trim().split(/\s+/);
  return { parent: Number(parent), argv };
}

export function ancestorsOf(pid: number, env: Environment): Process[] {
  const ancestors: Process[] = [];
  for (let next = pid; next > 0 && ancestors.length < MAX_ANCESTORS;) {
    const found = quietly(() =>
      process.platform === 'linux' ? linuxProcess(next) : otherProcess(next, env),
    );
    if (!found) break;
    ancestors.push(found);
    next = found.parent;
  }
  return ancestors;
}

function hostOf({ argv: [program = '', ...args] }: Process): Host | undefined {
  const isScript = /^(?:node|bun)/.test(nameOf(program));
  const path = isScript ? (args.find((word) => !word.startsWith('-')) ?? '') : program;
  const isNamed = (name: string): boolean =>
    new RegExp(`(?:^|/)${name}(?:\\.[cm]?js|-code/cli\\.js|-cli/.*\\.js|/versions/[^/]+)?$`).test(
      path,
    );
  return HOSTS.find(({ programs }) => programs.some(isNamed));
}

function valuesOf(
  argv: string[],
  { name, takesMany }: NonNullable<Host['folderOption']>,
): string[] {
  const values: string[] = [];
  let isValue = false;
  for (const word of argv) {
    if (word === '--') break;
    const isOption = word.startsWith('-');
    if (word.startsWith(`${name}=`)) values.push(word.slice(name.length + 1));
    else if (isValue && !isOption) values.push(word);
    isValue = word === name || (isValue && !isOption && takesMany === true);
  }
  return values.flatMap((value) => [value, ...value.split(',')]).filter(Boolean);
}

/** The folders that the user gave the agent among some processes. `cwd` is where it was started. */
export function foldersGivenTo(ancestors: Process[], cwd: string): string[] {
  // An agent can start another with any arguments, so only the outermost has the user's.
  const outermost = ancestors.findLast(hostOf);
  const option = outermost && hostOf(outermost)!.folderOption;
  if (!option) return [];
  const folders = valuesOf(outermost.argv, option).map((folder) =>
    resolve(outermost.cwd ?? cwd, folder),
  );
  return [...new Set(folders)].filter((folder) => quietly(() => statSync(folder).isDirectory()));
}
