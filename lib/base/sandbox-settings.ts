import * as z from 'zod';

/** From the loosest to the strictest. */
const MODES = ['off', 'auto', 'require'] as const;

/** `--sandbox` sets it, so that it also holds in the processes that Lemnos starts for a run. */
const FLAG_VARIABLE = 'LEMNOS_REQUIRE_SANDBOX';

const paths = z
  .array(
    z
      .string()
      .min(1)
      .refine((path) => !path.includes('*'), 'Name a file or a folder, without *'),
  )
  .default([]);

const host = z
  .string()
  .refine(
    (text) => /^(?:\*|(?:\*\.)?[\w.-]+)(?::\d+)?$/.test(text),
    'Give a host such as example.com, *.example.com or example.com:8443',
  );

export const SandboxConfig = z.strictObject({
  mode: z.enum(MODES).default('off').describe('Where the sandbox cannot work, auto warns and require refuses to run.'),
  allowWrite: paths.describe('More folders that commands may write to.'),
  denyRead: paths.describe('More files and folders that cannot be read.'),
  allowRead: paths.describe('Places for credentials that may be read after all.'),
  allowHosts: z.array(host).default([]).describe('The hosts that commands may reach.'),
  hostPorts: z.array(z.int().min(1024).max(65_535)).default([]).describe('Services on this machine that tests need.'),
  allowEnv: z.array(z.string().min(1)).default([]).describe('Variables that commands inherit though they look secret.'),
});
export type SandboxConfig = z.infer<typeof SandboxConfig>;

/** What holds when `other` may tighten `own` and not loosen it. Someone who asks for no sandbox demands nothing. */
export function tightened(own: SandboxConfig, other: SandboxConfig): SandboxConfig {
  return {
    ...(own.mode === 'off' ? other : own),
    mode: MODES.indexOf(own.mode) > MODES.indexOf(other.mode) ? own.mode : other.mode,
    denyRead: [...new Set([...own.denyRead, ...other.denyRead])],
  };
}

export function setSandboxFlag(): void {
  process.env[FLAG_VARIABLE] = '1';
}

export function hasSandboxFlag(): boolean {
  return process.env[FLAG_VARIABLE] === '1';
}

export function withSandboxRequired<Config extends { sandbox: SandboxConfig }>(config: Config): Config {
  return { ...config, sandbox: { ...config.sandbox, mode: 'require' } };
}
