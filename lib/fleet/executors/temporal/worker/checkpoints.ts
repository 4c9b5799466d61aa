import { LemnosError } from '../../../../base/errors.ts';
import { createCommit } from '../../../../repo/commits.ts';
import { git, tryGit } from '../../../../repo/git.ts';
import { snapshot, withIndexCopy } from '../../../../repo/snapshot.ts';
import type { Workspace } from '../../../job/workspace.ts';
import type { Repository } from '../../../repository.ts';
import type { JobSpec } from '../../executor.ts';
import { isSentToWorkers, readFiles } from '../files.ts';
import { commitPayload } from '../payload.ts';
import type { Checkpoint, JobPayload } from '../protocol.ts';
import { masking, replacing } from '../secrets.ts';

export const SECRET_IN_CODE = 'secret-in-code';

/** Matches a snapshot's id in a step's result, which the next worker needs in order to show a reviewer what changed. */
const SNAPSHOT = /(?<="tree":")[0-9a-f]{40,64}(?=")/g;

interface Work {
  tree: string;
  commit: string;
}

/**
 * Turns a worktree into commits that are safe to send. It moves no branch, since agents' turns are guarded against
 * that.
 */
export class Checkpoints {
  readonly #repository: Repository;
  readonly #workspace: Workspace;
  readonly #spec: JobSpec;
  readonly #secrets: string[];
  readonly #cleaned = new Map<string, string>();
  #previous: string;
  #head: Promise<string> | undefined;
  #work: Promise<Work | undefined> = Promise.resolve(undefined);

  /** `start` is the commit of the payload that the worker began from. */
  constructor(
    repository: Repository,
    workspace: Workspace,
    { spec, work }: JobPayload,
    start: string,
    secrets: string[],
  ) {
    this.#repository = repository;
    this.#workspace = workspace;
    this.#spec = spec;
    this.#previous = start;
    this.#secrets = secrets;
    this.#head = Promise.resolve(work);
  }

  /** Call it once a new job has merged what landed meanwhile. Commits without that merge would conflict with it. */
  restartAtHead(): void {
    this.#head = undefined;
  }

  /**
   * Commits the worktree's code for the next checkpoints, or exactly the tree of the `reviewed` commit. Call it while no
   * agent or check is writing.
   */
  async commitWork(reviewed?: string): Promise<string> {
    const { checkout } = this.#workspace;
    const { identity } = this.#repository;
    const { id, title } = this.#spec.ticket;
    const note = async (before: Promise<Work | undefined>): Promise<Work> => {
      const [earlier, head] = await Promise.all([before, this.#startingPoint()]);
      const tree = reviewed
        ? await git(checkout.top, ['rev-parse', `${reviewed}^{tree}`])
        : await this.#clean(await snapshot(checkout));
      if (reviewed) await this.#refuseSecrets(head, tree);
      if (tree === earlier?.tree) return earlier;
      const message = `wip(${id}): ${title}`;
      return { tree, commit: await createCommit(checkout.top, { tree, parents: [head], message, identity }) };
    };
    const before = this.#work;
    const work = note(before);
    // Work that is refused leaves the last good commit for the checkpoint that says so.
    this.#work = work.catch(() => before);
    return (await work).commit;
  }

  async pack(checkpoint: Omit<Checkpoint, 'work'>): Promise<string> {
    const { root, config } = this.#workspace.project;
    // The documents are read before anything is awaited, so that they are as these events left them.
    const documents = readFiles(root, this.#spec.bring.filter(isSentToWorkers), config.fleet.copy);
    const work = (await this.#work)?.commit ?? (await this.#startingPoint());
    const snapshots = new Map<string, string>();
    for (const tree of new Set(JSON.stringify(checkpoint.events).match(SNAPSHOT))) {
      if (this.#cleaned.has(tree) || (await git(root, ['cat-file', '-t', tree])) === 'tree')
        snapshots.set(tree, await this.#clean(tree));
    }
    const content: Checkpoint = replacing([...snapshots])({ ...checkpoint, work });
    this.#previous = await commitPayload(this.#repository, {
      ...masking(this.#secrets)({ content, documents }),
      commits: [work],
      trees: [...snapshots.values()],
      previous: this.#previous,
    });
    return this.#previous;
  }

  /** Reduces a snapshot to the work. A snapshot holds all that git does not ignore, which may include the copy list. */
  async #clean(tree: string): Promise<string> {
    const known = this.#cleaned.get(tree);
    if (known) return known;
    const { project, checkout, outsideWork } = this.#workspace;
    const head = await this.#startingPoint();
    const cleaned = await withIndexCopy(undefined, async (env) => {
      await git(checkout.top, ['read-tree', tree], { env });
      await git(project.root, ['--literal-pathspecs', 'reset', '--quiet', head, '--', ...outsideWork], { env });
      return git(checkout.top, ['write-tree'], { env });
    });
    await this.#refuseSecrets(head, cleaned);
    this.#cleaned.set(tree, cleaned);
    return cleaned;
  }

  /** Throws if new code holds a secret, since code cannot be masked. A value that is already committed is no secret. */
  async #refuseSecrets(head: string, tree: string): Promise<void> {
    if (this.#secrets.length === 0) return;
    const { top } = this.#workspace.checkout;
    const patches = (await git(top, ['diff-tree', '--patch', '--unified=0', head, tree])).split(/^(?=diff --git )/m);
    for (const secret of this.#secrets) {
      const patch = patches.find((text) => text.includes(secret));
      if (!patch || (await tryGit(top, ['grep', '--quiet', '--fixed-strings', '-f', '-', head], { input: secret })).ok)
        continue;
      const file = /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(patch)?.[1] ?? 'a file';
      throw new LemnosError(
        SECRET_IN_CODE,
        masking(this.#secrets)(`An agent wrote one of its worker's secrets into ${file}, so that step was not sent.`),
      );
    }
  }

  /** The commit at HEAD before the first turn. A later HEAD might be an agent's own commit, with anything in it. */
  #startingPoint(): Promise<string> {
    this.#head ??= git(this.#workspace.checkout.top, ['rev-parse', 'HEAD']);
    return this.#head;
  }
}
