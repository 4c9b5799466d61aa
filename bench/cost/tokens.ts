import type { ChatCompletionRequest } from '@copilotkit/aimock';
import { getEncoding } from 'js-tiktoken';

/** Providers cache no shorter prefix. */
const MIN_CACHED_TOKENS = 1024;

const encoding = getEncoding('o200k_base');

/** The tokens of each tool and then of each message, which is the order in which a provider reads them. */
export type Parts = number[][];

/** The ids of tool calls are left out, since they are random. */
export function partsOf({ tools = [], messages }: Pick<ChatCompletionRequest, 'tools' | 'messages'>): Parts {
  const texts = messages.map(({ role, content, tool_calls: calls = [] }) => {
    const said = Array.isArray(content) ? content.map(({ text }) => text) : [content];
    return [role, ...said, ...calls.map((call) => JSON.stringify(call.function))].join('\n');
  });
  return [...tools.map((tool) => JSON.stringify(tool.function)), ...texts].map((text) => encoding.encode(text));
}

/** The tokens of all requests, less the longest start that each has in common with an earlier one. */
export function uncachedTokens(requests: Parts[], inCommon: (a: Parts, b: Parts) => number): number {
  return requests.reduce((total, request, index) => {
    const cached = Math.max(0, ...requests.slice(0, index).map((earlier) => inCommon(earlier, request)));
    return total + request.flat().length - (cached < MIN_CACHED_TOKENS ? 0 : cached);
  }, 0);
}

/** What a provider that caches any prefix would reuse. */
export function commonTokens(a: Parts, b: Parts): number {
  return commonStart(a.flat(), b.flat());
}

/** What a provider that caches only whole messages would reuse. */
export function commonMessages(a: Parts, b: Parts): number {
  return a.slice(0, commonStart(a.map(String), b.map(String))).flat().length;
}

function commonStart<Item>(a: Item[], b: Item[]): number {
  const difference = a.findIndex((item, index) => item !== b[index]);
  return difference < 0 ? a.length : difference;
}
