import { existsSync } from 'node:fs';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listOverrides } from '../base/assets.ts';
import { objectFormatOf, submodulesAmong } from '../evidence/scratch/copy.ts';
import { copyPaths } from '../evidence/scratch/ignored-files.ts';
import { git } from '../repo/git.ts';
import { addAll } from '../repo/snapshot.ts';
import { copyInstalled } from './installed.ts';
import { type Origin, projectAt, runSetup } from './origin.ts';

/** May name the providers that the arms use, so today's version serves in every case. */
const ENGINE_SETTINGS = ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'];
/** What Lemnos writes beside the code. It is no part of a patch. */
const OWN_FOLDERS = ['.lemnos', '.task', '.plan'];
const IDENTITY = ['user.name=Lemnos', 'user.email=lemnos@localhost'];

/**
 * Makes the repository that an agent works in, at `top`. It has one commit, with the tree of `base`. Only that tree's
 * objects are copied, and nothing in it names the user's repository: no remote, alternate, ref or link.
 */
export async function createCaseRepository(origin: Origin, base: string, top: string): Promise<void> {
  const { project, checkout, installed, signal } = origin;
  const tree = await git(checkout.top, ['rev-parse', `${base}^{tree}`]);
  await rm(top, { recursive: true, force: true });
  await mkdir(top, { recursive: true });
  await init(origin, base, top, { GIT_DIR: join(top, '.git') });
  const pack = ['pack-objects', '--quiet', '--revs', '.git/objects/pack/pack'];
  await git(top, pack, { input: `${tree}\n`, env: borrowingObjects(origin) });
  const commit = await git(top, ['commit-tree', '-m', 'Start', tree], { settings: IDENTITY });
  await git(top, ['reset', '--quiet', '--hard', commit], { settings: IDENTITY });

  const copy = projectAt(origin, top);
  for (const path of settingsOf(origin))
    await cp(join(project.root, path), join(copy.root, path), { dereference: true });
  const submodules = submodulesAmong(await git(top, ['ls-files', '--stage', '-z']));
  await copyPaths(submodules, { from: checkout.top, to: top }, signal);
  await copyInstalled(installed, top, signal);
  // A set-up that fails here may be the very fault that the case is about.
  await runSetup(origin, copy);
}

/**
 * Writes all that has changed since `base` to `file` as a patch. It reads only the files at `top`, because the agent may
 * have committed there, or damaged its repository.
 */
export async function savePatch(origin: Origin, base: string, top: string, file: string): Promise<void> {
  const gitDir = `${top}.git`;
  const env = { ...borrowingObjects(origin), GIT_DIR: gitDir, GIT_WORK_TREE: top };
  await rm(gitDir, { recursive: true, force: true });
  await mkdir(top, { recursive: true });
  await init(origin, base, top, env);
  await git(top, ['read-tree', base], { env });
  await addAll(top, env);
  const own = [...OWN_FOLDERS, ...ENGINE_SETTINGS].map((path) => `:(exclude,literal)${origin.checkout.prefix}${path}`);
  await git(top, ['diff-index', '--cached', '--patch', '--binary', `--output=${file}`, base, '--', '.', ...own], {
    env,
  });
}

/** Begins a repository that ignores the installed packages, and the settings that are copied in. */
async function init(origin: Origin, base: string, top: string, env: { GIT_DIR: string }): Promise<void> {
  await git(top, ['init', '--quiet', '--template=', '--initial-branch=main', objectFormatOf(base)], { env });
  const excluded = [...origin.installed.folders, ...settingsOf(origin).map((path) => origin.checkout.prefix + path)];
  await mkdir(join(env.GIT_DIR, 'info'));
  await writeFile(join(env.GIT_DIR, 'info/exclude'), excluded.map((path) => `/${path}\n`).join(''));
}

/** Lets one git command read the user's objects. The path is quoted, because a colon would separate two folders. */
function borrowingObjects({ checkout }: Origin) {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(checkout.commonDir, 'objects')) };
}

/** The project's own prompts, agents and engine settings, from its root. */
function settingsOf({ project: { root } }: Origin): string[] {
  return [...listOverrides(root), ...ENGINE_SETTINGS].filter((path) => existsSync(join(root, path)));
}
