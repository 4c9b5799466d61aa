// A program for the `command` engine. It plays the script in the folder that it is given, and logs each call there.
import { execSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];
const {
  LEMNOS_STEP: step,
  LEMNOS_TICKET: ticket,
  LEMNOS_ACCESS: access,
  LEMNOS_AGENT: agent,
  LEMNOS_MODEL: model,
} = process.env;
const script = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const log = join(folder, 'calls.jsonl');

const prompt = await text(process.stdin);
const lens = /(?:your lens is|You are the) \*\*(\w+)/.exec(prompt)?.[1];

// Each call finds its own place in the list of calls, so that agents at work side by side never miscount.
const counter = join(folder, `${ticket}-${step}-${lens}.count`);
appendFileSync(counter, `${process.pid}\n`);
const earlierCalls = readFileSync(counter, 'utf8').split('\n').lastIndexOf(String(process.pid));
const moves = script[`${ticket} ${step}`] ?? script[`${step} ${lens}`] ?? script[step];
const move = moves.some(({ when }) => when)
  ? moves.find(({ when = '' }) => prompt.includes(when))
  : moves[Math.min(earlierCalls, moves.length - 1)];

const call = { step, ticket, access, agent, model, prompt, cwd: process.cwd(), pid: process.pid, at: Date.now() };
writeFileSync(process.env.LEMNOS_USAGE_FILE, JSON.stringify({ costUsd: move.costUsd, tokens: move.tokens }));
const named = (template) => template.replaceAll('{ticket}', ticket ?? '');
for (const [file, content] of Object.entries(move.write ?? {})) {
  mkdirSync(dirname(named(file)), { recursive: true });
  writeFileSync(named(file), named(content));
}
appendFileSync(log, `${JSON.stringify(call)}\n`);
if (move.run) execSync(named(move.run), { stdio: ['ignore', 'ignore', 'inherit'] });
await sleep(move.hang ? 2 ** 30 : (move.sleepMs ?? 0));
process.stdout.write(move.reply);
process.exitCode = move.exit ?? 0;
