import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { userConfigPath } from '../base/config.ts';
import { readText } from '../base/files.ts';
import type { Command } from '../base/processes.ts';
import { ancestors, CMAKE_BUILD, findWorkingTree, KNOWN_STORES, type Project } from '../base/project.ts';
import { loopbackPorts, providerHosts, registryHosts } from './hosts.ts';
import * as known from './known-places.ts';
import { accessTo, isInside, type PathAccess, type PathRule, realPath } from './paths.ts';
import { isProviderVariable, secretVariables } from './variables.ts';

/** What a sandboxed command may write, read and reach. Every way of confining one is derived from this. */
export interface Policy {
  paths: PathRule[];
  /** The paths that no setting makes writable. */
  locked: string[];
  /** The user's own checkout, when the command runs in a worktree of it. */
  checkout?: string;
  /** Folders that exist, if only empty, for as long as the sandbox does. */
  placeholders: string[];
  /** The project's folders, which must stay in view wherever they are. */
  needed: string[];
  hosts: string[];
  /** The ports of this machine's loopback that a command finds on its own. */
  hostPorts: number[];
  /** The variables that a command does not inherit. */
  withheld: string[];
  /** Those that it does inherit, though they look secret. */
  passed: string[];
}

/** What is about to run. */
export interface Purpose {
  /** The working tree stays as it is. */
  readOnly?: boolean;
  /** It installs packages, and so reaches their registries. */
  installs?: boolean;
  /** Where it starts, if not in the project's root. */
  cwd?: string;
  /** It is a whole agent program, which needs its provider, its key and its own folders. */
  agent?: Command;
  /** Folders that Lemnos made for it to write in. */
  writable?: string[];
  /** Folders that another sandbox makes in the project if they are missing, and may leave behind. */
  placeholders?: string[];
}

/** Folders of a project that hold the journals, the settings and the tickets. */
const RESERVED = ['.lemnos', '.opencode'];

/** Secrets that are in the environment of opencode's server, and not in ours. */
const SET_FOR_OPENCODE = ['OPENCODE_PASSWORD', 'OPENCODE_SERVER_PASSWORD', 'OPENCODE_CONFIG_CONTENT'];

export function policyFor({ root, config }: Project, purpose: Purpose): Policy {
  const { allowWrite, allowRead, denyRead, allowHosts, allowEnv, hostPorts } = config.sandbox;
  const { top, gitFolders, originalTop } = layoutOf(root);
  const inOriginal = (folder: string) => join(originalTop, relative(top, realPath(folder, root)));
  const original = inOriginal(root);
  const real = (paths: string[], from = root) => paths.map((path) => realPath(path, from));
  const rules = (access: PathAccess, paths: string[]) => paths.map((path) => ({ path, access }));

  // A worktree's copy of a file is as secret as the original, and the other way round.
  const denied = [...real(denyRead), ...real(denyRead, original)];
  const projectFolders = [...foldersUpTo(top, root), ...foldersUpTo(originalTop, original)];
  const inProject = (names: string[]) => projectFolders.flatMap((folder) => real(names, folder));
  const locked = [
    ...inProject(['.git', ...RESERVED, ...KNOWN_STORES]),
    ...[root, original].flatMap((folder) => real([config.tickets.root ?? []].flat(), folder)),
    ...real([...gitFolders, ...hooksFolder(gitFolders), ...known.userGitConfig()], top),
    ...real([userConfigPath(), known.sessionsFolder()]),
  ];
  const outside = (folders: string[]) => (path: string) => !folders.some((folder) => isInside(path, folder));

  const ownFolders = real(purpose.agent ? known.foldersOfAgent(purpose.agent) : []);
  const readable = real([...allowRead, ...known.agentOutput()]).filter(outside(denied));
  const hidden = [...real(known.credentials()).filter(outside([...readable, ...ownFolders])), ...denied];
  const allowed = real(allowWrite).filter(outside([...locked, ...denied, ...(purpose.readOnly ? [top] : [])]));
  const caches = real(known.packageCaches()).filter(outside([...denied, ...(purpose.readOnly ? [top] : [])]));
  const open = [
    ...rules('write', [...caches, ...ownFolders, ...allowed, ...real(purpose.writable ?? [])]),
    ...rules(purpose.readOnly ? 'read' : 'write', [top]),
    ...rules('none', hidden),
  ];
  const having = (access: PathAccess) => (path: string) => accessTo(open, path) === access;
  const agentSettings = inProject(known.AGENT_SETTINGS).filter((path) => !allowed.includes(path));
  const readOnly = [...readable.filter(having('none')), ...[...locked, ...agentSettings].filter(having('write'))];

  const hosts = [
    ...allowHosts,
    // The original's files, because an agent may have edited those of a worktree.
    ...(purpose.installs ? registryHosts([inOriginal(purpose.cwd ?? root), original, originalTop]) : []),
    ...(purpose.agent ? providerHosts() : []),
  ];
  const ports = [...new Set([...hostPorts, ...loopbackPorts(hosts)])];
  const passed = [...allowEnv, ...(purpose.agent ? Object.keys(process.env).filter(isProviderVariable) : [])];
  return {
    paths: [
      ...open,
      ...rules('read', [...new Set(readOnly)]),
      ...rules('write', buildFolder(root).filter(having('write'))),
    ],
    locked,
    checkout: originalTop === top ? undefined : originalTop,
    placeholders: real([...RESERVED, ...(purpose.placeholders ?? [])]).filter(having('write')),
    needed: [top, originalTop, ...gitFolders],
    hosts: [...hosts, ...ports.map((port) => `localhost:${port}`)],
    hostPorts: ports,
    withheld: [...secretVariables(process.env), ...SET_FOR_OPENCODE].filter((name) => !passed.includes(name)),
    passed,
  };
}

