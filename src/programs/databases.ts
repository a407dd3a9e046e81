import type { TrackedEffect } from '../effects.ts';
import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { Stream } from '../world/stream.ts';
import { linesOf } from './filters.ts';
import type { Options } from './options.ts';
import {
  createdBy,
  destructiveStatements,
  targetOf,
  type SqlDialect,
  type SqlFinding,
} from './sql.ts';
import { program, type ProgramTable } from './table.ts';
import {
  isThrowawayDatabase,
  MYSQL_OPTIONS,
  mysqlConnection,
  noteCreations,
  noteDatabase,
  POSTGRES_OPTIONS,
  postgresConnection,
  type Connection,
} from './throwaway.ts';

const pipedIn = (call: Call): string[] =>
  call.state.input === Stream.TERMINAL ? [] : [call.files.takeInput().text];

/** A file that is missing makes the client fail, unless a program may have made it. */
const fileText = (call: Call, path: string): string =>
  call.files.isMissing(path) ? '' : call.files.read(path).text;

function isThrowaway(call: Call, { tokens }: SqlFinding, connection?: Connection): boolean {
  const target = targetOf(tokens);
  if (target.kind === 'derived') return true;
  if (!connection) return false;
  const isMysql = connection.engine === 'mysql';
  if (target.kind === 'database' || (isMysql && target.kind === 'schema')) {
    return isThrowawayDatabase(call, { ...connection, database: target.names[0] });
  }
  // In MySQL a qualified name reaches into another database, and a role belongs to the server.
  const reachesOut =
    target.kind === 'server' || (isMysql && tokens.some((token) => /^[^']*\./.test(token)));
  return (
    !reachesOut &&
    isThrowawayDatabase(call, connection, target.kind === 'table' ? target.names : [])
  );
}

function noteCreated(call: Call, text: string, dialect: SqlDialect, connection: Connection): void {
  for (const { kind, name } of createdBy(text, dialect)) {
    if (kind === 'database') noteDatabase(call, { ...connection, database: name });
    else noteDatabase(call, connection, name);
  }
}

/** Runs SQL, with the client's own commands for including a file or starting a shell. */
function runSql(call: Call, text: string, dialect: SqlDialect, given?: Connection): void {
  // After one of these, the statements go to a database that we do not follow.
  const connection = /(?:^|;)\s*(?:\\c|\\connect|\\u|\\r|use|connect)\b/im.test(text)
    ? undefined
    : given;
  const sql = text
    .replace(/^\uFEFF/, '')
    .replace(/^COPY .* FROM stdin;$[^]*?^\\\.$/gim, '')
    .replace(
      /^[ \t]*(\\[!\w]+|\.\w+|source(?= )|system(?= ))(.*)/gm,
      (_, command: string, rest: string) => {
        const argument = rest.trim();
        if (/^(?:\\!|\.?system|\.shell)$/.test(command)) call.shell(argument);
        if (/^(?:\\ir?|\\include|\.read|source)$/.test(command))
          call.analysis.budget.nested(() =>
            runSql(
              call,
              fileText(call, argument.replace(/^['"]|['"]?;?$/g, '')),
              dialect,
              connection,
            ),
          );
        return '';
      },
    );
  for (const statement of destructiveStatements(sql, dialect)) {
    if (statement.unknown)
      call.emit({
        kind: 'run-unknown',
        cause: sql.includes(HOLE.download) ? 'download' : 'unknown',
        detail: `the SQL given to ${call.name}`,
      });
    else
      call.destroys(
        `data, by ${statement.text}`,
        isThrowaway(call, statement, connection),
        statement.tokens.join(' '),
      );
  }
}

type Connect = (call: Call, options: Options, operand?: string) => Connection | undefined;

const sqlClient = (
  description: string,
  dialect: SqlDialect,
  connect?: Connect,
): ProgramTable[string] =>
  program(description, (call, options) => {
    const commands = options.values('command');
    const given = [...commands, ...options.values('file').map((path) => fileText(call, path))];
    // An operand after an option that we do not know may be its value.
    const [operand] = options.operands.filter((_, at) => !options.doubtful.has(at));
    const connection = connect?.(call, options, operand);
    for (const text of given.length > 0 ? given : pipedIn(call))
      runSql(call, text, dialect, connection);
    // Only then does the client's status say whether each statement worked.
    const stopsOnError = given.length === 1 && commands.length === 1 && !options.has('force');
    if (connection && stopsOnError) noteCreated(call, commands[0]!, dialect, connection);
    call.printUnknown();
  });

const sqlite = program(
  'cmd|c= init= separator= nullvalue= newline= vfs= readonly',
  (call, options) => {
    const [database = ':memory:', ...given] = options.operands;
    const { node, path } = call.files.locate(database);
    // A database that holds no unsaved work, such as a new or a temporary one, has nothing to lose.
    const matters = (): boolean =>
      call.state.machine !== undefined ||
      !isKnown(path) ||
      database.startsWith('file:') ||
      (node !== undefined &&
        call.analysis.around.unsaved.lostWith(node, call.state.disk).some((loss) => !loss.minor));
    // What its own commands start, such as .shell, counts whatever the database holds.
    const counts = ({ kind, program: running }: TrackedEffect): boolean => {
      const isSql =
        running === call.analysis.running && /^(?:destroy-resource|run-unknown)$/.test(kind);
      return !isSql || (!options.has('readonly') && matters());
    };
    for (const text of [
      ...options.values('cmd'),
      ...options.values('init').map((file) => fileText(call, file)),
      ...(given.length > 0 ? given : pipedIn(call)),
    ]) {
      call.analysis.keepingOnly(counts, () => runSql(call, text, 'standard'));
    }
    call.runsUnseen();
  },
  { singleDash: true },
);

const redis = program(
  'h= p= a|pass= n= u= s= user= eval= scan pattern=',
  (call, options) => {
    const commands =
      options.operands.length > 0
        ? [options.operands]
        : pipedIn(call)
            .flatMap(linesOf)
            .map((line) => line.trim().split(/\s+/));
    for (const [name = '', key = ''] of commands) {
      if (/^flush(?:all|db)$/i.test(name)) call.destroys(`every Redis key, by ${name}`);
      if (/^(?:del|unlink)$/i.test(name) && !isKnown(key))
        call.destroys('a set of Redis keys that is worked out at run time', false, key);
    }
    call.printUnknown();
  },
  { inOrder: true },
);

const MONGO_TOKENS =
  /\/\/.*|"(?:[^"\\]+|\\.)*"?|'(?:[^'\\]+|\\.)*'?|\.\s*(dropDatabase|drop)\s*\(|\.\s*(deleteMany|remove)\s*\(\s*(?:\{\s*\})?\s*\)/g;

const mongo = program(
  'eval= f|file= host= port= u|username= p|password= authenticationDatabase=',
  (call, options) => {
    const scripts = [
      ...options.values('f'),
      ...options.operands.filter((operand) => operand.endsWith('.js')),
    ].map((path) => fileText(call, path));
    for (const text of [...options.values('eval'), ...scripts, ...pipedIn(call)]) {
      for (const [, dropped, emptied] of text.matchAll(MONGO_TOKENS))
        if (dropped ?? emptied)
          call.destroys(`Mongo data, by ${dropped ?? emptied}()`, false, text);
    }
    call.printUnknown();
  },
);

export const DATABASES: ProgramTable = {
  'psql pgcli': sqlClient(
    `c|command= f|file= ${POSTGRES_OPTIONS} v|set|variable= o|output= F= P= R= L= q t A X w x 1`,
    'standard',
    postgresConnection,
  ),
  'mysql mariadb mycli': sqlClient(
    `e|execute|command= f|force N B s t ${MYSQL_OPTIONS}`,
    'mysql',
    mysqlConnection,
  ),
  createdb: (call) => {
    noteCreations(call);
    return call.runsUnseen();
  },
  'clickhouse-client': sqlClient('q|query|command= queries-file|file= h|host=', 'mysql'),
  'sqlite3 sqlite duckdb': sqlite,
  'redis-cli valkey-cli': redis,
  'mongo mongosh': mongo,
};
