import { EngineError } from '../engine.ts';
import { joinParts } from '../reply-parts.ts';
import { engineError } from './failure.ts';
import { type Message, spokenText } from './protocol.ts';

/** The reply with which a session's latest turn ended. */
export function replyOf(messages: Message[]): string {
  const turn = messages.slice(messages.findLastIndex(({ type }) => type === 'user') + 1);
  // v1 compacts a full session even after the reply, and then asks the model whether it has more to do.
  const compacted = turn.findIndex(({ type }, index) => type === 'compaction' && isFinal(turn[index - 1]));
  const answers = turn.slice(0, compacted < 0 ? undefined : compacted).filter(({ type }) => type === 'assistant');

  const last = answers.at(-1);
  if (last?.error) throw engineError(last.error);
  if (last?.finish === 'length')
    throw new EngineError('failed', "The reply was cut off at the model's output limit. Keep it shorter.");
  if (!last?.finish || last.finish === 'tool-calls' || last.finish === 'content-filter') {
    throw new EngineError('failed', `The turn ended without a reply (${last?.finish ?? 'no message'}).`);
  }
  const first = answers.findLastIndex((answer) => answer !== last && !wasCutOff(answer)) + 1;
  return joinParts(answers.slice(first).map(spokenText));
}

function isFinal(message: Message | undefined): boolean {
  return message?.type === 'assistant' && message.finish === 'stop' && !callsTools(message);
}

/** v2 asks a model to go on after its output limit or a lost connection. */
function wasCutOff(message: Message): boolean {
  return (message.finish === 'length' || message.finish === 'error') && !callsTools(message);
}

function callsTools({ content = [] }: Message): boolean {
  return content.some(({ type }) => type === 'tool');
}
