import { homedir } from 'node:os';
import { join } from 'node:path';
import { userConfigHome } from '../base/config.ts';
import { readText } from '../base/files.ts';
import { isProviderVariable } from './variables.ts';

export const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

const PUBLIC_REGISTRIES = [
  ...['registry.npmjs.org', '*.yarnpkg.com', 'nodejs.org', 'jsr.io', 'pypi.org', 'files.pythonhosted.org'],
  ...['*.crates.io', 'proxy.golang.org', 'sum.golang.org', 'repo.maven.apache.org', 'repo1.maven.org'],
  ...['*.gradle.org', 'repo.packagist.org', 'rubygems.org', 'index.rubygems.org', 'api.nuget.org'],
];

const PROVIDERS = [
  ...['api.anthropic.com', 'api.openai.com', 'auth.openai.com', 'chatgpt.com', 'openrouter.ai', 'opencode.ai'],
  ...['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
  ...['api.mistral.ai', 'api.deepseek.com', 'api.x.ai', 'api.groq.com', 'api.githubcopilot.com'],
];

const REGISTRY_FILES = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', 'requirements.txt', 'pip.conf'];
const REGISTRY_SETTING = /^[^#;\n]*?(?:registry|registryServer|index|url)["']?\s*[=: ].*/gim;
const REGISTRY_VARIABLE = /^(?:npm_config_.*registry|YARN_\w*REGISTRY\w*|(?:PIP|UV)_\w*INDEX\w*|GOPROXY)$/i;

/** Whether one of `patterns` covers the host and port. A pattern is `name`, `*.name` or `*`, and may end in `:port`. */
export function matchesHost(patterns: string[], host: string, port: number): boolean {
  return patterns.some((pattern) => {
    const [name = '', onlyPort] = pattern.toLowerCase().split(':');
    // No wildcard opens the services on this machine.
    const isNamed = name.startsWith('*') ? host.endsWith(name.slice(1)) && !isThisMachine(host) : host === name;
    return isNamed && (!onlyPort || Number(onlyPort) === port);
  });
}

function isThisMachine(host: string): boolean {
  return /^(?:127\.[\d.]+|0\.0\.0\.0|(?:.*\.)?localhost\.?|::.*)$/.test(host);
}

/** The ports on this machine's loopback that `patterns` name. A sandbox cannot listen on those below 1024. */
export function loopbackPorts(patterns: string[]): number[] {
  const ports = patterns.map((pattern) => pattern.split(':')).filter(([name = '']) => LOOPBACK.includes(name));
  return [...new Set(ports.flatMap(([, port]) => (Number(port) >= 1024 ? Number(port) : [])))];
}

/** The public registries, and those that the user's settings and the files in `folders` name. */
export function registryHosts(folders: string[]): string[] {
  const places = [...folders, homedir(), ...['pip', 'uv'].map((name) => join(userConfigHome(), name)), '/etc'];
  const settings = places.flatMap((folder) => REGISTRY_FILES.map((name) => readText(join(folder, name)) ?? ''));
  // The other addresses in a pyproject.toml are a home page and the like.
  const indexes = folders.flatMap(
    (folder) => readText(join(folder, 'pyproject.toml'))?.match(/^\[\[tool\.\w+\.(?:index|source)\]\][^[]*/gm) ?? [],
  );
  const named = [...settings, ...indexes].flatMap((text) => text.match(REGISTRY_SETTING) ?? []);
  return [...PUBLIC_REGISTRIES, ...hostsIn([...named, ...variables((name) => REGISTRY_VARIABLE.test(name))])];
}

/** The well-known providers, and those that a variable such as OPENAI_BASE_URL names. */
export function providerHosts(): string[] {
  return [...PROVIDERS, ...hostsIn(variables(isProviderVariable))];
}

export function addressOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

function hostsIn(texts: string[]): string[] {
  const urls = texts.flatMap((text) => text.match(/https?:\/\/[^\s"',|]+/g) ?? []).filter((url) => URL.canParse(url));
  return urls.map((url) => addressOf(new URL(url))).map(({ host, port }) => `${host}:${port}`);
}

function variables(isWanted: (name: string) => boolean): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) => (isWanted(name) ? value : []));
}
