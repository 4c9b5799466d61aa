import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ChatCompletionRequest, type FixtureResponse, LLMock } from '@copilotkit/aimock';
import { REFUSAL } from '../../lib/engines/engine.ts';
import { completeScript, type Move, type Script } from './script.ts';

/** A model sees no step name, so it goes by the heading of the prompt. */
const STEPS: Record<string, string> = {
  'Write a task': 'task',
  'Write a feature': 'feature',
  'Research the options': 'research',
  'Design the architecture of a feature': 'feature-architecture',
  'Split a feature into tasks': 'decompose',
  'Design the architecture of a task': 'architecture',
  'Write a plan': 'plan',
  'Review a plan': 'review-plan',
  'Repair an architecture': 'refine-architecture',
  'Revise a plan': 'refine-plan',
  'Implement a task': 'implement',
  'Fix an implementation': 'fix',
  'Review an implementation': 'review-code',
  'Work on a stage': 'stage',
  'Judge a stage': 'review-stage',
  'Resolve merge conflicts': 'resolve-conflict',
  'Replan a task': 'replan',
  'Review changes': 'review-changes',
  'Test the connection': 'doctor',
};

const ERROR_TYPES: Record<number, string> = { 401: 'authentication_error', 429: 'rate_limit_error' };
const USAGE = { prompt_tokens: 1000, completion_tokens: 100 };

export interface Request {
  /** The step's name, or `chat` for anything that Lemnos did not send. */
  step: string;
  /** The steps that were asked before in the same conversation. */
  earlierSteps: string[];
  model: string;
  system: string;
  prompt: string;
  tools: string[];
  /** How many images came with the prompt. */
  images: number;
  /** What the tools called so far in this turn gave back. */
  toolResults: string[];
  /** All of it, as it was sent. */
  sent: Pick<ChatCompletionRequest, 'tools' | 'messages'>;
}

/** One answer of the provider: in aimock's terms, or written to the wire by hand for the API at `path`. */
export type Answer = FixtureResponse | ((response: ServerResponse, path: string) => void);

/** A model on loopback that plays `script`. Each answer costs $0.0045 at the prices of `installOfflineOpencode`. */
export async function startModel(initial: Script = {}) {
  let script: Record<string, Move[]> = {};
  const played = new Map<string, number>();
  const requests: Request[] = [];
  const stopped = new AbortController();
  let answers: Answer[] = [];

  function play(next: Script) {
    script = completeScript({ chat: 'Understood.', ...next });
    played.clear();
    requests.length = 0;
    answers = [];
    fixture.latency = 0;
  }

  async function answer(body: ChatCompletionRequest): Promise<FixtureResponse> {
    const request = readRequest(body);
    requests.push(request);
    if (answers.length) return { usage: USAGE, ...nextAnswer() };
    const { step, toolResults } = request;
    const ticket = /\bT-\d{3}\b/.exec(request.system)?.[0] ?? '';
    const key = `${ticket} ${step}`;
    if (toolResults.length === 0) played.set(key, (played.get(key) ?? 0) + 1);
    const moves = script[key] ?? script[step] ?? [];
    const move = moves[Math.min(played.get(key) ?? 1, moves.length) - 1] ?? {};

    if (move.status && request.model.endsWith(move.onlyFor ?? ''))
      return { error: { message: `scripted ${move.status}`, type: ERROR_TYPES[move.status] }, status: move.status };
    const tool = toolCalls(move, ticket, toolsOf(body))[toolResults.length];
    if (tool) return { toolCalls: [{ name: tool.name, arguments: JSON.stringify(tool.input) }], usage: USAGE };
    await sleep(move.hang ? 2 ** 30 : (move.sleepMs ?? 0), undefined, { signal: stopped.signal }).catch(() => {});
    return { content: move.reply ?? '', usage: USAGE };
  }

  const nextAnswer = () => (answers.length > 1 ? answers.shift() : answers[0]);
  const fixture = { match: { predicate: () => true }, response: answer, latency: 0 };
  play(initial);
  const byHand = {
    async handleRequest({ method }, response, path) {
      if (method !== 'POST' || typeof answers[0] !== 'function') return false;
      nextAnswer()(response, path);
      return true;
    },
    // As a company's proxy does.
    async handleUpgrade(socket) {
      socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
      return true;
    },
  };
  const mock = new LLMock({ port: 0, chunkSize: 2000 })
    .addFixture(fixture)
    .mount('/v1', byHand)
    .mount('/v1beta', byHand);
  const url = await mock.start();
  return {
    url,
    requests,
    play,
    /** Gives these answers in place of the script, and repeats the last. `latency` precedes each 2,000 characters. */
    answerWith(next: Answer[], latency = 0) {
      play({});
      answers = next;
      fixture.latency = latency;
    },
    /** The first request of each turn. */
    turns: (step?: string) =>
      requests.filter((request) => request.toolResults.length === 0 && (!step || request.step === step)),
    async stop() {
      stopped.abort();
      await mock.stop();
    },
  };
}

function toolCalls({ write = {}, run, tools = [] }: Move, ticket: string, own: ReturnType<typeof toolsOf>) {
  const named = (template: string) => template.replaceAll('{ticket}', ticket);
  return [
    ...Object.entries(write).map(([path, content]) => own.write(named(path), named(content))),
    ...(run ? [own.run(named(run))] : []),
    ...tools,
  ];
}

/** How the program that sent this request writes a file and runs a command, whether or not it offers to. */
function toolsOf({ tools = [] }: ChatCompletionRequest) {
  const offered = JSON.stringify(tools);
  const named = (write: string, pathKey: string, shell: string) => ({
    write: (path: string, content: string) => ({ name: write, input: { [pathKey]: path, content } as object }),
    run: (command: string) => ({ name: shell, input: { command } as object }),
  });
  if (offered.includes('"name":"Read"')) return named('Write', 'file_path', 'Bash');
  if (offered.includes('"name":"read_file"')) return named('write_file', 'file_path', 'run_shell_command');
  if (offered.includes('"filePath"')) return named('write', 'filePath', 'bash');
  if (!offered.includes('"name":"exec_command"')) return named('write', 'path', 'shell');
  const run = (cmd: string) => ({ name: 'exec_command', input: { cmd } as object });
  return { run, write: (path: string, content: string) => run(`echo ${btoa(content)} | base64 -d > ${path}`) };
}

function readRequest({ model, messages, tools = [] }: ChatCompletionRequest): Request {
  const textOf = ({ content }: (typeof messages)[number]) =>
    typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
  const asked = messages.findLastIndex((message) => message.role === 'user' && !textOf(message).includes(REFUSAL));
  const prompt = textOf(messages[asked]);
  const stepOf = (text: string) =>
    [...text.matchAll(/(?:^|>)# (.+)$/gm)].map(([, heading]) => STEPS[heading]).find(Boolean);
  const earlierSteps = messages
    .slice(0, asked)
    .flatMap((message) => (message.role === 'user' && stepOf(textOf(message))) || []);
  return {
    step: (prompt.includes('# Restate your reply') ? earlierSteps.at(-1) : stepOf(prompt)) ?? 'chat',
    earlierSteps,
    sent: { tools, messages },
    model,
    system: messages
      .filter(({ role }) => role === 'system')
      .map(textOf)
      .join('\n'),
    prompt,
    images: [messages[asked].content].flat().filter((part) => part?.type === 'image_url').length,
    tools: tools.map((tool) => tool.function.name),
    toolResults: messages
      .slice(asked)
      .filter(({ role }) => role === 'tool')
      .map(textOf),
  };
}
