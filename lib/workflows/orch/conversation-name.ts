import { contentHash } from '../../documents/plan.ts';
import type { Assignment } from './records.ts';

/**
 * The name of an agent's conversation about an assignment. A follow-up repeats no document, so when one of them has
 * changed, as after an objection or when a job gets a plan after all, the name changes and the agent starts afresh.
 */
export function conversationName(agent: 'coder' | 'review-code', { task, architecture, plan }: Assignment): string {
  const documents = [task, ...task.specifications, architecture, plan];
  return `${agent} ${contentHash(documents.map((document) => document?.text).join('\n'))}`;
}
