// The files that an architecture lists as relevant go into later prompts, so that their agents need not fetch them.
import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { CHARS_PER_TOKEN } from '../documents/digest.ts';
import { Markdown } from '../documents/markdown.ts';
import { git, nulSeparated, openCheckout } from '../repo/git.ts';
import { snapshot } from '../repo/snapshot.ts';
import { accessTo, realPath } from '../sandbox/paths.ts';
import { policyFor } from '../sandbox/policy.ts';
import type { Source } from './background.ts';

const MAX_FILES = 20;
/** A path from the project's root. No part of it starts with a dot, which keeps out `..`, `.env` and settings. */
const PLAIN_PATH = /^[^./\\][^/\\]*(?:\/[^./\\][^/\\]*)*$/;
/** opencode asks before an agent reads such a file as `prod.env`. */
const ENVIRONMENT_FILE = /\.env(?:\.|$)/;

/**
 * The listed files, in order, as far as they fit whole. They are read from a git tree, by default that of the working
 * tree, so a model's list cannot bring in an ignored file or follow a link.
 */
export async function relevantFiles(project: Project, architecture = '', tree?: string): Promise<Source[]> {
  const { root, config } = project;
  const paths = listedPaths(architecture);
  let room = config.digestTokens.files * CHARS_PER_TOKEN;
  const from = paths.length && room ? (tree ?? (await workingTreeOf(root))) : undefined;
  if (!from) return [];

  const entries = nulSeparated(await git(root, ['--literal-pathspecs', 'ls-tree', '-lz', from, '--', ...paths]));
  const files: Source[] = [];
  for (const path of withoutHidden(project, paths)) {
    const [mode, , object = '', size] = entries.find((entry) => entry.endsWith(`\t${path}`))?.split(/\s+/) ?? [];
    if (!mode?.startsWith('100') || Number(size) > room) continue;
    const text = await git(root, ['cat-file', 'blob', object]);
    if (text.includes('\0')) continue;
    files.push({ path, text });
    room -= Number(size);
  }
  return files;
}

function listedPaths(architecture: string): string[] {
  const markdown = new Markdown(architecture);
  const names = markdown.items(markdown.section('Relevant Files')).map((item) => /`(.+?)`/.exec(item)?.[1] ?? item);
  const paths = names.map((name) => name.replace(/^\.\/|:[\d-]+$/g, ''));
  return [...new Set(paths.filter((path) => PLAIN_PATH.test(path) && !ENVIRONMENT_FILE.test(path)))].slice(
    0,
    MAX_FILES,
  );
}

/** A prompt must not show an agent what the sandbox would hide from it. */
function withoutHidden(project: Project, paths: string[]): string[] {
  const rules = policyFor(project, { readOnly: true }).paths;
  return paths.filter((path) => accessTo(rules, realPath(path, project.root)) !== 'none');
}

/** Planning needs no repository, so there may be none. */
async function workingTreeOf(root: string): Promise<string | undefined> {
  try {
    return await snapshot(await openCheckout(root));
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
