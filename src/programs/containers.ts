import type { Call } from '../shell/call.ts';
import { childOf } from '../world/paths.ts';
import { parseOptions } from './options.ts';
import type { ProgramTable } from './table.ts';

const GLOBAL_OPTIONS = 'H|host= context= config= f|file= p|project-name= env-file= profile= project-directory=';
const RUN_OPTIONS = `e|env= env-file= u|user= w|workdir= v|volume= mount= name= p|publish= network|net= entrypoint= platform= l|label= m|memory= cpus= h|hostname=
  add-host= cap-add= cap-drop= security-opt= restart= gpus= device= tmpfs= pull= shm-size= ulimit= index=`;

/** Folders of this machine that a new container can write to, by their path inside it. */
function mountsOf(call: Call, volumes: string[], mounts: string[]): [inside: string, here: string][] {
  const fromMounts = mounts.map((mount) => {
    const field = (names: string): string => new RegExp(`(?:^|,)(?:${names})=([^,]*)`).exec(mount)?.[1] ?? '';
    return [field('source|src'), field('target|destination|dst'), /(?:^|,)(?:readonly|ro)\b/.test(mount) ? 'ro' : ''];
  });
  return [...volumes.map((volume) => volume.split(':')), ...fromMounts]
    .filter(([here = '', inside = '', mode = '']) => /^[./]/.test(here) && inside.startsWith('/') && !/\bro\b/.test(mode))
    .map(([here, inside]) => [inside!.replace(/(?<=.)\/$/, ''), call.state.absolute(here!)]);
}

function docker(call: Call): void {
  let words = call.args;
  do
    words = parseOptions(/^(?:compose|container)$/.test(words[0] ?? '') ? words.slice(1) : words, GLOBAL_OPTIONS, {
      inOrder: true,
    }).operands;
  while (words[0] === 'compose' || words[0] === 'container');
  const [verb, ...rest] = words;
  if (verb !== 'exec' && verb !== 'run') return call.runsUnseen();
  const options = parseOptions(rest, RUN_OPTIONS, { inOrder: true });
  const [container = '', ...args] = options.operands;
  const command = [...options.values('entrypoint').slice(-1), ...args];
  const { effects } = call.analysis;
  const start = effects.length;
  call.exec(command, { machine: container, cwd: options.value('w') ?? '/workdir' });
  if (verb === 'exec') return undefined;

  // A new container's own files are disposable. Only what it does to a mounted folder, a database or a device lasts.
  const mounts = mountsOf(call, options.values('v'), options.values('mount'));
  for (const effect of effects.splice(start)) {
    const { kind, path } = effect;
    if (path === undefined || kind === 'write-device') effects.push(effect);
    for (const [inside, here] of kind === 'delete' && path ? mounts : []) {
      if (childOf(path!, '').startsWith(childOf(inside, ''))) call.files.remove(here + path!.slice(inside.length), effect);
      else if (effect.recursive && childOf(inside, '').startsWith(childOf(path!, ''))) call.files.remove(here, effect);
    }
  }
  return call.runsUnseen();
}

function kubectl(call: Call): void {
  const { operands, dashes } = parseOptions(call.args, 'n|namespace= context= kubeconfig= c|container=');
  if (operands[0] === 'exec' || operands[0] === 'rsh') call.exec(operands.slice(dashes ?? 2), { machine: operands[1], cwd: '/workdir' });
  else call.runsUnseen();
}

export const CONTAINERS: ProgramTable = { 'docker podman nerdctl docker-compose podman-compose': docker, 'kubectl oc': kubectl };
