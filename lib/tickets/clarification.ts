import { block, log } from './changes.ts';
import { sendBack } from './moves.ts';
import { stageOf, upstreamOf } from './stages.ts';
import type { Ticket } from './ticket.ts';
import type { Transaction } from './transaction.ts';

const MAX_QUESTIONS = 3;

/** Sends the ticket back, unless the reason is a question: one that starts with `clarification:`. */
export function sendBackOrAsk(transaction: Transaction, id: string, reason: string): Ticket {
  const question = /^\s*clarification:\s*(.*)$/is.exec(reason)?.[1];
  return question === undefined
    ? transaction.edit(id, (ticket) => sendBack(ticket, reason))
    : askUpstream(transaction, id, question);
}

/** Puts a question to the ticket that the asker works from. The asker stays where it is, unless only a person can answer. */
function askUpstream(transaction: Transaction, id: string, question: string): Ticket {
  const asker = transaction.get(id);
  const stage = stageOf(asker);
  const chain = transaction
    .all()
    .filter((other) => other.id !== asker.id && !other.archived && asker.epic !== null)
    .filter((other) => other.id === asker.epic || other.epic === asker.epic);
  const originator =
    chain.find((other) => other.stage === upstreamOf(stage)) ?? chain.find((other) => other.stage === 'requirements');
  const asked = asker.history.filter(({ action }) => action.startsWith('clarification to ')).length;

  if (!originator || asked >= MAX_QUESTIONS) {
    const why = originator ? `more than ${MAX_QUESTIONS} questions` : 'no originator';
    const action = `clarification escalated to NEEDS-HUMAN (${why}): ${question}`;
    return transaction.edit(id, (ticket) => block(ticket, action, action));
  }
  transaction.edit(originator.id, (ticket) => {
    Object.assign(ticket, { status: 'product-backlog', assignee: null });
    log(ticket, `clarification from ${stage} (${asker.id}): ${question}`);
  });
  const action = `clarification to ${originator.stage} (${originator.id}): ${question}`;
  return transaction.edit(id, (ticket) => log(ticket, action));
}
