import { expect, test } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { summarize } from '../../lib/runs/describe.ts';
import { readRun } from '../../lib/runs/history.ts';
import { recordAnswer } from '../../lib/runs/questions.ts';
import { launch } from '../../lib/workflows/launch.ts';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';

const questions = [
  { id: 'Q1', text: 'Which table?', options: ['coupons', 'orders'] },
  { id: 'Q2', text: 'How many tries?', options: ['2', '1'] },
];

/** A run that only asks, and ends with the answers as its message. */
function asking(options?) {
  const box = sandbox();
  const { root } = box;
  scriptAgent(box);
  const run = async (run) => ({
    outcome: 'passed',
    message: JSON.stringify((await run.askQuestions('details', questions, options)) ?? null),
  });
  const start = { workflow: 'ask', subject: '', input: {}, roles: {} };
  return {
    go: (askPerson?, signal = new AbortController().signal) =>
      launch({ name: 'ask', version: 1, run }, start, { project: openProject(root), signal, runId: 'r', askPerson }),
    answer: (text) => recordAnswer(root, readRun(root, 'r'), text),
  };
}

test('with nobody there, a run stops until every question is answered', async () => {
  const { go, answer } = asking();
  const waiting = await go();
  expect(waiting).toMatchObject({ outcome: 'stopped', cause: 'question', questions });
  expect(summarize(waiting, (words) => words.join(' '))).toMatch(/1\. coupons[\s\S]*answer <text> --run r/);

  await answer('2');
  expect((await go()).questions).toEqual([questions[1]]);
  await answer('2');
  expect((await go()).message).toBe('["orders","2"]');
});

test('a skipped question stays open, and an answered one is not asked again', async () => {
  const { go } = asking();
  expect((await go(async () => [' ', '7'])).questions).toEqual([questions[0]]);
  expect((await go(async (open) => open.map(({ id }) => id))).message).toBe('["Q1","7"]');
});

test('that nobody answered an optional question is recorded', async () => {
  const { go } = asking({ optional: true });
  expect((await go()).message).toBe('null');
  expect((await go(async () => ['1', '1'])).message).toBe('null');
});

test('a stop while a person is being asked leaves the question open', async () => {
  const { go } = asking({ optional: true });
  const stop = new AbortController();
  expect(await go(async () => void stop.abort(), stop.signal)).toMatchObject({ cause: 'stopped' });
  expect((await go(async () => ['1', ''])).message).toBe('["coupons",""]');
});
