import { UsageError } from '../../base/errors.ts';
import { createCommit } from '../../repo/commits.ts';
import { git } from '../../repo/git.ts';
import { GitRemote } from '../../repo/remote.ts';
import type { Repository } from '../repository.ts';
import type { Files } from './files.ts';
import { masking } from './secrets.ts';

/** Data that is too large for Temporal, and travels as one git commit. */
export interface Payload<Content> {
  content: Content;
  documents?: Files;
  /** The commits and trees that must arrive with it. */
  commits?: string[];
  trees?: string[];
  /** An earlier payload, which must arrive too. */
  previous?: string;
}

/** The prefix of a coordinator's or a job's refs. No clone fetches them, and no CI builds them. */
export function refsOf(coordinator: string, job?: string): string {
  return `refs/lemnos/${coordinator}/${job ? `${job}/` : ''}`;
}

/** The git remote that coordinator and workers share. Each has its own name for it, and its own credentials. */
export class Remote extends GitRemote {
  readonly #identity: Repository['identity'];

  /** Opens only a remote that the user has set up, so that no tool call can send the code elsewhere. */
  static async open(repository: Repository, name: string | undefined): Promise<Remote> {
    const known = (await git(repository.checkout.top, ['remote'])).split('\n').filter(Boolean);
    if (name && known.includes(name)) return new Remote(repository, name);
    const cause = name ? `There is no git remote "${name}".` : 'Code travels to the workers through a git remote.';
    const choices = known.length ? `one of ${known.join(', ')}` : 'one that you make with `git remote add`';
    throw new UsageError('no-remote', `${cause} Give --remote, or fleet.temporal.remote in the config, ${choices}.`);
  }

  private constructor({ checkout, identity }: Repository, name: string) {
    super(checkout, name);
    this.#identity = identity;
  }

  /** Puts a payload at `ref` with its `secrets` masked, and returns its commit. Nothing else is ever pushed. */
  async send(ref: string, payload: Payload<unknown>, secrets: string[], signal?: AbortSignal): Promise<string> {
    const { top } = this.checkout;
    const { content, documents = {}, commits = [], trees = [], previous = [] } = payload;
    const files = Object.entries(masking(secrets)({ content, documents })).map(async ([name, value]) => {
      const blob = await git(top, ['hash-object', '-w', '--stdin'], { input: JSON.stringify(value) });
      return `100644 blob ${blob}\t${name}.json\n`;
    });
    // Git LFS fetches the objects of one tree, so the commits' trees are folders of this one.
    const folders = git(top, ['rev-parse', ...trees, ...commits.map((commit) => `${commit}^{tree}`)]).then((ids) =>
      [...new Set(ids.match(/\w+/g))].map((id) => `040000 tree ${id}\t${id}\n`),
    );
    const tree = await git(top, ['mktree'], { input: (await Promise.all([...files, folders])).flat().join('') });
    const parents = [...new Set(commits.concat(previous))];
    const commit = await createCommit(top, {
      tree,
      parents,
      message: 'Lemnos job in transit',
      identity: this.#identity,
    });
    await this.push(commit, ref, signal);
    return commit;
  }

  /** Reads one part of a payload that has been fetched. */
  async read<Value>(commit: string, part: 'content' | 'documents' = 'content'): Promise<Value> {
    return JSON.parse(await git(this.checkout.top, ['cat-file', '--end-of-options', 'blob', `${commit}:${part}.json`]));
  }
}
