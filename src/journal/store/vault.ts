import { constants, existsSync, linkSync, promises, renameSync, rmSync, statSync } from 'node:fs';
import type { Environment } from '../../folders.ts';
import { makePrivateFolder, temporaryName, writePrivate } from '../../store/private-files.ts';
import { parentOf } from '../../world/paths.ts';
import { onDisk, toBytePath, type BytePath } from '../names.ts';
import { formatOf, type Format } from './blobs.ts';
import { Git } from './git.ts';

const LOOSE_OBJECT = /\/objects\/([\da-f]{2})\/([\da-f]{38}|[\da-f]{62})$/;
const PACK_FILE = /\/objects\/pack\/(\w+-([\da-f]{40}|[\da-f]{64})\.(?:pack|idx|rev))$/;
const LFS_OBJECT = /\/lfs\/objects\/[\da-f]{2}\/[\da-f]{2}\/([\da-f]{64})$/;

/** Where a file of a repository goes in the vault, if it is one that git never changes. */
export function vaultNameOf(path: BytePath): string | undefined {
  const [, prefix, rest] = LOOSE_OBJECT.exec(path) ?? [];
  if (rest) return `${formatOf(prefix + rest)}/objects/${prefix}/${rest}`;
  const [, pack, packId] = PACK_FILE.exec(path) ?? [];
  if (packId) return `${formatOf(packId)}/objects/pack/${pack}`;
  const [, large] = LFS_OBJECT.exec(path) ?? [];
  return large && `lfs/${large}`;
}

/** The objects of all the project's repositories, as hard links in a bare repository of our own. */
export class Vault {
  constructor(readonly folder: string) {}

  pathOf = (name: string): string => `${this.folder}/${name}`;

  objectsFolder = (format: Format): string => this.pathOf(`${format}/objects`);

  has(name: string, size: number): boolean {
    return statSync(this.pathOf(name), { throwIfNoEntry: false })?.size === size;
  }

  /** Gives false where a link cannot be made, as from another disk. */
  link(path: BytePath, name: string): boolean {
    const target = this.pathOf(name);
    makePrivateFolder(parentOf(target));
    rmSync(target, { force: true });
    try {
      linkSync(onDisk(path), target);
      return true;
    } catch {
      return false;
    }
  }

  async copy(path: BytePath, name: string): Promise<void> {
    const temporary = temporaryName(this.pathOf('new'));
    try {
      await promises.copyFile(onDisk(path), temporary, constants.COPYFILE_FICLONE);
      renameSync(temporary, this.pathOf(name));
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  git(format: Format, env: Environment): Git {
    const folder = this.pathOf(format);
    if (!existsSync(`${folder}/HEAD`)) {
      for (const name of ['objects', 'refs']) makePrivateFolder(`${folder}/${name}`);
      const config = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`;
      writePrivate(`${folder}/config`, config);
      writePrivate(`${folder}/HEAD`, 'ref: refs/heads/none\n');
    }
    return new Git({ gitDirectory: toBytePath(folder), workTree: toBytePath(folder) }, env);
  }

  /** The size of each of these blobs that the vault has. */
  async sizesOf(ids: string[], env: Environment): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    for (const [format, some] of byFormat(ids)) {
      const check = ['cat-file', '--batch-check', '--buffer'];
      for (const line of await this.git(format, env).lines(check, some)) {
        const [id = '', type, size] = line.split(' ');
        if (type === 'blob') sizes.set(id, Number(size));
      }
    }
    return sizes;
  }

  /** The content of each of these blobs that the vault has. */
  async read(ids: string[], env: Environment): Promise<Map<string, Buffer>> {
    const contents = new Map<string, Buffer>();
    for (const [format, some] of byFormat(ids)) {
      const input = `${some.join('\n')}\n`;
      const output = await this.git(format, env).bytes(['cat-file', '--batch', '--buffer'], input);
      for (let at = 0; at < output.length;) {
        const start = output.indexOf('\n', at) + 1;
        const [id = '', type, size] = output.toString('latin1', at, start - 1).split(' ');
        at = size === undefined ? start : start + Number(size) + 1;
        if (type === 'blob') contents.set(id, output.subarray(start, at - 1));
      }
    }
    return contents;
  }
}

function byFormat(ids: string[]): [Format, string[]][] {
  const formats = new Set(ids.map(formatOf));
  return [...formats].map((format) => [format, ids.filter((id) => formatOf(id) === format)]);
}
