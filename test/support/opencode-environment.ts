import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { packageRoot } from '../../lib/base/package.ts';
import { link } from './other-programs.ts';

export const OPENCODE = join(packageRoot, 'node_modules/@opencode/cli/bin/opencode.exe');

/** Switches off the built-in plugins that reach outside. */
export const OFFLINE_PLUGINS = [
  '-opencode.provider.*',
  '-opencode.websearch.*',
  '-opencode.wellknown',
  '-opencode.tool.webfetch',
  '-opencode.tool.websearch',
];

/** Dollars per million tokens. */
const model = { cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8000 } };

/**
 * Puts the project's own opencode on the PATH of `env`, with outside traffic off and one provider, on loopback.
 * `settings` are added to opencode's global config.
 */
export function installOfflineOpencode(env: Record<string, string>, modelUrl: string, settings: object = {}) {
  link(env, 'opencode', OPENCODE);
  // opencode would download ripgrep if it found none.
  link(env, 'rg', rgPath);
  Object.assign(env, {
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_FREE_MODELS: '1',
    OPENCODE_DISABLE_CLAUDE_CODE: '1',
  });
  const config = {
    model: 'scripted/standard',
    update: 'disable',
    share: 'disabled',
    lsp: false,
    formatter: false,
    plugins: OFFLINE_PLUGINS,
    providers: {
      scripted: {
        package: 'aisdk:@ai-sdk/openai-compatible',
        settings: { baseURL: `${modelUrl}/v1`, apiKey: 'none' },
        models: { standard: model, 'grok-code': model, 'claude-sonnet': model, 'claude-haiku': model },
      },
    },
    ...settings,
  };
  mkdirSync(join(env.XDG_CONFIG_HOME, 'opencode'), { recursive: true });
  writeFileSync(join(env.XDG_CONFIG_HOME, 'opencode/opencode.json'), JSON.stringify(config, null, 2));
}
