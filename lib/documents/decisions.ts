// Reads the decisions that documents state, each with its reason.
import { oneLine } from '../base/text.ts';
import { Markdown } from './markdown.ts';

export interface Decision {
  title: string;
  why: string;
}

const MARK = /\(\**IMPORTANT\**\)|(\*\*|__)?\bIMPORTANT\b:?\1:?/;

/** The ways to write a decision and then its reason, from the most to the least explicit. */
const FORMS = [
  /^(.+?)[\s,;—–-]+[*_]*(?:why|reason|rationale)[*_]*:[*_]* *(.+)$/i,
  /^(.+?),? (because .+)$/i,
  /^\*\*(.+?):?\*\*(?:(?<=[.:]\*\*) |: | [—–-] )(.+)$/,
  /^(.+?(?<!\be\.g|\bi\.e|\bvs))\. (\p{Lu}.+)$/u,
];

/** The paragraphs and list items of a text. */
export function paragraphsOf(text: string): string[] {
  return text.split(/\n\s*\n|^\s*(?:[-*+]|\d+[.)]) /m);
}

/** What an architecture marks as binding, each on one line and without its mark. */
export function markedDecisions(architecture: string): string[] {
  return paragraphsOf(architecture)
    .filter((paragraph) => MARK.test(paragraph))
    .map(withoutMark)
    .filter(Boolean);
}

/** The binding decisions of a task's architecture. */
export function taskDecisions(architecture: string): Decision[] {
  return markedDecisions(architecture).map(withReason);
}

/** The key decisions of a feature's architecture, whether each has a heading, a list item or a paragraph. */
export function featureDecisions(architecture: string): Decision[] {
  const markdown = new Markdown(architecture);
  const section = markdown.section('Key Architectural Decisions');
  if (!section) return taskDecisions(architecture);
  const headed = new Markdown(section.text).sections.filter(({ depth }) => depth === section.depth + 1);
  return headed.length
    ? headed.map(({ heading, text }) => decision(withoutMark(heading.replace(/^\d+[.)] /, '')), withoutMark(text)))
    : markdown.items(section).map(withoutMark).filter(Boolean).map(withReason);
}

/** What a person answered when a task or feature was written, and what its writer assumed instead. */
export function clarifications(document: string): Decision[] {
  const markdown = new Markdown(document);
  const [, ...exchanges] = (markdown.section('Questions and Answers')?.text ?? '').split(/^> /m);
  const assumed = markdown.items(markdown.section('Assumptions')).map((item) => item.split(' Assumed: '));
  return [
    ...exchanges
      .map((text) => text.split('\n'))
      .map(([question = '', ...lines]) => answered(question, lines.join(' '))),
    ...assumed.flatMap(([question = '', assumption]) =>
      assumption ? { title: question, why: `Nobody answered, so the writer assumed: ${assumption}` } : [],
    ),
  ];
}

/** The decision to research a task, if its Research field says so. */
export function researchDecisions(task: string): Decision[] {
  const [isWanted, reason] = /^yes\W*(.*?)\.?$/i.exec(new Markdown(task).field('Research') ?? '') ?? [];
  return isWanted ? [decision('Research it first', reason ? `Because ${reason}.` : '')] : [];
}

export function answered(question: string, answer: string): Decision {
  return { title: oneLine(question), why: `You answered: ${oneLine(answer)}` };
}

function withoutMark(text: string): string {
  return oneLine(text.replace(MARK, ''))
    .replace(/^[#\s:–—-]+/, '')
    .replace(/^([*_]{1,2})[\s:–—-]+/, '$1')
    .replace(/^([*_])\1(?: |$)/, '')
    .trim();
}

function withReason(text: string): Decision {
  const [, title = text, why = ''] = FORMS.map((form) => form.exec(text)).find(Boolean) ?? [];
  return decision(title, why.replace(/^because/, 'Because'));
}

function decision(title: string, why: string): Decision {
  return { title: title.replace(/(?<!`[^`\s]*)\*\*/g, '').replace(/[.:]$/, ''), why: why || 'No reason was given.' };
}
