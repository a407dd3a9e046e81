import { isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { parseOptions, type Options } from './options.ts';

// Which resources may go without a question: local test databases, pods, and what the agent made.

const TEST_NAME = /(?:^|[_.-])(?:tests?|testing|testdb|e2e)\d*(?:$|[_.-])/i;
const SCRATCH_NAME = /(?:^|[_.-])(?:tests?|e2e|tmp|temp|scratch|trial|probe)/i;
const THIS_MACHINE = /^(?:|localhost|127\.0\.0\.1|::1|\[::1\]|\/.*)$/;
const DATABASE_URL =
  /^\w[\w+]*:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:,]*)(?::(\d+))?(?:\/([^?]*))?(?:\?(.*))?$/;

/** Where a database client connects. What it does not name is the client's default. */
export interface Connection {
  engine: 'postgres' | 'mysql';
  host: string;
  port: string;
  database?: string;
}

/** Stands for a server that a file or a setting which we do not read may name. */
const ELSEWHERE = 'elsewhere';

export const POSTGRES_OPTIONS = 'd|dbname= h|host= p|port= U|username=';
export const MYSQL_OPTIONS =
  'u|user= h|host= P|port= D|database= S|socket= p|password=? defaults-file= defaults-extra-file= login-path=';

function withUrl(connection: Connection, url: string): Connection {
  const [, host, port, database, query = ''] = DATABASE_URL.exec(url) ?? [];
  if (host === undefined || /host|service|dbname/.test(query))
    return { ...connection, host: ELSEWHERE };
  return { ...connection, host: host || connection.host, port: port ?? connection.port, database };
}

export function postgresConnection(
  { state }: Call,
  options: Options,
  operand?: string,
): Connection {
  const isSteered = state.exported('PGSERVICE') ?? state.exported('PGHOSTADDR');
  const database = options.value('d') ?? operand ?? state.exported('PGDATABASE');
  const host = isSteered ? ELSEWHERE : (options.value('h') ?? state.exported('PGHOST') ?? '');
  const port = options.value('p') ?? state.exported('PGPORT') ?? '';
  const connection: Connection = { engine: 'postgres', host, port, database };
  return /[=:]/.test(database ?? '') || !isKnown(database ?? '')
    ? withUrl(connection, database!)
    : connection;
}

export function mysqlConnection({ state }: Call, options: Options, operand?: string): Connection {
  const isSteered = options.has('defaults-file', 'defaults-extra-file', 'login-path');
  return {
    engine: 'mysql',
    host: options.value('h') ?? (isSteered ? ELSEWHERE : (state.exported('MYSQL_HOST') ?? '')),
    port: options.value('P') ?? '',
    database: options.value('D') ?? operand,
  };
}

/** Names a resource the same way whichever program makes or destroys it. */
function keyOf({ state }: Call, parts: (string | undefined)[]): string | undefined {
  const key = JSON.stringify([state.machine, ...parts]);
  return isKnown(key) && !parts.includes(ELSEWHERE) ? key : undefined;
}

function databaseKey(
  call: Call,
  { engine, host, port, database }: Connection,
  table?: string,
): string | undefined {
  return keyOf(call, [engine, THIS_MACHINE.test(host) ? '' : host, port, database, table]);
}

const wasMade = ({ analysis }: Call, key: string | undefined): boolean =>
  key !== undefined && analysis.around.unsaved.ownership.knowledge.hasMade(key);

/** Only for a step that fails if the thing is there already. */
function noteMade(call: Call, key: string | undefined): void {
  if (key !== undefined) call.analysis.noteMade(key);
}

export function noteDatabase(call: Call, connection: Connection, table?: string): void {
  noteMade(call, databaseKey(call, connection, table));
}

export function isThrowawayDatabase(
  call: Call,
  connection: Connection,
  tables: string[] = [],
): boolean {
  const { state, analysis } = call;
  const { host, database = '' } = connection;
  const isHere = state.machine === undefined || analysis.localContainers.includes(state.machine);
  if (isHere && THIS_MACHINE.test(host) && isKnown(database) && TEST_NAME.test(database))
    return true;
  if (wasMade(call, databaseKey(call, connection))) return true;
  return (
    tables.length > 0 &&
    tables.every((table) => wasMade(call, databaseKey(call, connection, table)))
  );
}

/** The database that `dropdb` or `createdb` names. */
function namedPostgres(call: Call): Connection {
  const options = parseOptions(call.args, `${POSTGRES_OPTIONS} maintenance-db= O= T= E= D= l=`);
  const connection = postgresConnection(call, options, options.value('maintenance-db'));
  return { ...connection, database: options.operands[0] };
}

