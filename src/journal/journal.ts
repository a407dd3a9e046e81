import type { Environment, Folders } from '../folders.ts';
import { quietly, sha256 } from '../store/private-files.ts';
import type { Knowledge } from '../world/knowledge.ts';
import { markOf, OpenCalls, type Call, type Forecast } from './calls.ts';
import type { Conversation } from './conversation.ts';
import { knowledgeOf } from './knowledge.ts';
import { lookAndRecord, type Occasion } from './looking.ts';
import type { BytePath } from './names.ts';
import { noticeFor } from './notices.ts';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';
import type { Item, RecordHead } from './records.ts';
import { isRecent, mayBeStarting, suspectsAmong } from './suspects.ts';
import { tidyIfDue } from './tidy.ts';

/** What a look before a call covers. */
export interface Scope extends Pick<Occasion, 'folders' | 'named' | 'excluded'> {
  root: BytePath;
  workTree: BytePath;
}

/** How the hook knows a call, and what became of its question. */
export interface CallTicket {
  /** The host's id for the call, or else its input. */
  key: string;
  /** `answered`: a person has let it through. `open`: the host is about to ask them. */
  question?: 'answered' | 'open';
}

/** The journal as one hook event of one conversation uses it. It never throws. */
export class Journal {
  /** For the user and the model. */
  readonly notices: string[] = [];
  /** Why something that should have been stored was not. */
  failure?: Error;
  /** The project, once it has been looked at. */
  project?: Project;
  private readonly began = Date.now();
  private readonly calls: OpenCalls;
  private readonly onDelivery: (() => void)[] = [];
  private hasBegun = false;
  private readonly told = new Set<string>();

  constructor(
    private readonly projects: Projects,
    private readonly folders: Folders,
    private readonly env: Environment,
    readonly conversation: Conversation,
  ) {
    this.calls = new OpenCalls(folders);
  }

  get knowledge(): Knowledge {
    return knowledgeOf(this.project, this.conversation);
  }

  /** Brings the copies up to date, and tells of what this conversation's earlier calls lost. */
  async look(scope: Scope): Promise<void> {
    await this.visit(scope.root, scope);
  }

  /**
   * For a host that never says when a call is over: compares at the next call, even a reading one.
   */
  async catchUp(): Promise<void> {
    const calls = quietly(() => this.calls.ofConversation(this.conversation.id)) ?? [];
    const roots = new Set(calls.filter((call) => !call.overdue).map((call) => call.root));
    for (const root of roots) await this.visit(root, {});
  }

  /** Notes that a call is about to run. Gives its id, by which `undo` finds what it lost. */
  begin(scope: Scope, forecast: Forecast, ticket: CallTicket): string {
    const call = this.newCall(scope, forecast, ticket);
    this.hasBegun = true;
    try {
      this.calls.open(call);
    } catch (error) {
      this.failure ??= error as Error;
    }
    return call.id;
  }

  /** Looks again after a call. Gives false if the journal has not heard of it. */
  async end(key: string): Promise<boolean> {
    const calls = quietly(() => this.calls.ofConversation(this.conversation.id, key)) ?? [];
    const call = calls.find(({ returned }) => !returned);
    if (call) await this.visit(call.root, {}, { ...call, state: 'ended' });
    return call !== undefined;
  }

  /** Looks again after a call whose start could not be noted, as on a full disk. */
  async endUnannounced(scope: Scope, forecast: Forecast): Promise<void> {
    const call = this.newCall(scope, forecast, { key: '' });
    await this.visit(scope.root, scope, { ...call, state: 'ended' });
  }

  /** Says something once in a conversation. */
  sayOnce(topic: string, text: string): void {
    if (this.conversation.has('said', topic)) return;
    this.notices.push(text);
    this.onDelivery.push(() => this.conversation.note('said', topic));
  }

  /** Call it once the reply is out. A hook that dies before then leaves the telling to the next. */
  async delivered(): Promise<void> {
    for (const step of this.onDelivery.splice(0)) quietly(step);
    if (this.project) await tidyIfDue(this.project, this.env).catch(() => {});
  }

