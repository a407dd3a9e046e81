import type { Environment, Folders } from '../../folders.ts';
import { remembered } from '../../remembered.ts';
import { isInside } from '../../world/paths.ts';
import { OpenCalls } from '../calls.ts';
import { lookAndRecord } from '../looking.ts';
import { toBytePath, type BytePath } from '../names.ts';
import { Project } from '../project.ts';
import { itemsOfCheckpoint, readCheckpoints, spendCheckpoint } from '../store/checkpoints.ts';
import { adoptRenamed, storedProjects } from '../store/location.ts';
import { suspectsAmong } from '../suspects.ts';
import { momentsOf, momentWith, type Moment } from './moments.ts';

/** Compares the project with the last look, for the calls whose end no hook has seen. */
export async function lookNow(
  project: Project,
  env: Environment,
  named?: BytePath[],
): Promise<void> {
  const suspects = suspectsAmong(new OpenCalls(project.folders).ofProject(project.root));
  await lookAndRecord(project, { env, suspects, named });
  project.commit();
}

/** All that has been lost in and around some places. */
export class Timeline {
  private readonly projects = new Map<BytePath, Promise<Project>>();

  constructor(
    private readonly folders: Folders,
    private readonly env: Environment,
    /** The project that the user is in, and any paths that they have named. */
    private readonly places: BytePath[],
  ) {
    adoptRenamed(folders, places[0]!);
  }

  /** The newest first. */
  async moments(): Promise<Moment[]> {
    const isNear = (root: BytePath): boolean =>
      this.places.some((place) => isInside(place, root) || isInside(root, place));
    const ofJournals = await this.inJournals(isNear);
    const ofCheckpoints = this.inCheckpoints().filter(
      (moment) => isNear(moment.project.root) || moment.items().some(({ path }) => isNear(path)),
    );
    return [...ofJournals, ...ofCheckpoints].toSorted(
      (a, b) => Date.parse(b.time) - Date.parse(a.time),
    );
  }

  /** The moment whose id starts so, in whichever project. */
  async find(id: string): Promise<Moment | undefined> {
    const isHere = (root: BytePath): boolean => isInside(this.places[0]!, root);
    const [here] = await this.inJournals(isHere, id);
    const old = this.inCheckpoints().find((moment) => moment.id.startsWith(id));
    return here ?? old ?? (await this.inJournals(() => true, id))[0];
  }

  private async inJournals(isWanted: (root: BytePath) => boolean, id?: string): Promise<Moment[]> {
    const moments: Moment[][] = [];
    for (const { label } of storedProjects(this.folders)) {
      const root = label?.root;
      if (root === undefined || !isWanted(root)) continue;
      const project = await remembered(this.projects, root, () => this.open(root));
      moments.push(id === undefined ? momentsOf(project) : [momentWith(project, id) ?? []].flat());
    }
    return moments.flat();
  }

  private async open(root: BytePath): Promise<Project> {
    const project = new Project(this.folders, root);
    const isHere = this.places.some((place) => isInside(place, root));
    const hasCalls = new OpenCalls(this.folders).ofProject(root).some((call) => !call.overdue);
    await project.exclusively(async () => {
      // What is stored can be listed even where nothing more can be.
      if (isHere || hasCalls) await lookNow(project, this.env).catch(() => {});
    });
    return project;
  }

  private inCheckpoints(): Moment[] {
    return readCheckpoints(this.folders).map((checkpoint) => ({
      id: checkpoint.id,
      time: checkpoint.time,
      label: checkpoint.action,
      byCall: true,
      worth: 'work',
      spent: checkpoint.spent === true,
      project: new Project(this.folders, toBytePath(checkpoint.project)),
      items: () => itemsOfCheckpoint(checkpoint, this.folders),
      spend: () => spendCheckpoint(this.folders, checkpoint),
    }));
  }
}