/** The first of `paths` that is, or holds, something outside the project which no command may read. */
export function hiddenAmong(project: Project, paths: string[]): string | undefined {
  const { root } = project;
  const rules = policyFor(project, {}).paths;
  const hidden = rules.filter(({ path, access }) => access === 'none' && !isInside(path, realPath(root, root)));
  return paths.find((given) => {
    const real = realPath(given, root);
    const isCovered = accessTo(rules, real) === 'none';
    return hidden.some(({ path }) => (isCovered && isInside(real, path)) || (isInside(path, real) && existsSync(path)));
  });
}

/** The working tree around `root`, its git folders, and the checkout that it is a worktree or a scratch copy of. */
function layoutOf(root: string): { top: string; gitFolders: string[]; originalTop: string } {
  const tree = findWorkingTree(root);
  const folder = realPath(root, root);
  if (!tree) return { top: folder, gitFolders: [], originalTop: folder };
  // A repository of dotfiles must not make all of HOME writable.
  const top = isInside(realPath(homedir(), root), realPath(tree.top, root)) ? folder : realPath(tree.top, root);
  const pointer = (file: string) => readText(join(tree.gitDir, file))?.split('\n')[0];
  const common = resolve(tree.gitDir, pointer('commondir') ?? dirname(pointer('objects/info/alternates') ?? '.'));
  const isOriginal = common === tree.gitDir || basename(common) !== '.git' || !existsSync(common);
  return { top, gitFolders: [tree.gitDir, common], originalTop: isOriginal ? top : dirname(common) };
}

/** The one folder in `.lemnos/` that commands write to. As a link, it would open whatever it leads to. */
function buildFolder(root: string): string[] {
  const path = join(realPath(root, root), CMAKE_BUILD);
  return existsSync(path) && realPath(path, root) === path ? [path] : [];
}

function foldersUpTo(top: string, folder: string): string[] {
  return [folder, ...ancestors(folder).filter((each) => isInside(each, top))];
}

/** Where `core.hooksPath` has moved git's hooks, as husky does into the working tree. */
function hooksFolder(gitFolders: string[]): string[] {
  const configs = gitFolders.map((folder) => readText(join(folder, 'config')) ?? '');
  return configs.flatMap((text) => /^\s*hooksPath\s*=\s*"?([^"\n]+)/im.exec(text)?.[1] ?? []);
}
