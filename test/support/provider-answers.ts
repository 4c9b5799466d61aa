// What real providers send when they are in trouble, on each API that the engines speak.
import type { ServerResponse } from 'node:http';
import type { Answer } from './model.ts';

type Api = 'chat' | 'messages' | 'responses' | 'gemini';

function apiAt(path: string): Api {
  if (path.includes('/models/')) return 'gemini';
  return path.endsWith('/responses') ? 'responses' : path.endsWith('/messages') ? 'messages' : 'chat';
}

function stream(response: ServerResponse, events: object[], done = () => response.end()) {
  const frames = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(frames.join(''), done);
}

function refuse(response: ServerResponse, status: number, error: object, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error }));
}

/** An error inside a stream that began with status 200. Google alone says it with a status. */
export const overloaded: Answer = (response, path) => {
  const api = apiAt(path);
  if (api === 'gemini')
    return refuse(response, 503, { code: 503, message: 'The model is overloaded.', status: 'UNAVAILABLE' });
  stream(response, [
    api === 'responses'
      ? {
          type: 'response.failed',
          response: { id: 'r', error: { code: 'server_is_overloaded', message: 'Overloaded' } },
        }
      : { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
  ]);
};

/** A rate limit whose length is in a header alone. */
export function tooManyRequests(seconds: number): Answer {
  return (response) =>
    refuse(response, 429, { type: 'rate_limit_error', message: 'Too many requests' }, { 'retry-after': seconds });
}

/** A quota that opens again at `time`, as each vendor says so. */
export function quotaUntil(time: number): Answer {
  return (response, path) => {
    const seconds = Math.ceil((time - Date.now()) / 1000);
    const retryInfo = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` };
    const tooMany = { type: 'rate_limit_error', message: 'Too many requests' };
    const errors = {
      chat: tooMany,
      messages: tooMany,
      responses: {
        type: 'usage_limit_reached',
        message: 'The usage limit has been reached',
        resets_at: Math.ceil(time / 1000),
      },
      gemini: {
        code: 429,
        status: 'RESOURCE_EXHAUSTED',
        message: `You exceeded your current quota. Please retry in ${seconds}s.`,
        details: [retryInfo],
      },
    };
    refuse(response, 429, errors[apiAt(path)], { 'retry-after': seconds });
  };
}

/** The start of a reply, on which the provider stops: at its output limit, or by dropping the connection. */
export function cutOff(text: string, cause: 'limit' | 'connection'): Answer {
  return (response, path) => {
    const { start, limit } = REPLY_EVENTS[apiAt(path)](text);
    if (cause === 'limit') stream(response, [...start, ...limit]);
    else stream(response, start, () => setTimeout(() => response.destroy(), 200));
  };
}

const REPLY_EVENTS = {
  chat: (content) => ({
    start: [{ choices: [{ index: 0, delta: { role: 'assistant', content } }] }],
    limit: [{ choices: [{ index: 0, delta: {}, finish_reason: 'length' }] }],
  }),
  gemini: (text) => ({
    start: [{ candidates: [{ content: { role: 'model', parts: [{ text }] } }] }],
    limit: [{ candidates: [{ content: { role: 'model', parts: [{ text: '' }] }, finishReason: 'MAX_TOKENS' }] }],
  }),
  messages(text) {
    const usage = { input_tokens: 1000, output_tokens: 100 };
    const message = { id: 'cut', type: 'message', role: 'assistant', model: 'm', content: [], usage };
    return {
      start: [
        { type: 'message_start', message },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
      ],
      limit: [
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: 'max_tokens' }, usage },
        { type: 'message_stop' },
      ],
    };
  },
  responses(text) {
    const item = { type: 'message', id: 'cut', role: 'assistant', content: [{ type: 'output_text', text }] };
    return {
      start: [
        { type: 'response.output_item.added', item: { ...item, content: [] } },
        { type: 'response.output_text.delta', delta: text },
      ],
      limit: [
        { type: 'response.output_item.done', item },
        { type: 'response.incomplete', response: { id: 'r', incomplete_details: { reason: 'max_output_tokens' } } },
      ],
    };
  },
};
