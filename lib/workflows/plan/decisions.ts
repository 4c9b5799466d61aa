import { oneLine, truncate } from '../../base/text.ts';
import { markedDecisions, paragraphsOf } from '../../documents/decisions.ts';
import { Markdown } from '../../documents/markdown.ts';
import type { Draft } from './steps.ts';

const MAX_DECISIONS = 6;
const MAX_DECISION_CHARS = 240;

/** What the architecture marks as binding. When it marks nothing, the opening of the plan's overview stands in. */
export function mainDecisions({ architecture, plan }: Draft): string[] {
  const marked = markedDecisions(architecture);
  const overview = () => paragraphsOf(new Markdown(plan).section('Implementation Overview')?.text.trim() ?? '');
  return (marked.length ? marked : overview().slice(0, 1))
    .map((text) => truncate(oneLine(text).replace(/^[#\s:–—-]+/, ''), MAX_DECISION_CHARS))
    .filter(Boolean)
    .slice(0, MAX_DECISIONS);
}
