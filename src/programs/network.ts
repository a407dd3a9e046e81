import { HOLE } from '../holes.ts';
import { taintOf, type Call } from '../shell/call.ts';
import { sendToNetwork } from '../shell/secrets.ts';
import { childOf } from '../world/paths.ts';
import { Stream } from '../world/stream.ts';
import { lastName } from './transfer.ts';
import { parseOptions } from './options.ts';
import { program, type ProgramTable } from './table.ts';

const DOWNLOAD = new Stream(HOLE.download, { taint: HOLE.download });
const fileNameOf = (url: string): string => lastName(url.replace(/[?#].*/s, '')) || 'index.html';

function send(call: Call, destination: string | undefined, items: (Stream | string)[]): void {
  sendToNetwork(call.state, destination ?? 'the network', taintOf(items));
}

function receive(call: Call, outputs: string[]): void {
  for (const path of outputs.length > 0 ? outputs : ['-']) {
    if (path === '-') call.print(DOWNLOAD);
    else call.files.write(path, DOWNLOAD);
  }
}

const curl = program(
  `o|output= O|remote-name output-dir= create-dirs d|data|data-ascii|data-binary|data-urlencode|json= data-raw= F|form= T|upload-file= H|header= X|request= u|user=
  A|user-agent= b|cookie= c|cookie-jar= D|dump-header= e|referer= w|write-out= m|max-time= connect-timeout= retry= retry-delay= x|proxy= K|config= E|cert= key= cacert= url= r|range= resolve= proto=`,
  (call, options) => {
    const urls = [...options.values('url'), ...options.operands];
    const fields = [...options.values('d'), ...options.values('F')];
    const uploads = [
      ...fields.flatMap((value) => /^[\w.-]*(?:=?@|=<)([^;]+)/.exec(value)?.[1] ?? []),
      ...options.values('T'),
    ];
    // A value from .env in a header or a login is a key being used, not given away.
    const identity = ['H', 'u', 'b']
      .flatMap((name) => options.values(name))
      .map((value) => value.replaceAll(HOLE.dotenv, ''));
    send(call, urls[0], [
      ...uploads.map((path) => call.files.read(path)),
      ...urls,
      ...fields,
      ...options.values('data-raw'),
      ...identity,
    ]);
    for (const path of [...options.values('c'), ...options.values('D')])
      if (path !== '-') call.files.write(path, Stream.UNKNOWN);
    const names = [...options.values('o'), ...(options.has('O') ? urls.map(fileNameOf) : [])];
    receive(
      call,
      names.map((name) =>
        options.has('output-dir') ? childOf(options.value('output-dir')!, name) : name,
      ),
    );
  },
);

const wget = program(
  'O|output-document= P|directory-prefix= o|output-file= post-file|body-file= post-data|body-data= header= U|user-agent= T|timeout= t|tries= spider N|timestamping',
  (call, options) => {
    send(call, options.operands[0], [
      ...options.values('post-file').map((path) => call.files.read(path)),
      ...options.values('post-data'),
      ...options.operands,
    ]);
    if (options.has('spider')) return;
    // wget picks a new name rather than replace a file.
    const names = options.operands
      .map((url) => childOf(options.value('P') ?? '.', fileNameOf(url)))
      .filter((path) => options.has('N') || !call.files.node(path));
    if (options.has('O') || names.length > 0)
      receive(call, options.has('O') ? options.values('O') : names);
  },
);

const SSH_OPTIONS = 'B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w= G V N';

const ssh = program(
  SSH_OPTIONS,
  (call, options) => {
    const [host, ...rest] = options.operands;
    if (host === undefined || options.has('G', 'V', 'N')) return call.printUnknown();
    // Options may follow the host as well.
    const command = parseOptions(rest, SSH_OPTIONS, { inOrder: true }).operands;
    send(call, host, [call.state.input, ...command]);
    call.shell(command.length > 0 ? command.join(' ') : 'sh', { machine: host });
    return undefined;
  },
  { inOrder: true },
);

export const NETWORK: ProgramTable = {
  curl,
  wget,
  ssh,
  'http https xh': program('o|output= a|auth=', (call, options) => {
    const uploads = options.operands
      .flatMap((word) => /^[\w.-]*[=:]*@(.+)/.exec(word)?.[1] ?? [])
      .map((path) => call.files.read(path));
    send(
      call,
      options.operands.find((word) => /[./:]|localhost/.test(word)),
      [call.state.input, ...uploads, ...options.operands],
    );
    receive(call, options.values('o'));
  }),
  'nc ncat netcat telnet socat mail sendmail mutt sftp ftp': program(
    'p= w= q= s= e= c= i=',
    (call, options) => {
      send(call, options.operands[0], [call.state.input]);
      receive(call, []);
    },
  ),
  'dig nslookup host ping': (call) => {
    send(call, undefined, call.args);
    call.printUnknown();
  },
};