function namedMysql(call: Call): [verb: string | undefined, Connection] {
  const options = parseOptions(call.args, MYSQL_OPTIONS);
  const [verb, database, ...more] = options.operands;
  return [more.length === 0 ? verb : undefined, mysqlConnection(call, options, database)];
}

const KUBE_OPTIONS =
  'n|namespace= context= kubeconfig= cluster= server= image= grace-period= l|selector= f|filename= k=';
const KUBE_KINDS: Record<string, string> = {
  po: 'pod',
  ns: 'namespace',
  deploy: 'deployment',
  cm: 'configmap',
};

/** The verb of a `kubectl` call, with the kind and key of each object that it names. */
function kubeObjects(call: Call): [string | undefined, { kind: string; key?: string }[]] {
  const options = parseOptions(call.args, KUBE_OPTIONS);
  const [verb, first = '', ...names] = options.operands.slice(0, options.dashes);
  if (options.has('all', 'A', 'all-namespaces', 'f', 'k', 'dry-run')) return [verb, []];
  const cluster = ['context', 'kubeconfig', 'cluster', 'server'].map((name) => options.value(name));
  const spelled = first.includes('/') ? [first, ...names] : names.map((name) => `${first}/${name}`);
  const objects = spelled.map((object) => {
    const [given = '', name] = object.split('/');
    const kind = Object.hasOwn(KUBE_KINDS, given) ? KUBE_KINDS[given]! : given.replace(/s$/, '');
    const namespace = kind === 'namespace' ? undefined : options.value('n');
    const key = keyOf(call, [
      'kubernetes',
      call.state.exported('KUBECONFIG'),
      ...cluster,
      namespace,
      kind,
      name,
    ]);
    return { kind, key };
  });
  return [verb, objects];
}

/** The keys of the volumes that a `docker volume` call names. */
function volumes(call: Call, verbs: RegExp): { name: string; key?: string }[] {
  const options = parseOptions(call.args, 'H|host= c|context= d|driver= label= o|opt= f|force');
  const [noun, verb = '', ...names] = options.operands;
  const daemon = [options.value('H'), options.value('c'), call.state.exported('DOCKER_HOST')];
  if (noun !== 'volume' || !verbs.test(verb)) return [];
  return names.map((name) => ({ name, key: keyOf(call, [call.name, ...daemon, name]) }));
}

/** A framework's reset goes to the database that the environment names. */
function resetsTestDatabase(call: Call): boolean {
  const setting = (name: string): string | undefined =>
    call.args.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1) ??
    call.state.exported(name);
  const url = setting('DATABASE_URL');
  if (url !== undefined)
    return isThrowawayDatabase(call, withUrl({ engine: 'postgres', host: '', port: '' }, url));
  const environment = call.name === 'mix' ? 'MIX_ENV' : 'RAILS_ENV';
  const takesAll = call.args.some((word) => word.endsWith(':all'));
  return (
    call.name !== 'prisma' && !call.state.machine && setting(environment) === 'test' && !takesAll
  );
}

/** Whether all that a tool of the resource table is about to destroy is throwaway. */
export function destroysThrowaway(call: Call): boolean {
  const all = <Item>(items: Item[], test: (item: Item) => boolean): boolean =>
    items.length > 0 && items.every(test);
  switch (call.name) {
    case 'dropdb':
      return isThrowawayDatabase(call, namedPostgres(call));
    case 'mysqladmin': {
      const [verb, connection] = namedMysql(call);
      return verb === 'drop' && isThrowawayDatabase(call, connection);
    }
    case 'kubectl':
    case 'oc':
      return all(kubeObjects(call)[1], ({ kind, key }) => kind === 'pod' || wasMade(call, key));
    case 'docker':
    case 'podman':
      return all(volumes(call, /^(?:rm|remove)$/), ({ key }) => wasMade(call, key));
    default:
      return /^(?:rails|rake|mix|prisma)$/.test(call.name) && resetsTestDatabase(call);
  }
}

/** Notes what a tool makes, so that the same conversation may destroy it again. */
export function noteCreations(call: Call): void {
  if (call.name === 'createdb') noteDatabase(call, namedPostgres(call));
  if (call.name === 'mysqladmin') {
    const [verb, connection] = namedMysql(call);
    if (verb === 'create') noteDatabase(call, connection);
  }
  if (call.name === 'kubectl' || call.name === 'oc') {
    const [verb, [object]] = kubeObjects(call);
    if (verb === 'create') noteMade(call, object?.key);
  }
  // Creating a volume that exists succeeds, so its name must speak for it too.
  if (call.name === 'docker' || call.name === 'podman') {
    for (const { name, key } of volumes(call, /^create$/))
      if (SCRATCH_NAME.test(name)) noteMade(call, key);
  }
}
