// The sandbox's hooks alone, as a plugin for a private server of either version.
import type { V1Input } from './plugin-v1-context.ts';
import { addSandboxHooks, sandboxHooksV1 } from './sandbox-hooks.ts';

export default {
  id: 'lemnos-sandbox',
  server: async (input: V1Input) => sandboxHooksV1(input),
  setup: addSandboxHooks,
};
