import { existsSync } from 'node:fs';
import { isObject } from '../base/jsonc.ts';
import { type Command, runProgram } from '../base/processes.ts';
import type { Turn } from './engine.ts';

const PROFILE = 'lemnos';

/** The arguments that confine a turn in Codex's own sandbox: to our policy where there is one, else to its access. */
export async function codexSandboxArguments(command: Command, { sandbox, access, directory }: Turn): Promise<string[]> {
  // A command that the user's rules allow would run outside the sandbox.
  const ignoreRules = '--ignore-rules';
  const usual = access === 'write' ? ['--sandbox=workspace-write'] : ['--sandbox=read-only', ignoreRules];
  if (!sandbox) return usual;
  // A version without the feature would ignore it, and leave the network open.
  const features = await runProgram([...command, 'features', 'list'], { cwd: directory, timeoutMs: 60_000 });
  if (!/^network_proxy +(?!removed)\S/m.test(features.stdout)) {
    sandbox.cannotConfine('this Codex cannot limit hosts. Update it with `npm install -g @openai/codex`.');
    return usual;
  }

  const { policy, files } = await sandbox.open({ placeholders: ['.agents', '.aws', '.codex'] });
  // For a rule on a path that is missing, Codex would put a file there.
  const paths = policy.paths.filter(({ path }) => existsSync(path));
  const withPort = policy.hosts.filter((host) => host.includes(':'));
  if (withPort.length && access === 'write')
    sandbox.warn(
      `Codex's sandbox cannot open a single port, so its commands do not reach ${withPort.join(', ')}. The checks do.`,
    );
  const settings = {
    default_permissions: PROFILE,
    approval_policy: 'never',
    'features.network_proxy': true,
    [`permissions.${PROFILE}`]: {
      filesystem: {
        ':root': 'read',
        ...Object.fromEntries(paths.map(({ path, access }) => [path, access === 'none' ? 'deny' : access])),
      },
      network: {
        enabled: true,
        allow_local_binding: true,
        domains: Object.fromEntries(policy.hosts.flatMap((host) => (withPort.includes(host) ? [] : [[host, 'allow']]))),
      },
    },
    // Emptied and not excluded, because a list of ours would replace the user's.
    'shell_environment_policy.set': {
      ...Object.fromEntries(policy.withheld.map((name) => [name, ''])),
      TMPDIR: files.tmp,
    },
  };
  return [ignoreRules, ...Object.entries(settings).map(([key, value]) => `--config=${key}=${inlineToml(value)}`)];
}

function inlineToml(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`)}}`;
}
