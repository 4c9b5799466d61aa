import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { userStateFolder } from '../base/config.ts';
import type { Command } from '../base/processes.ts';
import { findProgram } from './paths.ts';

// Where programs keep their keys, their caches and their settings.

const words = (text: string) => text.trim().split(/\s+/);

/** The variables that move a folder of HOME elsewhere. */
const MOVED_BY = {
  '.config': 'XDG_CONFIG_HOME',
  '.cache': 'XDG_CACHE_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.local/state': 'XDG_STATE_HOME',
  '.cargo': 'CARGO_HOME',
  '.gradle': 'GRADLE_USER_HOME',
  '.claude': 'CLAUDE_CONFIG_DIR',
  '.codex': 'CODEX_HOME',
  '.docker': 'DOCKER_CONFIG',
  go: 'GOPATH',
};

const CREDENTIALS = words(`
  .ssh .gnupg .password-store .local/share/keyrings Library/Keychains .config/op .vault-token .config/sops
  .aws .azure .config/gcloud .kube .docker .oci .terraform.d/credentials.tfrc.json .config/rclone .config/doctl
  .netrc .git-credentials .config/git/credentials .config/gh .config/glab-cli .config/hub .pgpass .my.cnf
  .npmrc .yarnrc.yml .pypirc .config/pypoetry/auth.toml .cargo/credentials .cargo/credentials.toml .gem/credentials
  .m2/settings-security.xml .gradle/gradle.properties .config/composer/auth.json .cache/huggingface/token
  .mozilla .config/google-chrome .config/chromium .bash_history .zsh_history
  .config/lemnos .config/opencode/opencode.json .config/opencode/opencode.jsonc .local/share/opencode .local/state/opencode
  .claude.json .claude/.claude.json .claude/.credentials.json .claude/settings.json .codex/auth.json .codex/config.toml
  .gemini .qwen .config/goose .config/github-copilot
`);

const CREDENTIAL_VARIABLES = words(`
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE KUBECONFIG OPENCODE_CONFIG SSH_AUTH_SOCK
`);

/** Inside folders of credentials, what agents are told to read: opencode saves long output there. */
const AGENT_OUTPUT = words('.local/share/opencode/tool-output .local/share/opencode/shell');

/** By the program that fills them. */
const CACHES = {
  npm: '.npm .cache/node .cache/node-gyp',
  pnpm: '.local/share/pnpm/store .cache/pnpm Library/pnpm/store',
  yarn: '.cache/yarn .yarn/berry',
  bun: '.bun/install/cache',
  deno: '.cache/deno',
  python3: '.cache/pip',
  uv: '.cache/uv',
  poetry: '.cache/pypoetry',
  cargo: '.cargo/registry .cargo/git',
  go: '.cache/go-build go/pkg',
  mvn: '.m2/repository .m2/wrapper',
  java: '.gradle/caches .gradle/wrapper .gradle/daemon .gradle/native .gradle/.tmp',
  dotnet: '.nuget/packages',
  composer: '.cache/composer',
  ccache: '.cache/ccache',
};

const CACHE_VARIABLES = words(`
  npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER PIP_CACHE_DIR UV_CACHE_DIR GOCACHE GOMODCACHE CCACHE_DIR
`);

const AGENT_PROGRAMS = /\b(?:opencode|claude|codex|gemini|qwen|goose|aider|copilot)\b/g;

/** Files in a project that tell an agent program what to start, outside the sandbox. */
export const AGENT_SETTINGS = words('opencode.json opencode.jsonc .claude .codex .gemini .mcp.json');

export const credentials = () => [...CREDENTIALS.flatMap(placesOf), ...valuesOf(CREDENTIAL_VARIABLES)];

/** Where Lemnos tells its plugin which sessions of opencode are sandboxed. */
export const sessionsFolder = () => join(userStateFolder(), 'sandboxed-sessions');

export const agentOutput = () => AGENT_OUTPUT.map(inHome);

export const userGitConfig = () => ['.gitconfig', '.config/git'].map(inHome);

/** Those that exist, and those of installed programs, which could not make them from inside the sandbox. */
export function packageCaches(): string[] {
  const usual = Object.entries(CACHES).flatMap(([program, folders]) => {
    const isInstalled = findProgram(program) !== undefined;
    return words(folders).flatMap((folder) => {
      const isWanted = isInstalled && !folder.startsWith('Library/');
      return isWanted || existsSync(inHome(folder)) ? inHome(folder) : [];
    });
  });
  return [...usual, ...valuesOf(CACHE_VARIABLES)];
}

/** Where the agent program that a command starts keeps its log-in and its sessions. */
export function foldersOfAgent(command: Command): string[] {
  const names = new Set(command.slice(0, 3).flatMap((word) => basename(word).match(AGENT_PROGRAMS) ?? []));
  return [...names].flatMap((name) => {
    const folders = ['.', '.config/', '.cache/', '.local/share/', '.local/state/'].map((start) => inHome(start + name));
    const present = [...folders, inHome(`.${name}.json`)].filter((path) => existsSync(path));
    // On its first start, a program has yet to make its folders.
    return present.length > 1 ? present : [...new Set([...present, ...folders])];
  });
}

function inHome(path: string): string {
  const [folder = '', variable = ''] =
    Object.entries(MOVED_BY).find(([start]) => `${path}/`.startsWith(`${start}/`)) ?? [];
  const moved = process.env[variable];
  return moved ? join(moved, path.slice(folder.length)) : join(homedir(), path);
}

/** Keys may have stayed behind in the usual place. */
function placesOf(path: string): string[] {
  return [inHome(path), join(homedir(), path)];
}

function valuesOf(variables: string[]): string[] {
  return variables.flatMap((name) => process.env[name] || []);
}
