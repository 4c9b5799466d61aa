import { existsSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { readText } from '../base/files.ts';
import { packageRoot } from '../base/package.ts';
import type { Command } from '../base/processes.ts';
import { LOOPBACK } from './hosts.ts';
import { findProgram, outermostFirst, type PathRule } from './paths.ts';
import type { Policy } from './policy.ts';

/** The host's side of one sandbox. */
export interface SandboxFiles {
  /** Holds the rest. It is directly under /tmp, and so out of every other sandbox's view. */
  folder: string;
  tmp: string;
  proxySocket: string;
}

/** Above the ports that Linux hands out, and far from those that tests choose. */
const PROXY_PORT = 61080;

/** Files that tools read at every start, and fail without. Each gets a copy without its secrets. */
const SETTINGS_FILE = /^(?:\.npmrc|\.yarnrc\.yml|gradle\.properties|\.netrc)$/;
const SECRET_LINE = /^.*(?:auth|token|passw|secret|key|\/\/[^/\s]*:[^/\s]*@).*$/gim;

/** The words that run a command in namespaces of its own, with only the view and the network that `policy` gives. */
export function bubblewrap(policy: Policy, files: SandboxFiles, mentioned: string[]): Command {
  const withheld = [...policy.withheld, 'ALL_PROXY', 'all_proxy'];
  const variables = Object.entries({ TMPDIR: files.tmp, ...proxyVariables(policy) });
  return [
    // Not left to bubblewrap, whose own process would show the old values in /proc.
    '/usr/bin/env',
    ...withheld.flatMap((name) => ['-u', name]),
    ...variables.map(([name, value]) => `${name}=${value}`),
    ...[findProgram('bwrap') ?? 'bwrap', '--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...mounts(policy, files, mentioned),
    ...['--', '/bin/sh', '-c', bridgeScript(policy.hostPorts, files.proxySocket), 'sandbox'],
  ];
}

function mounts({ paths, needed }: Policy, files: SandboxFiles, mentioned: string[]): string[] {
  const rules = outermostFirst(paths).filter(({ path }) => existsSync(path));
  const programFolders = (process.env.PATH ?? '').split(delimiter);
  const wanted = [
    ...[process.execPath, packageRoot, homedir(), files.folder, ...needed, ...programFolders],
    ...rules.flatMap(({ path, access }) => (access === 'none' ? [] : path)),
    ...mentioned.flatMap((text) => text.match(/(?<![\w/.])\/tmp\/[^\s'":;]+/g) ?? []),
  ];
  const inTmp = wanted.flatMap((path) => /^\/tmp\/(?!\.\.?(?:\/|$))[^/]+/.exec(path)?.[0] ?? []);
  // fnm keeps Node in /run, NixOS all programs, and some desktops their external disks.
  const inRun = ['/run/current-system', ...needed, ...programFolders].filter((path) => path.startsWith('/run/'));
  const hiddenFolders = rules.filter(({ path, access }) => access === 'none' && statSync(path).isDirectory());
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    // A read-only socket can still be used, so the folders that hold those of Docker, ssh and the desktop are replaced.
    ...['--tmpfs', '/run', '--bind', files.tmp, '/tmp'],
    ...[...new Set([...inTmp, ...inRun])].flatMap((path) => ['--ro-bind-try', path, path]),
    ...rules.flatMap((rule, index) => mountOf(rule, join(files.folder, `copy-${index}`))),
    ...[...new Set(hiddenFolders.map(({ path }) => path))].flatMap((path) => ['--remount-ro', path]),
  ];
}

function mountOf({ path, access }: PathRule, copy: string): string[] {
  if (access !== 'none') return [access === 'write' ? '--bind-try' : '--ro-bind-try', path, path];
  if (statSync(path).isDirectory()) return ['--tmpfs', path];
  if (!SETTINGS_FILE.test(basename(path))) return ['--ro-bind', '/dev/null', path];
  writeFileSync(copy, basename(path) === '.netrc' ? '' : (readText(path) ?? '').replace(SECRET_LINE, ''));
  return ['--ro-bind', copy, path];
}

function proxyVariables({ hosts }: Policy): Record<string, string> {
  const address = `http://127.0.0.1:${PROXY_PORT}`;
  const lower = { http_proxy: address, https_proxy: address, no_proxy: [...LOOPBACK, '0.0.0.0'].join(',') };
  const both = Object.entries(lower).flatMap(([name, value]) => [name, name.toUpperCase()].map((key) => [key, value]));
  return {
    ...Object.fromEntries(both),
    // These win over a proxy in the tool's own settings.
    ...{ npm_config_proxy: address, npm_config_https_proxy: address, YARN_HTTPS_PROXY: address },
    ...(hosts.length > 0 && { NODE_USE_ENV_PROXY: '1' }),
  };
}

/** Connects ports of the sandbox's own loopback to the proxy, waits until each listens, and becomes the command. */
function bridgeScript(hostPorts: number[], proxySocket: string): string {
  const bridge = (port: number, target: string) =>
    `socat -d -d -t 600 TCP-LISTEN:${port},bind=127.0.0.1,fork,backlog=128 ${target} 2>&1 >/dev/null &`;
  const bridges = [
    bridge(PROXY_PORT, `UNIX-CONNECT:${proxySocket}`),
    ...hostPorts.map((port) => bridge(port, `PROXY:127.0.0.1:localhost:${port},proxyport=${PROXY_PORT}`)),
  ];
  // Each socat logs that it listens, or an error. Nobody reads what it logs later, which must not end it.
  return `{ trap '' PIPE; ${bridges.join(' ')} } | {
  waiting=${bridges.length}
  while [ $waiting != 0 ] && read -r line; do
    case $line in *'listening on'*) waiting=$((waiting - 1));; *' E '*) break;; esac
  done
  [ $waiting = 0 ] || { echo "bwrap: $line" >&2; false; }
} && exec "$@"`;
}
