import type { TrackedEffect } from '../effects.ts';
import type { Call } from '../shell/call.ts';
import { below, childOf, isInside, withoutFinalSlash } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { parseOptions, type Options } from './options.ts';
import type { ProgramTable } from './table.ts';

const GLOBAL_OPTIONS =
  'H|host= context= config= f|file= p|project-name= env-file= profile= project-directory=';
const RUN_OPTIONS = `e|env= env-file= u|user= w|workdir= v|volume= mount= name= p|publish= network|net= entrypoint= platform= l|label= m|memory= cpus=
  h|hostname= add-host= cap-add= cap-drop= security-opt= restart= gpus= device= tmpfs= pull= shm-size= ulimit= index=`;

/** A folder of this machine, or a named volume, that a new container can write to. */
interface Mount {
  source: string;
  inside: string;
}

function mountsOf(options: Options): Mount[] {
  const spelledOut = options.values('mount').map((mount) => {
    const field = (names: string): string =>
      new RegExp(`(?:^|,)(?:${names})=([^,]*)`).exec(mount)?.[1] ?? '';
    return [
      field('source|src'),
      field('target|destination|dst'),
      /(?:^|,)(?:readonly|ro)\b/.test(mount) ? 'ro' : '',
    ];
  });
  return [...options.values('v').map((volume) => volume.split(':')), ...spelledOut]
    .filter(
      ([source, inside, mode = '']) => source && inside?.startsWith('/') && !/\bro\b/.test(mode),
    )
    .map(([source, inside]) => ({ source: source!, inside: withoutFinalSlash(inside!) }));
}

/** Repeats on this machine what an effect inside a container does to a mount. */
function passThrough(call: Call, { source, inside }: Mount, effect: TrackedEffect): void {
  const { kind, path = '', recursive, swept } = effect;
  if (!isInside(path, inside) && !(recursive && isInside(inside, path))) return;
  const here =
    isInside(path, inside) && path !== inside ? childOf(source, below(path, inside)) : source;
  if (/^\w[\w.-]*$/.test(source)) {
    if (kind === 'delete' && (recursive || swept)) call.destroys(`data in the volume ${source}`);
  } else if (kind === 'delete') call.files.remove(here, effect);
  else if ((kind === 'create' || kind === 'overwrite') && !effect.folder)
    call.files.write(here, effect.content ?? Stream.UNKNOWN);
}

function docker(call: Call): void {
  const { state, analysis } = call;
  const global = parseOptions(call.args, GLOBAL_OPTIONS, { inOrder: true });
  const daemon = state.machine ?? state.exported('DOCKER_HOST') ?? state.exported('DOCKER_CONTEXT');
  const isLocal = daemon === undefined && !global.has('H', 'context', 'c', 'remote', 'url');
  let words = global.operands;
  const composes = words[0] === 'compose' || call.name.endsWith('compose');
  if (words[0] === 'compose' || words[0] === 'container')
    words = parseOptions(words.slice(1), GLOBAL_OPTIONS, { inOrder: true }).operands;
  const [verb, ...rest] = words;
  if (verb !== 'exec' && verb !== 'run') return call.runsUnseen();
  const options = parseOptions(rest, RUN_OPTIONS, { inOrder: true });
  const [container = '', ...args] = options.operands;
  const onFiles: TrackedEffect[] = [];
  // A new container's own files are disposable, unless a Compose file has mounted something that we
  // cannot see.
  const lasts = (effect: TrackedEffect): boolean => {
    onFiles.push(effect);
    return (
      verb === 'exec' || composes || effect.path === undefined || effect.kind === 'write-device'
    );
  };
  const { localContainers } = analysis;
  analysis.localContainers = isLocal ? [container] : [];
  analysis.keepingOnly(lasts, () =>
    call.exec([...options.values('entrypoint').slice(-1), ...args], {
      machine: container,
      cwd: options.value('w') ?? '/workdir',
    }),
  );
  analysis.localContainers = localContainers;
  for (const mount of mountsOf(options))
    for (const effect of onFiles) passThrough(call, mount, effect);
  return call.runsUnseen();
}

function kubectl(call: Call): void {
  const { operands, dashes } = parseOptions(
    call.args,
    'n|namespace= context= kubeconfig= c|container=',
  );
  if (operands[0] === 'exec' || operands[0] === 'rsh')
    call.exec(operands.slice(dashes ?? 2), { machine: operands[1], cwd: '/workdir' });
  else call.runsUnseen();
}

export const CONTAINERS: ProgramTable = {
  'docker podman nerdctl docker-compose podman-compose': docker,
  'kubectl oc': kubectl,
};
