import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { packageRoot } from '../../lib/base/package.ts';

// Each puts the project's own copy of a program on the PATH of `env`, with outside traffic off and a loopback model.

type Env = Record<string, string>;

export const OPENCODE_V1 = join(packageRoot, 'node_modules/opencode-ai/bin/opencode.exe');

export function link(env: Env, name: string, target: string) {
  const bin = join(env.HOME, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(target, join(bin, name));
  if (!env.PATH.startsWith(bin)) env.PATH = bin + delimiter + env.PATH;
}

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function installOfflineOpencodeV1(env: Env, modelUrl: string, settings: object = {}) {
  link(env, 'opencode', OPENCODE_V1);
  link(env, 'rg', rgPath);
  for (const name of ['MODELS_FETCH', 'AUTOUPDATE', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'])
    env[`OPENCODE_DISABLE_${name}`] = '1';
  // It tries to install its plugin types at every start. The model's server answers that with 404.
  Object.assign(env, { npm_config_registry: `${modelUrl}/no-registry/`, npm_config_fetch_retries: '0' });
  const model = {
    tool_call: true,
    modalities: { input: ['text', 'image'], output: ['text'] },
    cost: { input: 3, output: 15 },
    limit: { context: 200_000, output: 8000 },
  };
  const config = {
    autoupdate: false,
    share: 'disabled',
    lsp: false,
    formatter: false,
    enabled_providers: ['scripted'],
    model: 'scripted/standard',
    small_model: 'scripted/standard',
    permission: { webfetch: 'deny', websearch: 'deny' },
    provider: {
      scripted: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${modelUrl}/v1`, apiKey: 'none' },
        models: { standard: model, 'grok-code': model, 'claude-sonnet': model, 'claude-haiku': model },
      },
    },
    ...settings,
  };
  write(join(env.XDG_CONFIG_HOME, 'opencode/opencode.json'), JSON.stringify(config, null, 2));
}

export function installOfflineClaude(env: Env, modelUrl: string) {
  link(env, 'claude', join(packageRoot, 'node_modules/@anthropic-ai/claude-code/bin/claude.exe'));
  Object.assign(env, {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'none',
    CLAUDE_CONFIG_DIR: join(env.HOME, '.claude'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  });
}

export function installOfflineCodex(env: Env, modelUrl: string) {
  link(env, 'codex', join(packageRoot, 'node_modules/@openai/codex/bin/codex.js'));
  // Codex keeps no helper programs under the temporary folder, where this HOME would otherwise be.
  Object.assign(env, { SCRIPTED_KEY: 'none', CODEX_HOME: join(env.HOME, '.codex'), TMPDIR: join(env.HOME, 'tmp') });
  mkdirSync(env.TMPDIR);
  const features =
    'apps plugins remote_plugin daemon_auto_start daemon_updates api_key_model_discovery model_catalog_lookup skill_mcp_dependency_install workspace_dependencies';
  const config = `model = "standard"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
sandbox_workspace_write.exclude_slash_tmp = true
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[features]
${features.replace(/(\w+) ?/g, '$1 = false\n')}`;
  write(join(env.CODEX_HOME, 'config.toml'), config);
}

export function installOfflineGemini(env: Env, modelUrl: string) {
  link(env, 'gemini', join(packageRoot, 'node_modules/@google/gemini-cli/bundle/gemini.js'));
  link(env, 'rg', rgPath);
  Object.assign(env, { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: 'none', GEMINI_TELEMETRY_ENABLED: 'false' });
  const settings = {
    // Its default, "auto", asks one model to choose another.
    model: { name: 'standard' },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: 'gemini-api-key' } },
  };
  write(join(env.HOME, '.gemini/settings.json'), JSON.stringify(settings, null, 2));
}
