import { oneLine, truncate } from '../../base/text.ts';
import { Markdown } from '../../documents/markdown.ts';
import type { Draft } from './steps.ts';

const MAX_DECISIONS = 6;
const MAX_DECISION_CHARS = 240;
const MARK = /[*_]*\bIMPORTANT\b[*_]*:?[*_]*/;

/** What the architecture marks as binding. When it marks nothing, the opening of the plan's overview stands in. */
export function mainDecisions({ architecture, plan }: Draft): string[] {
  const paragraphs = (text: string) => text.split(/\n\s*\n|^\s*(?:[-*+]|\d+[.)]) /m);
  const marked = paragraphs(architecture).filter((paragraph) => MARK.test(paragraph));
  const overview = () => paragraphs(new Markdown(plan).section('Implementation Overview')?.text.trim() ?? '');
  return (marked.length ? marked : overview().slice(0, 1))
    .map((text) => truncate(oneLine(text.replace(MARK, '')).replace(/^[#\s:–—-]+/, ''), MAX_DECISION_CHARS))
    .filter(Boolean)
    .slice(0, MAX_DECISIONS);
}
