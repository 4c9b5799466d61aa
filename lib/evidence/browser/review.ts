import type { BrowserConfig } from '../../base/config-schema.ts';
import type { Project } from '../../base/project.ts';
import { revisionOf } from '../../base/revision.ts';
import { paragraphs } from '../../base/text.ts';
import type { TreeRange } from '../../repo/diff.ts';
import type { Checkout } from '../../repo/git.ts';
import type { CheckResult } from '../check.ts';
import { withoutSecrets } from '../findings/secrets.ts';
import { newFaults, problemsOf, remarksOn } from './judge.ts';
import { visitOldSource } from './old-source.ts';
import { describeScene, type Scene, type Step, scenesOf } from './path.ts';
import type { Visit } from './protocol.ts';
import { type VisitOptions, visitApp } from './visit.ts';

/** On the old source a step usually fails for want of its element, so it waits less. */
const OLD_STEP_MS = 1500;
const NEW_STEP_MS = 10_000;

/** Keeps the visits that need not be made again: those of the old source, and green ones of the new. */
export interface VisitStore {
  get(id: string): Visit | undefined;
  set(id: string, visit: Visit): void;
}

export interface BrowserReview extends VisitOptions {
  /** Its root holds the tree `range.to`. */
  project: Project;
  checkout: Checkout;
  range: TreeRange;
  settings: BrowserConfig;
  steps: Step[];
  /** What the caller has to say about the steps. */
  remarks: string[];
  store: VisitStore;
}

/** The name under which the browser review stands among a round's checks. */
export function browserCheckName({ serve }: BrowserConfig): string {
  return `browser: ${serve}`;
}

/** Plays the same scenes on the old source and on the new. A red visit is made again, as a red check is run again. */
export async function reviewInBrowser(review: BrowserReview): Promise<CheckResult> {
  const { project, range, settings, steps, store } = review;
  const start = Date.now();
  const scenes = scenesOf(settings.pages, steps);
  // The old source comes first, so that its copy holds no data that the path has saved.
  let before = await visitOld(review, scenes);
  const id = idOf('new', range.to, settings, scenes);
  const visitNew = () => visitApp(project, { settings, scenes, stepMs: NEW_STEP_MS }, review);
  const first = store.get(id) ?? (await visitNew());
  before = await withPagesMissed(review, before, first);
  const isGreen = (visit: Visit) => problemsOf(before, visit, settings.ignore).length === 0;
  const after = isGreen(first) ? first : await visitNew();
  if (isGreen(after) && !store.get(id)) store.set(id, after);

  const problems = problemsOf(before, after, settings.ignore);
  const remarks = [...review.remarks, ...remarksOn(before, after, settings.ignore)];
  const output = paragraphs(
    section('Followed in a browser:', after.scenes.length ? scenes.map(describeScene) : []),
    section('Problems:', problems),
    ...remarks,
    problems.length > 0 && after.serverOutput && `The server printed:\n${withoutSecrets(after.serverOutput)}`,
  );
  return {
    command: browserCheckName(settings),
    gates: true,
    evidence: true,
    passed: problems.length === 0,
    ...(after !== first && isGreen(after) && { flaky: true }),
    output,
    diagnostics: [],
    ...(problems.length > 0 && { failedTests: problems }),
    durationMs: Date.now() - start,
    browser: {
      remarks,
      screenshots: scenes.flatMap((scene, at) => {
        const [old, now] = [before.scenes[at], after.scenes[at]];
        if (!now?.screenshot) return [];
        return { scene: describeScene(scene), before: old?.screenshot, after: now.screenshot };
      }),
    },
  };
}

async function visitOld(review: BrowserReview, scenes: Scene[]): Promise<Visit> {
  const { range, settings, store } = review;
  const id = idOf('old', range.from, settings, scenes);
  const stored = store.get(id);
  const visit = stored ?? (await visitOldSource(review, { settings, scenes, stepMs: OLD_STEP_MS }, review));
  if (!stored && !visit.serverProblem) store.set(id, visit);
  return visit;
}

/** A new link may lead to an old page with old errors. The old source is asked for such a page directly. */
async function withPagesMissed(review: BrowserReview, before: Visit, after: Visit): Promise<Visit> {
  const hasNew = newFaults(before, after, review.settings.ignore).length > 0;
  const missed = after.reached.filter((page) => !before.reached.includes(page));
  if (!hasNew || missed.length === 0 || before.serverProblem) return before;
  // After the path, in case that signs in.
  const scenes = [...scenesOf([], review.steps), ...scenesOf(missed, [])];
  return { ...before, faults: [...before.faults, ...(await visitOld(review, scenes)).faults] };
}

function section(heading: string, items: string[]): string {
  return items.length ? [heading, ...items].join('\n- ') : '';
}

function idOf(...parts: unknown[]): string {
  return revisionOf(JSON.stringify(parts));
}
