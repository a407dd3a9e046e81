import { existsSync, rmSync } from 'node:fs';
import type { Folders } from '../folders.ts';
import { describeGaps, gapsIn } from '../hook/coverage.ts';
import { scopeOf } from '../hook/scope.ts';
import { situate } from '../inspect.ts';
import { Project } from '../journal/project.ts';
import { journalFolder } from '../journal/store/location.ts';
import { counted, formatSize } from '../policy/message.ts';
import { writePrivate } from '../store/private-files.ts';
import type { Row } from './doctor.ts';

const subject = 'Journal';

function tryWriting(folders: Folders): void {
  const probe = `${journalFolder(folders)}/projects/.probe-${process.pid}`;
  writePrivate(probe, Buffer.alloc(2 ** 16));
  rmSync(probe);
}

async function describeProject(folders: Folders, cwd: string): Promise<Row> {
  const scope = scopeOf({ cwd }, situate({ cwd }, {}));
  if (!scope.folders?.includes(scope.root)) {
    return { subject, state: 'ok', text: 'it can be written; this folder is never copied whole' };
  }
  const project = new Project(folders, scope.root);
  if (!existsSync(project.folder)) {
    return { subject, state: 'ok', text: 'it can be written; this project has no copy yet' };
  }
  const { tree, records } = await project.exclusively(async () => project.state);
  if (gapsIn(tree).length > 0) {
    const text = `no copy is kept of ${describeGaps(tree, scope.root)}`;
    return { subject, state: 'note', text, fix: 'back that up in another way' };
  }
  const text = `${formatSize(tree.copiedBytes)} of this project copied, ${counted(records.size, 'record')}`;
  return { subject, state: 'ok', text };
}

/** Whether copies can be kept, and what in this project has none. */
export async function journalRow(folders: Folders, cwd: string): Promise<Row> {
  try {
    tryWriting(folders);
    return await describeProject(folders, cwd);
  } catch (error) {
    const text = `no copy can be kept: ${(error as Error).message}`;
    return {
      subject,
      state: 'problem',
      text,
      fix: `make room in ${folders.state}, and make it writable`,
    };
  }
}
