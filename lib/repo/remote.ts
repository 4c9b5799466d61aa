import { hasCode, LemnosError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { type Checkout, git, revision, tryGit } from './git.ts';
import { exclusively } from './worktrees.ts';

const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];

/** Exchanges refs under refs/lemnos with a remote, their Git LFS objects included. It touches no branch or tag. */
export class GitRemote {
  readonly checkout: Checkout;
  readonly #name: string;

  constructor(checkout: Checkout, name: string) {
    this.checkout = checkout;
    this.#name = name;
  }

  protected async push(commit: string, ref: string, signal?: AbortSignal): Promise<void> {
    await this.#transferLfs('push', commit, signal);
    await this.#transfer(PUSH, [`+${commit}:${ref}`], signal);
  }

  /** Fetches into a local ref of the same name, which keeps git from pruning the objects, and returns its commit. */
  async fetch(ref: string, signal?: AbortSignal): Promise<string | undefined> {
    // With a pattern, a ref that is gone is no error.
    const fetch = () => this.#transfer(FETCH, [`+${ref}*:${ref}*`], signal);
    // A fetch fails if it meets a worktree that is half made. That is too rare to make every fetch queue for it.
    await fetch().catch(() => exclusively(this.checkout, fetch));
    const commit = await revision(this.checkout.top, ref);
    if (commit) await this.#transferLfs('fetch', commit, signal);
    return commit;
  }

  /** The remote's refs under `prefix`. */
  async list(prefix: string, signal?: AbortSignal): Promise<string[]> {
    const refs = (await this.#transfer(['ls-remote'], [`${prefix}*`], signal)).match(/(?<=\t).+/g) ?? [];
    return refs.filter((ref) => ref.startsWith(prefix));
  }

  /** Deletes the remote's refs under `prefix`. */
  async clear(prefix: string, signal?: AbortSignal): Promise<void> {
    const refs = await this.list(prefix, signal);
    if (refs.length) await this.#transfer([...PUSH, '--delete'], refs, signal);
  }

  /** Deletes this repository's refs under `prefix`, but for those under one of `except`. */
  async forget(prefix: string, except: string[] = []): Promise<void> {
    const refs = (await git(this.checkout.top, ['for-each-ref', '--format=%(refname)', prefix])).split('\n');
    const unwanted = refs.filter((ref) => ref && !except.some((kept) => ref.startsWith(kept)));
    if (unwanted.length)
      await git(this.checkout.top, ['update-ref', '--stdin'], {
        input: unwanted.map((ref) => `delete ${ref}\n`).join(''),
      });
  }

  /** Git LFS would do this in a hook, and for branches only. */
  async #transferLfs(command: 'push' | 'fetch', commit: string, signal: AbortSignal | undefined): Promise<void> {
    const search = ['grep', '--quiet', '--fixed-strings', 'filter=lfs', commit, '--', '*.gitattributes'];
    if ((await tryGit(this.checkout.top, search)).ok) await this.#transfer(['lfs', command], [commit], signal);
  }

  async #transfer(command: string[], refs: string[], signal: AbortSignal | undefined): Promise<string> {
    const { ok, stdout, stderr } = await tryGit(this.checkout.top, [...command, '--', this.#name, ...refs], {
      signal,
    }).catch((error) =>
      hasCode(error, 'git-timeout') ? { ok: false, stdout: '', stderr: 'it took too long.' } : Promise.reject(error),
    );
    if (ok) return stdout;
    const what = command[0] === 'lfs' ? 'Git LFS objects' : 'refs/lemnos/*';
    throw new LemnosError(
      'remote-failed',
      `git ${command[0]} failed on the remote "${this.#name}": ${oneLine(stderr.slice(-600))} Every machine must be able to fetch and push ${what} in one repository.`,
    );
  }
}
