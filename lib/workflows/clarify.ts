import * as z from 'zod';
import { isObject } from '../base/jsonc.ts';
import { oneLine } from '../base/text.ts';
import type { TemplateName } from '../documents/templates.ts';
import type { Run } from '../runs/run.ts';
import { OptionalList, readableEntries, Text, textAsObject } from './replies.ts';

const MAX_QUESTIONS = 3;

/** The part of a document that lists the answers and the assumptions. */
export const CLARIFICATIONS = 'clarifications';

const WriterQuestion = z.object({
  text: Text,
  options: OptionalList.catch([]),
  assumption: z.string().trim().catch(''),
});
type WriterQuestion = z.output<typeof WriterQuestion>;

/** A question may be bare text, or have its text under `question`. */
function withText(value: unknown): unknown {
  return isObject(value) ? { text: value.question, ...value } : textAsObject(value);
}

/** What a writer would like to know, with what it assumed for now. An older program may use the field for anything. */
export const WriterQuestions = readableEntries(z.preprocess(withText, WriterQuestion));

interface Clarifications {
  answered: { text: string; answer: string }[];
  assumed: WriterQuestion[];
}

interface Writing<Reply> {
  step: string;
  template: TemplateName;
  data(): object;
  reply: z.ZodType<Reply>;
  /** Ask no questions, even where somebody could answer. */
  unattended?: boolean;
}

/**
 * Has the writer draft a document, and puts its questions to whoever is there. An answer that differs from what the
 * writer assumed costs one more turn, in which it writes the document again.
 */
export async function writeWithQuestions<Reply extends { questions?: WriterQuestion[] | null }>(
  run: Run,
  { step, template, data, reply, unattended }: Writing<Reply>,
): Promise<Reply & Clarifications> {
  const prompt = (more: object) => run.render(template, { ...data(), ...more }, ['questions']);
  const write = (round: number | undefined, more: object) =>
    run.ask(step, {
      round,
      role: 'writer',
      access: 'read',
      conversation: 'writer',
      prompt: () => prompt(more),
      followUp: round ? () => prompt({ ...more, continued: true }) : undefined,
      reply,
    });

  const draft = await write(undefined, {});
  const questions = draft.questions ?? [];
  const answers = unattended ? [] : await ask(run, questions.slice(0, MAX_QUESTIONS));
  const answered = questions.flatMap(({ text }, at) => (answers[at] ? { text, answer: answers[at] } : []));
  const assumed = questions.filter((_, at) => !answers[at]);
  if (questions.every(({ assumption }, at) => !answers[at] || answers[at] === assumption))
    return { ...draft, answered, assumed };

  const rewritten = await write(2, { answered, assumed, draft: JSON.stringify({ ...draft, questions: undefined }) });
  // A person is asked only once, so any new question stands as an assumption.
  const further = (rewritten.questions ?? []).filter(({ text }) => !questions.some((asked) => asked.text === text));
  return { ...rewritten, answered, assumed: [...assumed, ...further] };
}

/** The assumptions, for the summary. */
export function describeAssumptions({ assumed }: Clarifications): string | undefined {
  const lines = assumed.map(({ text, assumption }) => `- ${oneLine(`${text} ${assumption || 'Left open.'}`)}`);
  return lines.length ? ['Assumed, until you say otherwise with --revise:', ...lines].join('\n') : undefined;
}

async function ask(run: Run, questions: WriterQuestion[]): Promise<string[]> {
  if (questions.length === 0) return [];
  const asked = questions.map(({ text, options, assumption }, at) => ({
    id: `Q${at + 1}`,
    text: assumption ? `${text} (Assumed if you skip: ${assumption})` : text,
    options: options.length ? options : undefined,
  }));
  return (await run.askQuestions('questions', asked, { optional: true })) ?? [];
}
