import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ChatCompletionRequest, type FixtureResponse, LLMock } from '@copilotkit/aimock';
import type { Turn } from './scenario.ts';

/**
 * A model on loopback that plays `turns` in order, whatever it is asked. It reads each file that a turn needs, unless
 * every line of that file is in its conversation already: from a read, a prompt, a diff or an edit of its own.
 * One that `rereads` takes no notice of the files that a prompt quotes.
 */
export async function startReadingModel(root: string, turns: Turn[], { rereads = false }) {
  const requests: { turn: number; body: ChatCompletionRequest }[] = [];
  const linesOf = (path: string) => readFileSync(join(root, path), 'utf8').split('\n');
  let [turn, done] = [-1, 0];

  function answer(body: ChatCompletionRequest): FixtureResponse {
    if (body.messages.at(-1)?.role !== 'tool') [turn, done] = [turn + 1, 0];
    requests.push({ turn, body });
    const { reads, calls = [], reply } = turns[turn];
    const seen = rereads ? textOf(body).replace(/<file path=.*?<\/file>/gs, '') : textOf(body);
    const unread = reads.find((path) => !linesOf(path).every((line) => seen.includes(line)));
    const call = unread ? { name: 'read', input: { path: unread } } : calls[done++];
    return call ? { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.input) }] } : { content: reply };
  }

  const mock = new LLMock({ port: 0, chunkSize: 2000 }).on({ predicate: () => true }, answer);
  return { url: await mock.start(), requests, stop: () => mock.stop() };
}

function textOf({ messages }: ChatCompletionRequest): string {
  return messages
    .flatMap(({ content, tool_calls: calls = [] }) => [
      ...(Array.isArray(content) ? content.map(({ text }) => text) : [content]),
      ...calls.flatMap((call) => Object.values(JSON.parse(call.function.arguments))),
    ])
    .join('\n');
}
