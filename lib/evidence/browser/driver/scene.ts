import type { BrowserContext, Locator, Page } from 'playwright-core';
import { type Action, describeStep, type Scene, type Step } from '../path.ts';
import type { SceneResult } from '../protocol.ts';
import { causeOf } from './chromium.ts';
import type { PageWatch } from './watch.ts';

/** A development server compiles a page when it is first asked for. */
const LOAD_MS = 60_000;
/** Models shrink a taller image until its text cannot be read. */
const MAX_SCREENSHOT = { x: 0, y: 0, width: 1280, height: 2000 };

/** Opens a page, acts on it until a step fails, and takes a screenshot of what is then shown. */
export async function playScene(
  context: BrowserContext,
  watch: PageWatch,
  { open, actions }: Scene,
  stepMs: number,
): Promise<SceneResult> {
  // A click may open a window, in which the path goes on.
  const front = async () => context.pages().at(-1) ?? context.newPage();
  context.setDefaultTimeout(stepMs);
  context.setDefaultNavigationTimeout(LOAD_MS);

  async function failureOf(step: Step): Promise<string | undefined> {
    watch.failedNavigation = undefined;
    const page = await front();
    const doing = 'open' in step ? page.goto(watch.origin + step.open) : act(page, step);
    const cause = await doing.then(() => undefined, causeOf);
    await watch.settle();
    return watch.failedNavigation ?? cause;
  }

  let failure: string | undefined;
  for (const step of [{ open }, ...actions]) {
    const cause = await failureOf(step);
    if (!cause) continue;
    failure = `Could not ${describeStep(step)}: ${watch.portable(cause)}`;
    break;
  }
  try {
    const options = { fullPage: true, clip: MAX_SCREENSHOT, animations: 'disabled', timeout: LOAD_MS } as const;
    return { failure, screenshot: (await (await front()).screenshot(options)).toString('base64') };
  } catch (error) {
    return { failure: failure ?? `Could not take a screenshot of ${open}: ${causeOf(error)}` };
  }
}

async function act(page: Page, action: Action): Promise<void> {
  if ('press' in action) return page.keyboard.press(action.press);
  if ('expect' in action) return void (await find(page, action.expect, (text) => [page.getByText(text)]));
  if ('click' in action) {
    const target = await find(page, action.click, (name, exact) => [
      page.getByRole('button', { name, exact }).or(page.getByRole('link', { name, exact })),
      page.getByLabel(name, { exact }),
      page.getByText(name, { exact }),
    ]);
    return target.click();
  }
  const field = await find(page, action.fill, (name, exact) => [
    page.getByLabel(name, { exact }),
    page.getByPlaceholder(name, { exact }),
  ]);
  if (await field.and(page.locator('select')).count()) await field.selectOption(action.with);
  else await field.fill(action.with);
}

/** The visible element that `name` fits best: wholly before partly, and then in the order of `ways`. */
async function find(page: Page, name: string, ways: (name: string, exact: boolean) => Locator[]): Promise<Locator> {
  const all = name.startsWith('css=') ? [page.locator(name)] : [...ways(name, true), ...ways(name, false)];
  const candidates = all.map((locator) => locator.filter({ visible: true }));
  const any = candidates.reduce((either, other) => either.or(other)).first();
  await any.waitFor().catch((error) => {
    throw error.name === 'TimeoutError' ? new Error('the page does not show it') : error;
  });
  for (const candidate of candidates) if (await candidate.count()) return candidate.first();
  return any;
}
