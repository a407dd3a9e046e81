import { existsSync, readFileSync } from 'node:fs';
import type { Environment, Folders } from '../folders.ts';
import type { Commands } from '../hosts/host.ts';
import { PACKAGE_ROOT } from '../package-root.ts';
import { quietly } from '../store/private-files.ts';
import { quote } from '../syntax/escapes.ts';

export const EXECUTABLE = `${PACKAGE_ROOT}/dist/lookfirst.cjs`;

export const launcherPath = (folders: Folders): string => `${folders.data}/hook`;

export const findProgram = (name: string, env: Environment): string | undefined =>
  (env.PATH ?? '')
    .split(':')
    .filter((folder) => folder.startsWith('/'))
    .map((folder) => `${folder}/${name}`)
    .find((path) => existsSync(path));

/**
 * It must work in bash 3.2, and start no process on its fast path. Its variables are named so as
 * not to shadow the caller's.
 */
const ASK_RESIDENT = String.raw`
trap '' PIPE
# read takes a byte at a time, so past a point cat is quicker.
LC_ALL=C IFS= read -r -d '' -n 2048 lf_payload && lf_payload=$lf_payload$(PATH=/usr/bin:/bin:$PATH cat)
case $XDG_STATE_HOME in /*) lf_state=$XDG_STATE_HOME ;; *) lf_state=~/.local/state ;; esac

send() { printf '%s\0%s %s\0' "$lf_program" $$ "$PWD"; export -p; printf '\0%s\0' "$lf_payload"; }

ask_resident() {
  read -r lf_pid lf_port lf_knock lf_answer <"$lf_state/lookfirst/resident" && kill -0 "$lf_pid" || return
  # From inside another sandbox it would see another disk.
  [[ ! -e /proc/self/ns/mnt || /proc/self/ns/mnt -ef /proc/$lf_pid/ns/mnt ]] || return
  {
    printf %s "$lf_knock" >&3 && read -r -t 1 lf_heard <&3 && [[ $lf_heard == "$lf_answer" ]] || return
    # A long write could block for good if the process hung now.
    if [[ ${'$'}{lf_payload:32768:1} ]]; then send >&3 & else send >&3; fi
    # While it copies, it says so twice a second.
    lf_code=wait
    while [[ $lf_code == wait ]]; do read -r -t 2 -d '' lf_code <&3 || return; done
    IFS= read -r -t 1 -d '' lf_out <&3 && IFS= read -r -t 1 -d '' lf_err <&3
  } 3<>"/dev/tcp/127.0.0.1/$lf_port"
}

lf_start=
if [[ ! ${'$'}{lf_payload:1000000:1} ]]; then
  ask_resident 2>/dev/null || { lf_code= lf_start=--start-resident; }
  case $lf_code in 0 | 2) printf %s "$lf_out"; printf %s "$lf_err" >&2; exit "$lf_code" ;; esac
fi
`;

export function launcherText(resident: boolean): string {
  return `# Written by lookfirst install. It holds no policy: it hands the payload to lookfirst and passes the reply on.
lf_node=${quote(process.execPath)}
lf_program=${quote(EXECUTABLE)}
${resident ? ASK_RESIDENT : ''}
[[ -x $lf_node ]] || lf_node=node
[[ -f $lf_program ]] || { echo "lookfirst: $lf_program is gone, so nothing can be checked. Run lookfirst install again." >&2; exit 2; }
${resident ? 'printf %s "$lf_payload" 2>/dev/null | "$lf_node" "$lf_program" hook $lf_start "$@"' : 'exec "$lf_node" "$lf_program" hook "$@"'}
`;
}

export const readLauncher = (folders: Folders): string | undefined =>
  quietly(() => readFileSync(launcherPath(folders), 'utf8'));

export const usesResident = (launcher: string): boolean => launcher.includes('ask_resident');

/**
 * With a socket for its input, bash would read .bashrc. `-p` keeps it from importing functions and
 * reading BASH_ENV.
 */
const BASH_FLAGS = '--norc -p';

const BLOCK_ON_FAILURE = ' || exit 2';

/**
 * Most hosts run the call when a hook merely fails, so before a call every failure becomes their
 * "block".
 */
const commandsOf = (launch: string): Commands => ({
  blocking: launch + BLOCK_ON_FAILURE,
  watching: `${launch} --never-block || true`,
});

/** The commands that go with a registered before-call command. */
export const commandsLike = (blocking: string): Commands =>
  commandsOf(blocking.replace(BLOCK_ON_FAILURE, ''));

export function userCommands(folders: Folders, env: Environment): Commands {
  const bash = existsSync('/bin/bash') ? '/bin/bash' : (findProgram('bash', env) ?? 'bash');
  return commandsOf(`${quote(bash)} ${BASH_FLAGS} ${quote(launcherPath(folders))}`);
}

const FIND_GUARD = [
  'set -- "${XDG_DATA_HOME:-$HOME/.local/share}/lookfirst/hook" "$(git rev-parse --show-toplevel 2>/dev/null)/node_modules/.bin/lookfirst" "$1"',
  `test -f "$1" && exec bash ${BASH_FLAGS} "$1" $3`,
  'test -x "$2" && exec "$2" hook $3',
  'command -v lookfirst >/dev/null && exec lookfirst hook $3',
  'echo "This project is guarded by lookfirst, which is not set up here. Get lookfirst, then run: lookfirst install" >&2',
  'exit 2',
];

/**
 * They name no path of this machine. A teammate's own install is used, or the project's dependency,
 * or the one on PATH.
 */
export const PROJECT_COMMANDS = commandsOf(`/bin/sh -c ${quote(FIND_GUARD.join('; '))} sh`);
