import { hasCode, LemnosError } from '../../../../base/errors.ts';
import { truncate } from '../../../../base/text.ts';
import type { Activity } from '../../../../engines/engine.ts';
import { createCommit } from '../../../../repo/commits.ts';
import { git } from '../../../../repo/git.ts';
import { snapshot } from '../../../../repo/snapshot.ts';
import { treeAfter } from '../../../../repo/tree-edits.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { BASE } from '../../../job/keys.ts';
import type { Workspace } from '../../../job/workspace.ts';
import { type Ending, failureOf } from '../../../transport/ending.ts';
import { documentsIn } from '../../../transport/files.ts';
import type { Checkpoint, JobPayload } from '../../../transport/payloads.ts';
import { fileWithSecret, masking, replacing } from '../../../transport/secrets.ts';
import type { JobResult } from '../../executor.ts';
import type { Progress } from '../protocol.ts';
import type { Task } from './activity.ts';

const SECRET_IN_CODE = 'secret-in-code';
/** Events come in bursts, and each burst is one checkpoint. */
const BURST_MS = 150;
const MAX_LIGHT_EVENTS = 200;
const MAX_ACTIVITY_CHARS = 500;
/** Matches a snapshot's id in a step's result, which the next worker needs in order to show a reviewer what changed. */
const SNAPSHOT = /(?<="tree":")[0-9a-f]{40,64}(?=")/g;

/** Whether an event says how a step is going. Those need no files, and go in heartbeats. */
const isLight = ({ type }: NewEvent) => type === 'turn-started' || type === 'usage' || type === 'working';

/** Puts an attempt's finished steps on the remote. It moves no branch, since agents' turns are guarded against that. */
export class Checkpoints {
  activity: Activity | undefined;
  readonly #task: Task<JobPayload>;
  readonly #workspace: Workspace;
  readonly #events: NewEvent[] = [];
  readonly #cleaned = new Map<string, string>();
  #pushed = 0;
  /** The commit of the last checkpoint, or else of the payload. */
  #previous: string;
  #head: string | undefined;
  #work: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(task: Task<JobPayload>, workspace: Workspace) {
    this.#task = task;
    this.#workspace = workspace;
    this.#previous = task.payload;
    this.#head = task.content.work;
  }

  add(event: NewEvent): void {
    this.#events.push(event);
    // A new job has merged what landed meanwhile. Commits without that merge would conflict with it.
    if (BASE.of(event)) this.#head = undefined;
    if (!isLight(event) || this.#events.length - this.#pushed > MAX_LIGHT_EVENTS)
      this.#timer ??= setTimeout(() => this.flush().catch(this.#task.giveUp), BURST_MS);
  }

  progress(): Progress {
    const { ref, name: worker, secrets } = this.#task;
    const rest = this.#events.slice(this.#pushed);
    const heavy = rest.findIndex((event) => !isLight(event));
    const activity = this.activity && { ...this.activity, text: truncate(this.activity.text, MAX_ACTIVITY_CHARS) };
    return masking(secrets)({
      ref,
      worker,
      pushed: this.#pushed,
      events: heavy < 0 ? rest : rest.slice(0, heavy),
      activity,
    });
  }

  /** Commits the worktree's code for the next checkpoints, or exactly what has passed. Nothing may be writing. */
  commitWork(result?: JobResult): Promise<string> {
    const reviewed = result?.outcome === 'passed' && result.commit;
    return this.#enqueue(async () => {
      const { checkout } = this.#workspace;
      const { repository, content } = this.#task;
      const { id, title } = content.spec.ticket;
      const tree = await (reviewed ? this.#refuseSecrets(`${reviewed}^{tree}`) : this.#clean(await snapshot(checkout)));
      // Without a repair's merge in its history, the same conflict would come again.
      const parents = [await this.#startingPoint()].concat(result?.mergedWith ?? []);
      const commit = { tree, parents, message: `wip(${id}): ${title}` };
      this.#work = await createCommit(checkout.top, { ...commit, identity: repository.identity });
      return this.#work;
    });
  }

  /** Resolves when the remote has all that was added so far. */
  flush(ending?: Ending<JobResult>): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#enqueue(() => this.#push([...this.#events], ending));
  }

  /** Pushes the last checkpoint. A secret ends the job without the steps that are not on the remote, but with their cost. */
  async finish(ending: Ending<JobResult> | undefined): Promise<void> {
    try {
      const result = ending && 'result' in ending && ending.result;
      if (result) result.commit = await this.commitWork(result);
      await this.flush(ending);
    } catch (error) {
      if (!hasCode(error, SECRET_IN_CODE)) throw error;
      const safe = this.#events.filter((event, index) => index < this.#pushed || isLight(event));
      await this.#push(safe, { failure: failureOf(error) });
      throw error;
    }
  }

  /** One failure fails all that comes after it, so that no step is pushed without its work. */
  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done;
    return done;
  }

  async #push(events: NewEvent[], ending: Ending<JobResult> | undefined): Promise<void> {
    if (events.length === this.#pushed && !ending) return;
    const { remote, ref, name: worker, content, secrets } = this.#task;
    const { project } = this.#workspace;
    // The documents are read before anything is awaited, so that they are as these events left them.
    const documents = documentsIn(project, content.spec);
    const work = this.#work ?? (await this.#startingPoint());
    const snapshots = new Map<string, string>();
    for (const tree of new Set(JSON.stringify(events).match(SNAPSHOT))) {
      if (this.#cleaned.has(tree) || (await git(project.root, ['cat-file', '-t', tree])) === 'tree')
        snapshots.set(tree, await this.#clean(tree));
    }
    const checkpoint: Checkpoint = replacing([...snapshots])({ ref, worker, events, work, ending });
    const objects = { commits: [work], trees: [...snapshots.values()], previous: this.#previous };
    this.#previous = await remote.send(ref, { content: checkpoint, documents, ...objects }, secrets);
    this.#pushed = events.length;
  }

  /** Reduces a snapshot to the work. A snapshot holds all that git does not ignore, which may include the copy list. */
  async #clean(tree: string): Promise<string> {
    const { checkout, outsideWork } = this.#workspace;
    const range = { from: await this.#startingPoint(), to: tree, ignoring: outsideWork };
    const cleaned = this.#cleaned.get(tree) ?? (await this.#refuseSecrets(await treeAfter(checkout, range)));
    this.#cleaned.set(tree, cleaned);
    return cleaned;
  }

  /** Returns `tree`, unless its new code holds a secret. Code cannot be masked. */
  async #refuseSecrets(tree: string): Promise<string> {
    const { secrets } = this.#task;
    const file = await fileWithSecret(this.#workspace.checkout.top, await this.#startingPoint(), tree, secrets);
    if (!file) return tree;
    const message = `An agent wrote one of its worker's secrets into ${file}, so that step was not sent.`;
    throw new LemnosError(SECRET_IN_CODE, masking(secrets)(message));
  }

  /** The commit at HEAD before the first turn. A later HEAD might be an agent's own commit, with anything in it. */
  async #startingPoint(): Promise<string> {
    this.#head ??= await git(this.#workspace.checkout.top, ['rev-parse', 'HEAD']);
    return this.#head;
  }
}
