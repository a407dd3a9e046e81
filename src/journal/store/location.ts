import { existsSync, lstatSync, readFileSync, renameSync } from 'node:fs';
import type { Folders } from '../../folders.ts';
import { namesIn, quietly, sha256, writePrivate } from '../../store/private-files.ts';
import { onDisk, type BytePath } from '../names.ts';
import { JOURNAL_VERSION } from './ledger.ts';

/** What a project's folder in the store says about the project. */
export interface Label {
  version: number;
  root: BytePath;
  identity?: string;
  /** The project has been renamed, and its ledger still has this name. */
  formerRoot?: BytePath;
}

export const journalFolder = (folders: Folders): string => `${folders.state}/journal`;

const projectsFolder = (folders: Folders): string => `${journalFolder(folders)}/projects`;

export const folderFor = (folders: Folders, root: BytePath): string =>
  `${projectsFolder(folders)}/${sha256(root).slice(0, 16)}`;

/** Stays the same when a folder is renamed, and differs for a new one of the same name. */
export function identityOfFolder(path: BytePath): string | undefined {
  const stats = quietly(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));
  return stats?.isDirectory() ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
}

export const readLabel = (folder: string): Label | undefined =>
  quietly(() => JSON.parse(readFileSync(`${folder}/project.json`, 'utf8')) as Label);

export function writeLabel(folder: string, root: BytePath): void {
  const label: Label = { version: JOURNAL_VERSION, root, identity: identityOfFolder(root) };
  writePrivate(`${folder}/project.json`, JSON.stringify(label));
}

export function storedProjects(folders: Folders): { folder: string; label?: Label }[] {
  return namesIn(projectsFolder(folders))
    .map((name) => `${projectsFolder(folders)}/${name}`)
    .map((folder) => ({ folder, label: readLabel(folder) }));
}

/** If the project had a journal under another name, gives that journal the new one. */
export function adoptRenamed(folders: Folders, root: BytePath): void {
  const folder = folderFor(folders, root);
  const identity = existsSync(folder) ? undefined : identityOfFolder(root);
  if (identity === undefined) return;
  const former = storedProjects(folders).find(
    ({ label }) => label?.identity === identity && identityOfFolder(label.root) !== identity,
  );
  // Of two hooks that race to do this, one wins, and both go on.
  if (!former?.label) return;
  const label: Label = {
    ...former.label,
    root,
    formerRoot: former.label.formerRoot ?? former.label.root,
  };
  quietly(() => {
    renameSync(former.folder, folder);
    writePrivate(`${folder}/project.json`, JSON.stringify(label));
  });
}
