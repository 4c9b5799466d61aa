import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { tryGit } from '../../repo/git.ts';
import { Api } from './api.ts';
import type { Forge } from './forge.ts';
import { openGitHub } from './github.ts';
import { openGitLab } from './gitlab.ts';

/** The repository behind the project's remote. Only the config chooses it, never a tool's argument. */
export async function connectForge({ root, config: { forge } }: Project, signal: AbortSignal): Promise<Forge> {
  const address = forge.url ?? (await tryGit(root, ['remote', 'get-url', '--', forge.remote])).stdout;
  const remote = parseRemote(address);
  if (!remote) {
    // The address is not shown, since it may hold a token.
    const cause = forge.url ? 'forge.url is not' : `The git remote "${forge.remote}" is missing, or is not`;
    throw new UsageError(
      'no-forge',
      `${cause} the address of a hosted repository. Set forge.remote or forge.url in the config.`,
    );
  }
  const { host, path } = remote;
  const type = forge.type ?? /github|gitlab/.exec(host)?.[0];
  if (!type) throw new UsageError('no-forge', `${host} could be GitHub or GitLab. Set forge.type in the config.`);
  const caller = { directory: root, signal };
  return type === 'github'
    ? openGitHub(new Api('gh', host, caller), path)
    : openGitLab(new Api('glab', host, caller), path);
}

/** Reads a URL, or git's `user@host:path`. */
export function parseRemote(address: string): { host: string; path: string } | undefined {
  const withScheme = address.includes('://') ? address : address.replace(/^([^/:]{2,}):\/?/, 'ssh://$1/');
  if (!URL.canParse(withScheme)) return undefined;
  const url = new URL(withScheme);
  // The port of SSH is not that of the API.
  const host = (url.protocol.startsWith('http') ? url.host : url.hostname).toLowerCase();
  const path = url.pathname.replace(/^\/|(?:\.git)?\/?$/g, '');
  return host && /^[\w.-]+(?:\/[\w.-]+)+$/.test(path) ? { host, path } : undefined;
}
