import { join, posix, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { shellWord } from '../base/text.ts';
import { startingFolder } from './command-steps.ts';
import * as tools from './ecosystems/build-tools.ts';
import { type Candidate, type Ecosystem, has } from './ecosystems/ecosystem.ts';
import { node } from './ecosystems/node.ts';
import { python } from './ecosystems/python.ts';
import { recipeChecks } from './ecosystems/task-runners.ts';

const { deno, go, cargo, cmake, maven, gradle, dotnet, ruby, composer } = tools;
const ECOSYSTEMS = [node, deno, python, go, cargo, cmake, maven, gradle, dotnet, ruby, composer];

/** Folders whose children are projects. */
const CONTAINERS = '{packages,apps,services,libs,crates,modules}';
const NEVER_PROJECTS = '{node_modules,vendor,venv,build,dist,target,out,tmp}/**';
const NOT_THE_PRODUCT =
  /^(?:examples?|samples?|demos?|docs?|website|www|bench(?:marks?)?|fuzz|e2e|fixtures|templates?|third[_-]?party|external|deps|android|ios)$/i;
const MAX_SUBPROJECTS = 12;

/** The commands that a project's own build files offer as checks. */
export function detectChecks(root: string): string[] {
  return surveyChecks(root).flatMap(({ command, leftOut }) => (leftOut ? [] : command));
}

/** All that looks like a check, with the reason where it is left out. */
export function surveyChecks(root: string): Candidate[] {
  const own = ECOSYSTEMS.flatMap((ecosystem) => ecosystem.detect(root));
  // A Makefile or a justfile beside another build system usually just calls it.
  const isRedundant = (recipe: Candidate) => own.some(isTest(recipe) ? isTest : isRun);
  const recipes = recipeChecks(root).flatMap((recipe) =>
    leaveOut([recipe], isRedundant(recipe) ? 'the build system is called directly' : undefined),
  );
  const nested = subprojects(root).map(({ folder, ecosystem }) => {
    const candidates = ecosystem.detect(join(root, folder));
    const reason = recipes.some(isTest) ? COVERED : whyNotChecked(root, folder, ecosystem, own.some(isRun));
    return leaveOut(candidates, reason).map((each) => ({
      ...each,
      command: `cd ${shellWord(folder)} && ${each.command}`,
    }));
  });
  const surplus = nested.filter((candidates) => candidates.some(isRun)).slice(MAX_SUBPROJECTS);
  const tooMany = `only ${MAX_SUBPROJECTS} projects in subfolders are checked`;
  return [
    ...own,
    ...recipes,
    ...nested.flatMap((each) => leaveOut(each, surplus.includes(each) ? tooMany : undefined)),
  ];
}

/** The projects in the folders below `root`, each with its path from there. */
export function subprojects(root: string): { folder: string; ecosystem: Ecosystem }[] {
  const files = globSync(['*/*', `${CONTAINERS}/*/*`], {
    cwd: root,
    ignore: [NEVER_PROJECTS],
    followSymbolicLinks: false,
  }).sort();
  const folders = new Set(files.map((file) => posix.dirname(file)));
  return [...folders].flatMap((folder) => {
    const names = files.filter((file) => posix.dirname(file) === folder).map((file) => posix.basename(file));
    return ECOSYSTEMS.filter(({ manifest }) => names.some((name) => manifest.test(name))).map((ecosystem) => ({
      folder,
      ecosystem,
    }));
  });
}

const COVERED = 'the checks at the top are taken to cover it';

function whyNotChecked(root: string, folder: string, ecosystem: Ecosystem, rootHasChecks: boolean): string | undefined {
  if (NOT_THE_PRODUCT.test(folder)) return 'by its name, the folder is not part of the product';
  if (has(join(root, folder), '.git')) return 'the folder is a repository of its own';
  // Native code inside another project is built by that project.
  const covered =
    ecosystem === cmake ? rootHasChecks : (ecosystem.coversSubfolders?.(root) ?? ecosystem.detect(root).some(isTest));
  return covered ? COVERED : undefined;
}

function isRun({ leftOut }: Candidate): boolean {
  return !leftOut;
}

function isTest(candidate: Candidate): boolean {
  return isRun(candidate) && /test|spec|tox|^cmake|^make check/.test(candidate.command);
}

function leaveOut(candidates: Candidate[], reason: string | undefined): Candidate[] {
  return candidates.map(({ command, leftOut }) => ({ command, leftOut: reason ?? leftOut }));
}

/** Makes what a detected check needs before it runs. */
export function prepareForCheck(root: string, command: string): void {
  tools.ignoreCMakeBuild(resolve(root, startingFolder(command)), command);
}
