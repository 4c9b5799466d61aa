// The parts of a chat's transcript that code copies into a task or feature, so that no writer can leave them out.
import { type Image, imagesIn } from '../base/images.ts';
import { oneLine } from '../base/text.ts';

/** The template part that lists them. */
export const FROM_CHAT = 'from-chat';

const ANSWER_LINE = /^Assistant asked: (.*)\nUser answered: (.*)$/gm;

interface Answer {
  question: string;
  answer: string;
}

/** How a transcript records an answer that was given in a dialog. */
export function answerLine({ question, answer }: Answer): string {
  return `Assistant asked: ${oneLine(question)}\nUser answered: ${oneLine(answer)}`;
}

/** Indents whatever in a message would read as such a record, so that only a real answer counts as the user's. */
export function withoutAnswerLines(text: string): string {
  return text.replace(/^(?=Assistant asked: )/gm, ' ');
}

/** The data for the part `FROM_CHAT`. */
export function fromChat(conversation: string): { chatAnswers: Answer[]; chatImages: Image[] } {
  const answers = [...conversation.matchAll(ANSWER_LINE)];
  return {
    chatAnswers: answers.map(([, question = '', answer = '']) => ({ question, answer })),
    chatImages: imagesIn(conversation),
  };
}
