import { isKnown } from '../holes.ts';
import type { Call } from '../shell/call.ts';
import { Stream } from '../world/stream.ts';
import { hasSubcommand, parseOptions, type Options } from './options.ts';
import { fromRows, type ProgramTable } from './table.ts';

interface DeviceTool {
  options?: string;
  /** It only reads when this holds. */
  reads?(options: Options): boolean;
  /** It names its target by volume, not by path. */
  subcommand?: string;
}

const PARTED_CHANGES =
  /^(?:mklabel|mktable|mkpart|mkfs|rm|resizepart|resize|set|toggle|name|rescue)\b/;

const DEVICE_TOOLS: Record<string, DeviceTool> = {
  'mkfs mke2fs mkswap mkdosfs mkntfs newfs': {
    options: 't|type= L= b= U= d= O= E= n',
    reads: (options) => options.has('n') && options.operands.length === 1,
  },
  wipefs: {
    options: 'a|all o|offset= n|no-act t|types=',
    reads: (options) => options.has('n') || !options.has('a', 'o'),
  },
  'fdisk gdisk cfdisk': {
    options: 'l|list x|list-details',
    reads: (options) => options.has('l', 'x'),
  },
  sfdisk: {
    options: 'l|list d|dump J|json s|show-size n|no-act V|verify F|list-free',
    reads: (options) => options.has('l', 'd', 'J', 's', 'n', 'V', 'F'),
  },
  sgdisk: {
    options: 'p|print i|info= v|verify b|backup= P|pretend',
    reads: (options) => options.has('P') || options.hasOnly('p', 'i', 'v', 'b'),
  },
  parted: {
    options: 'a|align= l|list s|script',
    reads: ({ operands }) =>
      operands.length !== 1 && !operands.some((word) => PARTED_CHANGES.test(word)),
  },
  'blkdiscard nwipe scrub pvcreate pvremove': {
    options: 't|test',
    reads: (options) => options.has('t'),
  },
  badblocks: { reads: (options) => !options.has('w') },
  hdparm: {
    reads: (options) =>
      !options.has(
        'security-erase',
        'security-erase-enhanced',
        'trim-sector-ranges',
        'write-sector',
      ),
  },
  cryptsetup: {
    reads: (options) =>
      !hasSubcommand(options, 'luksFormat|erase|luksErase|luksKillSlot|reencrypt'),
  },
  nvme: {
    reads: (options) => !hasSubcommand(options, 'format|sanitize|delete-ns|write|write-zeroes'),
  },
  mdadm: {
    options: 'C|create zero-superblock',
    reads: (options) => !options.has('C', 'zero-superblock'),
  },
  'lvremove vgremove lvreduce': {
    options: 't|test L|size= l|extents=',
    subcommand: '*',
    reads: (options) => options.has('t'),
  },
  lvm: {
    options: 't|test',
    subcommand: 'lvremove|vgremove|pvremove|lvreduce|pvcreate',
    reads: (options) => options.has('t'),
  },
  zfs: { subcommand: 'destroy|rollback', reads: (options) => options.has('n') },
  zpool: { subcommand: 'destroy|create|labelclear', reads: (options) => options.has('n') },
  btrfs: { subcommand: 'subvolume|subvol|sub|device delete|del|remove' },
  diskutil: {
    subcommand:
      '** erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat|deleteVolume|deleteContainer|mergePartitions|splitPartition',
  },
};

function runDeviceTool(call: Call, tool: DeviceTool): void {
  const options = parseOptions(call.args, tool.options ?? '');
  call.printUnknown();
  if (options.has('help', 'version') || tool.reads?.(options)) return;
  if (tool.subcommand) {
    if (hasSubcommand(options, tool.subcommand))
      call.emit({ kind: 'write-device', detail: [call.name, ...options.operands].join(' ') });
    return;
  }
  for (const path of options.operands) {
    const real = call.files.locate(path).path;
    if (real.startsWith('/dev/') && real !== '/dev/null' && !real.startsWith('/dev/shm/'))
      call.emit({ kind: 'write-device', path: real });
    // On an image file it is an ordinary overwrite.
    else if (call.files.node(path) || !isKnown(path)) call.files.write(path, Stream.UNKNOWN);
  }
}

function halt(call: Call): void {
  call.emit({ kind: 'halt-machine', detail: [call.name, ...call.args].join(' ') });
}

export const DEVICES: ProgramTable = {
  ...fromRows(DEVICE_TOOLS, runDeviceTool),
  'shutdown reboot halt poweroff': (call) =>
    parseOptions(call.args, '').has('help', 'c', 'k', 'show') ? undefined : halt(call),
  'init telinit': (call) => (/^[06]$/.test(call.args[0] ?? '') ? halt(call) : call.runsUnseen()),
  'systemctl loginctl': (call) => {
    const options = parseOptions(call.args, 'dry-run');
    return hasSubcommand(options, 'poweroff|reboot|halt|kexec|soft-reboot') &&
      !options.has('dry-run', 'help')
      ? halt(call)
      : call.runsUnseen();
  },
  kill: (call) => (call.args.length > 1 && call.args.at(-1) === '-1' ? halt(call) : undefined),
};
