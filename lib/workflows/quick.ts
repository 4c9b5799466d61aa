// /quick is /orch without a plan, on a task that code writes from the user's own words.
import { oneLine, truncate } from '../base/text.ts';
import type { Documents } from '../documents/documents.ts';
import { nextTaskName } from '../documents/numbering.ts';
import { render } from '../documents/templates.ts';
import type { Source } from './background.ts';
import { fromChat } from './conversation.ts';
import type { OrchInput } from './orch/records.ts';
import type { Request } from './request.ts';

const MAX_TITLE_CHARS = 72;
/** A longer request is not repeated as the requirement, which then refers to it. */
const MAX_REQUIREMENT_CHARS = 400;
/** Enough of the chat to tell what "fix that" means. */
const MAX_CHAT_CHARS = 3000;

/** What /orch takes to work on a request. */
export function quickInput(documents: Documents, request: Request): OrchInput {
  const { path, text } = draftQuickTask(documents, request);
  return { task: path, quickTask: text, assumedSmall: true };
}

/** The task for a request, under the next free number. Nothing is written yet. */
export function draftQuickTask(documents: Documents, { text, conversation }: Request): Source {
  const title = truncate(oneLine(text.split('\n', 1).join('')), MAX_TITLE_CHARS);
  const { id, path } = nextTaskName(documents, title);
  const data = {
    id,
    title,
    text,
    isBrief: text.length <= MAX_REQUIREMENT_CHARS,
    chat: conversation.slice(-MAX_CHAT_CHARS).trim(),
    ...fromChat(conversation),
  };
  return { path, text: render(documents.root, 'templates/quick-task', data) };
}
