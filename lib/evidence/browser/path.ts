// The path that a coder asks to have followed through the app. A model wrote it, so it is data and never code.
import * as z from 'zod';
import { SitePath } from '../../base/config-schema.ts';
import { oneLine, truncate } from '../../base/text.ts';

const MAX_STEPS = 30;
/** Each page costs the reviewer two images. */
const MAX_PAGES = 5;

const text = z.string().trim().min(1).max(300);

const Step = z.union([
  z.strictObject({ open: SitePath }),
  z.strictObject({ click: text }),
  z.strictObject({ fill: text, with: z.union([z.string().max(2000), z.number().transform(String)]) }),
  z.strictObject({ press: text }),
  z.strictObject({ expect: text }),
]);
export type Step = z.output<typeof Step>;
export type Action = Exclude<Step, { open: string }>;

/** A page, and what is done on it before its screenshot is taken. */
export interface Scene {
  open: string;
  actions: Action[];
}

/** The steps that a reply gives, or why they cannot be followed. Half a path would show something else. */
export function readPath(given: unknown): { browse?: Step[]; browseProblem?: string } {
  const entries = [given ?? []].flat();
  if (entries.length > MAX_STEPS) return { browseProblem: `It has over ${MAX_STEPS} steps.` };
  const steps: Step[] = [];
  for (const entry of entries) {
    const { data: step } = Step.safeParse(typeof entry === 'string' ? { open: entry } : entry);
    if (!step) {
      const rule = 'A step is one of open, click, fill, press and expect, and open takes a path such as /login.';
      return { browseProblem: `Step ${steps.length + 1} is ${truncate(JSON.stringify(entry), 200)}. ${rule}` };
    }
    steps.push(step);
  }
  if (steps.filter((step) => 'open' in step).length > MAX_PAGES)
    return { browseProblem: `It opens over ${MAX_PAGES} pages.` };
  return steps.length ? { browse: steps } : {};
}

/** Each of the configured pages, and then the path. A path that opens no page begins on the first of them. */
export function scenesOf(pages: string[], steps: Step[]): Scene[] {
  const stated: Scene[] = [];
  for (const step of steps) {
    if ('open' in step) stated.push({ open: step.open, actions: [] });
    else if (stated.length) stated.at(-1)?.actions.push(step);
    else stated.push({ open: pages[0] ?? '/', actions: [step] });
  }
  const isStated = (page: string) => stated.some(({ open, actions }) => open === page && actions.length === 0);
  return [...pages.filter((page) => !isStated(page)).map((open) => ({ open, actions: [] })), ...stated];
}

export function describeScene({ open, actions }: Scene): string {
  return [{ open }, ...actions].map(describeStep).join(', ');
}

export function describeStep(step: Step): string {
  const quoted = (words: string) => `"${truncate(oneLine(words), 80)}"`;
  if ('open' in step) return `open ${step.open}`;
  if ('click' in step) return `click ${quoted(step.click)}`;
  if ('fill' in step) return `fill ${quoted(step.fill)} with ${quoted(step.with)}`;
  return 'press' in step ? `press ${quoted(step.press)}` : `expect ${quoted(step.expect)}`;
}