  private newCall(
    { root, workTree }: Scope,
    forecast: Forecast,
    { key, question }: CallTicket,
  ): Call {
    const { conversation } = this;
    const began = Date.now();
    const id = sha256(`${began} ${process.pid} ${Math.random()}`).slice(0, 10);
    return {
      ...forecast,
      version: 2,
      id,
      name: OpenCalls.prefixOf(root, conversation.id, key) + id,
      conversation: conversation.id,
      root,
      workTree,
      began,
      serial: this.project?.state.serial,
      asked: question !== undefined,
      state: question === 'open' && conversation.hasAfterEvents ? 'asked' : 'open',
    };
  }

  private async visit(root: BytePath, scope: Partial<Scope>, ended?: Call): Promise<void> {
    const project = this.projects.get(this.folders, root);
    try {
      await project.exclusively(async () => {
        const open = this.calls.ofProject(root);
        for (const call of ended ? [ended] : open) call.serial ??= project.state.serial;
        const suspects = suspectsAmong(open, ended);
        const occasion = { ...scope, env: this.env, suspects, ended, waitingSince: this.began };
        const look = await lookAndRecord(project, occasion);
        this.project = project;
        this.failure ??= look.failure;
        if (ended) claimRecords(project, ended);
        for (const call of ended ? [ended] : open) this.settle(project, call);
        project.commit();
      });
    } catch (error) {
      this.failure ??= error as Error;
      if (this.project === project) this.project = undefined;
      // The calls stay open, so that the next look lays what it finds at their door.
      this.onDelivery.length = 0;
    }
  }

  /** Tells of a call's losses, and then closes it or lets it wait for its end. */
  private settle(project: Project, call: Call): void {
    const isOwn = call.conversation === this.conversation.id;
    const hasEnded = call.state === 'ended';
    if ((call.overdue && !hasEnded) || (!isOwn && isRecent(call))) return;
    if (isOwn && call.state !== 'asked' && !this.told.has(call.id)) {
      const records = recordsOf(project, call).map((head): [RecordHead, Item[]] => [
        head,
        quietly(() => project.itemsOf(head)) ?? [],
      ]);
      const notice = noticeFor(call, records, project);
      if (notice) this.notices.push(notice);
      if (notice) this.told.add(call.id);
    }
    const { serial } = project.state;
    const awaitsEnd = !hasEnded && !call.returned && (!isOwn || this.conversation.hasAfterEvents);
    const keepsRunning = call.background && call.state !== 'asked' && isRecent(call);
    this.onDelivery.push(() => {
      if (awaitsEnd) this.calls.update({ ...call, overdue: true });
      else if (keepsRunning) this.calls.update({ ...call, state: 'open', returned: true, serial });
      else if (!hasEnded && !this.hasBegun && mayBeStarting(call)) {
        this.calls.update({ ...call, serial });
      } else this.calls.close(call);
    });
  }
}

function recordsSince({ state }: Project, { serial = 0 }: Call): RecordHead[] {
  if (state.serial <= serial) return [];
  return [...state.records.values()].filter((head) => head.serial >= serial && !head.spent);
}

const recordsOf = (project: Project, call: Call): RecordHead[] =>
  recordsSince(project, call).filter((head) => head.calls.some(({ id }) => id === call.id));

/** Other looks may have come upon a call's changes before we knew that it was running. */
function claimRecords(project: Project, call: Call): void {
  for (const head of recordsSince(project, call)) {
    const own = head.calls.find(({ id }) => id === call.id);
    const isAnothers = !own && head.calls.some(({ state }) => state === 'ended');
    if (isAnothers || own?.state === 'ended') continue;
    const others = head.calls.filter((mark) => mark !== own);
    const earlier = others.filter(({ state }) => state === 'ended');
    const calls = [...earlier, markOf(call), ...others.filter((mark) => !earlier.includes(mark))];
    project.state.records.set(head.id, { ...head, calls });
  }
}
