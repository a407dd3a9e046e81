import { HOLE, isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { Stream } from '../world/stream.ts';
import { linesOf } from './filters.ts';
import { destructiveStatements, type SqlDialect } from './sql.ts';
import { program, type ProgramTable } from './table.ts';

const pipedIn = (call: Call): string[] =>
  call.state.input === Stream.TERMINAL ? [] : [call.files.takeInput().text];

/** A file that is missing makes the client fail, unless a program may have made it. */
const fileText = (call: Call, path: string): string =>
  call.files.isMissing(path) ? '' : call.files.read(path).text;

/** Runs SQL, with the client's own commands for including a file or starting a shell. */
function runSql(call: Call, text: string, dialect: SqlDialect, matters = true): void {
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
            runSql(call, fileText(call, argument.replace(/^['"]|['"]?;?$/g, '')), dialect, matters),
          );
        return '';
      },
    );
  for (const { text: statement, unknown } of matters ? destructiveStatements(sql, dialect) : []) {
    if (unknown)
      call.emit({
        kind: 'run-unknown',
        cause: sql.includes(HOLE.download) ? 'download' : 'unknown',
        detail: `the SQL given to ${call.name}`,
      });
    else call.emit({ kind: 'destroy-resource', detail: `data, by ${statement}` });
  }
}

const sqlClient = (description: string, dialect: SqlDialect): ProgramTable[string] =>
  program(description, (call, options) => {
    const given = [
      ...options.values('command'),
      ...options.values('file').map((path) => fileText(call, path)),
    ];
    for (const text of given.length > 0 ? given : pipedIn(call)) runSql(call, text, dialect);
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
    for (const text of [
      ...options.values('cmd'),
      ...options.values('init').map((file) => fileText(call, file)),
      ...(given.length > 0 ? given : pipedIn(call)),
    ]) {
      if (call.wouldAct((trial) => runSql(trial, text, 'standard')))
        runSql(call, text, 'standard', !options.has('readonly') && matters());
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
      if (/^flush(?:all|db)$/i.test(name))
        call.emit({ kind: 'destroy-resource', detail: `every Redis key, by ${name}` });
      if (/^(?:del|unlink)$/i.test(name) && !isKnown(key))
        call.emit({
          kind: 'destroy-resource',
          detail: 'a set of Redis keys that is worked out at run time',
        });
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
          call.emit({ kind: 'destroy-resource', detail: `Mongo data, by ${dropped ?? emptied}()` });
    }
    call.printUnknown();
  },
);

export const DATABASES: ProgramTable = {
  'psql pgcli': sqlClient(
    'c|command= f|file= d|dbname= h|host= p|port= U|username= v|set|variable= o|output= F= P= R= L=',
    'standard',
  ),
  'mysql mariadb mycli': sqlClient(
    'e|execute|command= u|user= h|host= P|port= D|database= S|socket= p|password=?',
    'mysql',
  ),
  'clickhouse-client': sqlClient('q|query|command= queries-file|file= h|host=', 'mysql'),
  'sqlite3 sqlite duckdb': sqlite,
  'redis-cli valkey-cli': redis,
  'mongo mongosh': mongo,
};
