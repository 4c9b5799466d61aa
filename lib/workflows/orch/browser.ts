// The browser review's place in a round: when it is due, and how its screenshots reach the reviewer.
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ensureIgnoredFolder, portablePath } from '../../base/files.ts';
import type { Visit } from '../../evidence/browser/protocol.ts';
import { reviewInBrowser, type VisitStore } from '../../evidence/browser/review.ts';
import { roleOf } from '../../evidence/changes/roles.ts';
import type { Screenshots } from '../../evidence/check.ts';
import type { CheckResult } from '../../evidence/checks.ts';
import { runFiles, runsFolder } from '../../runs/journal.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import type { OrchContext } from './context.ts';
import type { CodeRound, Work } from './records.ts';

const UI_FILE = /\.(?:html?|css|s[ac]ss|less|[jt]sx|vue|svelte|astro|ejs|erb|hbs|jinja2?|twig)$/i;

type StatedPath = Pick<CodeRound, 'browse' | 'browseProblem'>;

/** The result of the browser review, or none where it is not configured or the work has nothing to show. */
export async function checkInBrowser(context: OrchContext, work: Work, path: StatedPath): Promise<CheckResult[]> {
  const { run, assignment, workingTree } = context;
  const { project, signal } = run;
  const settings = project.config.browser;
  if (!settings) return [];
  const editsUi = (await workingTree.files(work)).some((file) => UI_FILE.test(file) && roleOf(file) === 'source');
  if (!(assignment.changesUi || editsUi || path.browse || path.browseProblem)) return [];

  run.showPhase('browser review');
  const result = await reviewInBrowser({
    project,
    checkout: workingTree.checkout,
    range: workingTree.range(work.base, work.tree),
    settings,
    steps: path.browse ?? [],
    remarks: remarksOnPath(context, path),
    store: journalStore(run),
    folder: run.context.journal.files.folder,
    signal,
  });
  return [result];
}

/** A round's screenshots, with paths that begin at `folder` instead of the run's. */
export function screenshotsIn(results: CheckResult[], folder = ''): (Screenshots & { isSame: boolean })[] {
  return results
    .flatMap(({ browser }) => browser?.screenshots ?? [])
    .map(({ scene, before, after }) => ({
      scene,
      before: before && folder + before,
      after: folder + after,
      isSame: before === after,
    }));
}

/** The run's folder as a path from the project's root, with its closing slash. */
export function runFolderOf({ project: { root }, state }: Run): string {
  return `${portablePath(root, runFiles(root, state.id).folder)}/`;
}

/** A job's run is kept outside its worktree, where its agents may not read. They get copies, which git ignores. */
export async function shareScreenshots(run: Run, results: CheckResult[]): Promise<void> {
  const { root } = run.project;
  for (const path of screenshotsIn(results).flatMap(({ before, after }) => [before ?? after, after])) {
    const [kept, shared] = [join(run.context.journal.files.folder, path), join(root, runFolderOf(run), path)];
    if (existsSync(shared) || !existsSync(kept)) continue;
    ensureIgnoredFolder(runsFolder(root));
    await cp(kept, shared);
  }
}

/** A coder could otherwise pass unnoticed by giving up the path that failed. */
function remarksOnPath({ rounds }: OrchContext, { browse, browseProblem }: StatedPath): string[] {
  const givenUp = rounds
    .filter((round) => round.browse && !isDeepStrictEqual(round.browse, browse))
    .flatMap(({ results }) => results.find(({ browser }) => browser)?.failedTests ?? [])
    .at(-1);
  return [
    browseProblem && `The coder's latest path was refused. ${browseProblem}`,
    givenUp && `The coder changed its path after this: ${givenUp}`,
  ].filter((remark) => typeof remark === 'string');
}

function journalStore(run: Run): VisitStore {
  const keyOf = (id: string) => new Key<Visit>(`visit.${id}`);
  return { get: (id) => run.recall(keyOf(id)), set: (id, visit) => run.record(keyOf(id), visit) };
}
