// The plugin for opencode v1, on its public API. Like the one for v2, it only passes calls to the bridge.
import * as z from 'zod';
import { accessRules } from '../../engines/opencode/permissions.ts';
import type { Rule } from '../../engines/opencode/protocol.ts';
import { toV1Rule } from '../../engines/opencode/v1/rules.ts';
import { type BridgeCommand, callTool, readManifest } from './bridge-process.ts';
import type { Manifest } from './channel.ts';
import { trimV1Requests } from './plugin-requests.ts';
import { v1Commands } from './plugin-v1-commands.ts';
import type { V1Config, V1Input } from './plugin-v1-context.ts';
import { sandboxHooksV1 } from './sandbox-hooks.ts';

/** What opencode lets an agent read unless told otherwise. Its own rules cannot be seen before its config is final. */
const USUAL_RULES: Rule[] = [
  { action: '*', resource: '*', effect: 'allow' },
  { action: 'read', resource: '*.env', effect: 'ask' },
  { action: 'read', resource: '*.env.*', effect: 'ask' },
  { action: 'external_directory', resource: '*', effect: 'ask' },
];

export function createV1Plugin(bridge: BridgeCommand) {
  return async (input: V1Input) => {
    const manifest = await readManifest(bridge, input.directory);
    const commands = v1Commands(input, bridge);
    const tools = manifest.tools.map(({ name, description, input: schema }) => {
      const { shape } = z.fromJSONSchema(schema) as z.ZodObject;
      const execute = (args: unknown, { abort }: { abort: AbortSignal }) =>
        callTool(bridge, input.directory, { name, input: args }, abort);
      return [name, { description, args: shape, execute }];
    });
    const sandbox = sandboxHooksV1(input);
    return {
      ...sandbox,
      async config(config: V1Config) {
        addLibrary(config, manifest);
        await sandbox.config(config);
      },
      tool: Object.fromEntries(tools),
      ...trimV1Requests(manifest),
      event: async ({ event }: { event: { type: string } }) => commands.forward(event),

      async 'command.execute.before'(
        call: { command: string; sessionID: string; arguments: string },
        { parts }: { parts: { type: string; url?: string }[] },
      ) {
        if (!manifest.commands.some(({ name }) => name === call.command)) return;
        const files = parts.filter(({ type }) => type === 'file').map(({ url }) => ({ uri: url }));
        await commands.run({ name: call.command, text: call.arguments, files, sessionID: call.sessionID });
        // The only way to keep opencode from giving the command to the user's model as well.
        throw new Error(`/${call.command} was run by Lemnos.`);
      },
    };
  };
}

/** The user's own agent of the same name wins. */
function addLibrary(config: V1Config, { commands, agents, skills }: Manifest): void {
  const slashCommands = commands.map(({ name, description }) => [name, { description, template: name }]);
  const ownAgents = agents.map(({ name, description, instructions: prompt, access, mode, model: tierModel }) => {
    const rules = access === 'write' ? [] : accessRules(access, [...USUAL_RULES, ...userRules(config)]);
    const [model, variant] = tierModel?.split('#') ?? [];
    return [name, { description, prompt, model, variant, mode, permission: asV1Settings(rules) }];
  });
  const folders = skills.map(({ path }) => path.replace(/[\\/]SKILL\.md$/, ''));
  config.command = { ...config.command, ...Object.fromEntries(slashCommands) };
  config.agent = { ...Object.fromEntries(ownAgents), ...config.agent };
  config.skills = { ...config.skills, paths: [...folders, ...(config.skills?.paths ?? [])] };
}

function userRules({ permission = {} }: V1Config): Rule[] {
  return Object.entries(permission).flatMap(([action, setting]) =>
    Object.entries(typeof setting === 'string' ? { '*': setting } : setting).map(([resource, effect]) => ({
      action,
      resource,
      effect,
    })),
  );
}

/** The last match wins, so a rule for everything replaces those before it. The web tools take no patterns at all. */
function asV1Settings(rules: Rule[]): V1Config['permission'] {
  const settings: V1Config['permission'] = {};
  for (const { permission, pattern, action } of rules.map(toV1Rule)) {
    const before = settings[permission];
    const patterns = typeof before === 'string' ? { '*': before } : before;
    settings[permission] = pattern === '*' ? action : { ...patterns, [pattern]: action };
  }
  return settings;
}
