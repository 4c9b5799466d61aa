import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { LOOPBACK, matchesHost } from './hosts.ts';
import { accessTo, isInside, realPath } from './paths.ts';
import type { Policy } from './policy.ts';

// The kernel does not tell Lemnos what it refused, so that is read from what the command printed.

/** The words for what a policy refuses. `config` is the file in which the user can allow it. */
export class Refusals {
  readonly #policy: Policy;
  readonly #config: string;

  constructor(policy: Policy, config: string) {
    this.#policy = policy;
    this.#config = config;
  }

  /** Undefined when the write is allowed. */
  ofWrite(path: string): string | undefined {
    const { paths, locked, checkout } = this.#policy;
    if (accessTo(paths, path) === 'write') return undefined;
    if (locked.some((folder) => isInside(path, folder)))
      return `The sandbox refused a write to ${path}. Only "off" as sandbox.mode allows one to the files of git or Lemnos.`;
    if (checkout && isInside(path, checkout))
      return `The sandbox refused a write to ${path}, which is outside the worktree. Only work in the worktree is reviewed.`;
    const rule = paths.find((each) => each.access === 'read' && isInside(path, each.path));
    const wanted = rule?.path ?? (existsSync(path) ? path : dirname(path));
    return this.#sentence(`a write to ${path}`, `add "${wanted}" to sandbox.allowWrite`);
  }

  /** Undefined when the read is allowed. */
  ofRead(path: string): string | undefined {
    if (accessTo(this.#policy.paths, path) !== 'none') return undefined;
    return this.#sentence(`a read of ${path}`, 'add it to sandbox.allowRead, or take it out of sandbox.denyRead,');
  }

  /** Undefined when the request is allowed. */
  ofRequest(host: string, port: number): string | undefined {
    if (LOOPBACK.includes(host)) {
      if (this.#policy.hostPorts.includes(port)) return undefined;
      return this.#sentence(`a connection to port ${port} of this machine`, `add ${port} to sandbox.hostPorts`);
    }
    if (matchesHost(this.#policy.hosts, host, port)) return undefined;
    const name = port === 443 || port === 80 ? host : `${host}:${port}`;
    return this.#sentence(`a request to ${name}`, `add "${name}" to sandbox.allowHosts`);
  }

  /** The refusals that show in the output of a command which ran in `cwd`. */
  inOutput(output: string, cwd: string): string[] {
    const lines = output.split('\n').filter((line) => line.length < MAX_LINE_CHARS);
    return [...new Set(lines.flatMap((line) => this.#inLine(line, cwd) ?? []))];
  }

  /** The secrets that a failed command says it lacks, and that the sandbox has kept from it. */
  ofSecrets(output: string): string[] {
    const complaints = output.split('\n').filter((line) => line.length < MAX_LINE_CHARS && LACKS_VARIABLE.test(line));
    const words = new Set(complaints.flatMap((line) => line.split(/\W+/)));
    const variables = this.#policy.withheld.filter((name) => words.has(name) && name in process.env);
    const npmrc = realPath('~/.npmrc', '/');
    const login = NOT_LOGGED_IN.test(output) && existsSync(npmrc) && this.ofRead(npmrc);
    return [
      ...variables.map((name) => this.#sentence(`the variable ${name}`, `add "${name}" to sandbox.allowEnv`)),
      ...(login ? [login] : []),
    ];
  }

  #inLine(line: string, cwd: string): string | undefined {
    const judged = /The sandbox refused .*/.exec(line)?.[0];
    if (judged?.endsWith(`${this.#config}.`)) return judged;
    const paths = () => pathsIn(line).map((path) => realPath(path, cwd));
    if (READ_ONLY.test(line)) {
      const named = paths().flatMap((path) => this.ofWrite(path) ?? []);
      return named[0] ?? this.#sentence('a write outside the working tree', 'add the folder to sandbox.allowWrite');
    }
    // A file that is missing outside the sandbox too was not hidden by it.
    if (UNREADABLE.test(line)) return paths().flatMap((path) => (existsSync(path) && this.ofRead(path)) || [])[0];
    const port = Number(NOT_LISTENING.exec(line)?.slice(1).join(''));
    if (port) return isListening(port) ? this.ofRequest('localhost', port) : undefined;
    if (NO_NAMES.test(line)) return DIRECT;
    const host = NO_NETWORK.exec(line)?.slice(1).join('');
    if (!host || /\.(?:invalid|test|example)$/.test(host)) return undefined;
    return this.ofRequest(host, 443) ?? DIRECT;
  }

  #sentence(what: string, remedy: string): string {
    return `The sandbox refused ${what}. To allow it, ${remedy} in ${this.#config}.`;
  }
}

const MAX_LINE_CHARS = 2000;
const READ_ONLY = /(?:EROFS:|:|Errno 30\]) read-only file system|read-only file system \(os error 30\)/i;
const UNREADABLE = /permission denied|no such file/i;
const LACKS_VARIABLE =
  /KeyError:|unbound variable|parameter (?:null or )?not set|(?:error|exception|panic):.*(?:not set|missing|not defined|required|must be set|replace env)/i;
const NOT_LOGGED_IN = /code (?:E401|ENEEDAUTH)|ERR_PNPM_FETCH_401/;
const DIRECT =
  'The sandbox refused a direct connection. A program reaches a host only through HTTPS_PROXY, and if sandbox.allowHosts names it.';
/** Python does not say which host it wanted. */
const NO_NAMES = /\[Errno -3\] Temporary failure in name resolution/;
const NO_NETWORK =
  /(?:EAI_AGAIN|ENETUNREACH|UnknownHostException:) ([\w.-]+)|resolve host(?:name|:) ([\w.-]+)|dial tcp: lookup ([\w.-]+)|Network access to \W*([\w.-]+)\W* was blocked/;
const NOT_LISTENING =
  /ECONNREFUSED (?:127\.0\.0\.1|::1):(\d+)|connect to (?:localhost|127\.0\.0\.1) port (\d+)|(?:localhost|127\.0\.0\.1)\D{1,30}(\d+).*refused/i;

/** The paths in an error message: those in quotes, or else what stands before the error's own words. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/(?<!\w)['"‘`]([^'"’`]+)['"’`]/g)].map(([, path = '']) => path);
  const bare = /(?:^|: )(?:[a-z' ]+ )?([^:]+): (?:read-only|permission|no such)/i.exec(line)?.[1];
  return quoted.length || !bare ? quoted : [bare];
}

/** Whether this machine has a service on the port. Without one, the command would have failed anywhere. */
function isListening(port: number): boolean {
  const entry = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A`, 'i');
  return ['/proc/net/tcp', '/proc/net/tcp6'].some((file) => existsSync(file) && entry.test(readFileSync(file, 'utf8')));
}
