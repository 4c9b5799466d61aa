import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sandboxConfigName } from '../base/config.ts';
import { ensureIgnoredFolder } from '../base/files.ts';
import type { Command } from '../base/processes.ts';
import { CMAKE_BUILD, type Project } from '../base/project.ts';
import { oneLine, shellWord } from '../base/text.ts';
import { bubblewrap, type SandboxFiles } from './bubblewrap.ts';
import { findProgram } from './paths.ts';
import { holdPlaceholders } from './placeholders.ts';
import { type Policy, type Purpose, policyFor } from './policy.ts';
import { type HostProxy, startProxy } from './proxy.ts';
import { Refusals } from './refusals.ts';
import type { ToolRules } from './tool-calls.ts';

const MAX_REFUSALS = 3;
const WARNING_LINE = /^.*warn.*$/gim;

/** A policy in force, for one check or one turn: with a temporary folder and a proxy of its own. */
export class Sandbox {
  readonly policy: Policy;
  readonly files: SandboxFiles;
  readonly #root: string;
  readonly #refusals: Refusals;
  readonly #proxy: HostProxy;
  readonly #removePlaceholders: () => void;

  static async open(project: Project, purpose: Purpose = {}): Promise<Sandbox> {
    const folder = realpathSync(mkdtempSync('/tmp/lemnos-sandbox-'));
    const files = { folder, tmp: join(folder, 'tmp'), proxySocket: join(folder, 'proxy') };
    try {
      // A coder who runs the project's check could not make this folder from inside.
      if (!purpose.readOnly && existsSync(join(project.root, 'CMakeLists.txt')))
        ensureIgnoredFolder(join(project.root, CMAKE_BUILD));
      const policy = policyFor(project, { ...purpose, writable: [files.tmp, ...(purpose.writable ?? [])] });
      createWritableFolders(policy);
      return new Sandbox(purpose.cwd ?? project.root, policy, files, await startProxy(files.proxySocket, policy.hosts));
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      throw error;
    }
  }

  private constructor(root: string, policy: Policy, files: SandboxFiles, proxy: HostProxy) {
    this.policy = policy;
    this.files = files;
    this.#root = root;
    this.#refusals = new Refusals(policy, sandboxConfigName());
    this.#proxy = proxy;
    this.#removePlaceholders = holdPlaceholders(policy.placeholders);
  }

  /** The command that runs `command` in the sandbox. What it or `env` names under /tmp stays readable. */
  wrap(command: Command, env: Record<string, string | undefined> = {}): Command {
    const mentioned = [...command, ...Object.values(env).flatMap((value) => value ?? [])];
    return [...bubblewrap(this.policy, this.files, mentioned), ...command];
  }

  /** The rules for an agent program that stays outside, and starts its commands through their `shell`. */
  toolRules(browses: boolean): ToolRules {
    // Agent programs choose the syntax and the arguments by a shell's name.
    const shell = join(this.files.folder, 'bash');
    const wrapped = this.wrap([findProgram('bash') ?? '/bin/sh', '-c']);
    const script = `#!/bin/sh\n[ "$1" = -c ] && shift\nexec ${wrapped.map(shellWord).join(' ')} "$@"\n`;
    writeFileSync(shell, script, { mode: 0o700 });
    return { policy: this.policy, config: sandboxConfigName(), directory: this.#root, shell, browses };
  }

  /** The refusals that a command's output shows, each with the setting that would allow it. */
  refusalsIn(output: string): string[] {
    return this.#refusals.inOutput(output, this.#root);
  }

  /**
   * The refusal that explains why a command failed, if one does. Tools call home unasked and do not mind being refused,
   * so beside faults that the output names, a request counts only if the output speaks of it too, and no warning does.
   */
  causeOfFailure(printed: string, namesFaults: boolean): string | undefined {
    if (printed.startsWith('bwrap: ')) return `The sandbox did not start: ${oneLine(printed.slice(0, 300))}`;
    const output = namesFaults ? printed.replace(WARNING_LINE, '') : printed;
    const requests = this.refusedRequests().filter(
      ({ host }) => !namesFaults || output.includes(host) || /\b403\b|allowHosts|tunnel/i.test(output),
    );
    const refusals = new Set([
      ...requests.map(({ refusal }) => refusal),
      ...this.refusalsIn(output),
      ...this.#refusals.ofSecrets(output),
    ]);
    return [...refusals].slice(0, MAX_REFUSALS).join(' ') || undefined;
  }

  /** The requests that the proxy has refused so far. */
  refusedRequests(): { host: string; refusal: string }[] {
    return [...this.#proxy.refused].flatMap((address) => {
      const [, host = '', port] = /^(.*):(\d+)$/.exec(address) ?? [];
      const refusal = this.#refusals.ofRequest(host, Number(port));
      return refusal ? { host, refusal } : [];
    });
  }

  async close(): Promise<void> {
    this.#proxy.close();
    this.#removePlaceholders();
    // A command may have left files that cannot be removed, and that is no reason to lose its result.
    await rm(this.files.folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

function createWritableFolders({ paths }: Policy): void {
  for (const { path } of paths.filter(({ path, access }) => access === 'write' && !existsSync(path))) {
    try {
      mkdirSync(path, { recursive: true });
    } catch {
      // The user cannot write there either, and the command that tries will say so.
    }
  }
}
