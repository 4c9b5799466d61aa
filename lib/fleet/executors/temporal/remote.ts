import { hasCode, LemnosError, UsageError } from '../../../base/errors.ts';
import { oneLine } from '../../../base/text.ts';
import { type Checkout, git, revision, tryGit } from '../../../repo/git.ts';
import { exclusively } from '../../../repo/worktrees.ts';

/**
 * The prefix of a coordinator's or a job's refs. They are outside refs/heads, so that no clone fetches them and no CI
 * builds them.
 */
export function refsOf(coordinator: string, job?: string): string {
  return `refs/lemnos/${coordinator}/${job ? `${job}/` : ''}`;
}

/** The git remote that coordinator and workers share. Each has its own name for it, and its own credentials. */
export class Remote {
  readonly checkout: Checkout;
  readonly #name: string;

  /** Opens only a remote that the user has set up, so that no tool call can send the code elsewhere. */
  static async open(checkout: Checkout, name: string | undefined): Promise<Remote> {
    const known = (await git(checkout.top, ['remote'])).split('\n').filter(Boolean);
    if (name && known.includes(name)) return new Remote(checkout, name);
    const cause = name ? `There is no git remote "${name}".` : 'Code travels to the workers through a git remote.';
    const choices = known.length ? `one of ${known.join(', ')}` : 'one that you make with `git remote add`';
    throw new UsageError('no-remote', `${cause} Give --remote, or fleet.temporal.remote in the config, ${choices}.`);
  }

  private constructor(checkout: Checkout, name: string) {
    this.checkout = checkout;
    this.#name = name;
  }

  async reach(signal: AbortSignal): Promise<void> {
    await this.#transfer(['ls-remote'], ['HEAD'], signal);
  }

  async push(commit: string, ref: string, signal?: AbortSignal): Promise<void> {
    await this.#transferLfs('push', commit, signal);
    await this.#push([`+${commit}:${ref}`], signal);
  }

  /** Fetches into a local ref of the same name, which keeps git from pruning the objects, and returns its commit. */
  async fetch(ref: string, signal?: AbortSignal): Promise<string | undefined> {
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
    // With a pattern, a ref that is gone is no error.
    const fetch = () => this.#transfer(['fetch', ...flags], [`+${ref}*:${ref}*`], signal);
    // A fetch fails if it meets a worktree that is half made. That is too rare to make every fetch queue for it.
    await fetch().catch(() => exclusively(this.checkout, fetch));
    const commit = await revision(this.checkout.top, ref);
    if (commit) await this.#transferLfs('fetch', commit, signal);
    return commit;
  }

  /** Deletes the remote's refs under `prefix`. */
  async clear(prefix: string, signal?: AbortSignal): Promise<void> {
    const refs = (await this.#transfer(['ls-remote'], [`${prefix}*`], signal)).match(/(?<=\t).+/g) ?? [];
    const ours = refs.filter((ref) => ref.startsWith(prefix));
    if (ours.length)
      await this.#push(
        ours.map((ref) => `:${ref}`),
        signal,
      );
  }

  /** Deletes this repository's refs under `prefix`, but for those under one of `except`. */
  async forget(prefix: string, except: string[] = []): Promise<void> {
    const { top } = this.checkout;
    const refs = (await git(top, ['for-each-ref', '--format=%(refname)', prefix])).split('\n');
    const unwanted = refs.filter((ref) => ref && !except.some((kept) => ref.startsWith(kept)));
    if (unwanted.length)
      await git(top, ['update-ref', '--stdin'], { input: unwanted.map((ref) => `delete ${ref}\n`).join('') });
  }

  /** Git LFS would do this in a hook, and for branches only. */
  async #transferLfs(command: 'push' | 'fetch', commit: string, signal: AbortSignal | undefined): Promise<void> {
    const search = ['grep', '--quiet', '--fixed-strings', 'filter=lfs', commit, '--', '*.gitattributes'];
    if ((await tryGit(this.checkout.top, search)).ok) await this.#transfer(['lfs', command], [commit], signal);
  }

  #push(refspecs: string[], signal: AbortSignal | undefined): Promise<string> {
    const flags = ['--quiet', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    return this.#transfer(['push', ...flags], refspecs, signal);
  }

  /** Only `signal` ends a transfer, because a stopped job must still deliver its last checkpoint. */
  async #transfer(command: string[], refs: string[], signal = new AbortController().signal): Promise<string> {
    const { ok, stdout, stderr } = await tryGit(this.checkout.top, [...command, '--', this.#name, ...refs], {
      signal,
    }).catch((error) =>
      hasCode(error, 'git-timeout') ? { ok: false, stdout: '', stderr: 'it took too long.' } : Promise.reject(error),
    );
    if (ok) return stdout;
    const cause = oneLine(stderr.slice(-600));
    const what = command[0] === 'lfs' ? 'Git LFS objects' : 'refs/lemnos/*';
    throw new LemnosError(
      'remote-failed',
      `git ${command[0]} failed on the remote "${this.#name}": ${cause} The coordinator and every worker must be able to fetch and push ${what} in one repository.`,
    );
  }
}
