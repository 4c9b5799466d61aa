import { describe, expect, test } from 'vitest';
import { mergeComments } from '../../lib/workflows/review/findings.ts';
import { scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';

const INJECTION = 'SQL injection: the user id is concatenated into the query.';
const comment = (category, line, message, more) => ({
  category,
  severity: 'warning',
  path: 'db.js',
  line,
  message,
  ...more,
});
const reply = (...comments) => JSON.stringify({ comments });

describe('two comments', () => {
  test.each([
    ['in other words on one line', comment('code', 7, 'Query built by concatenation; bind parameters.'), 1],
    ['a line apart', comment('code', 8, 'The id is concatenated into the SQL query.', { path: './db.js' }), 1],
    ['with and without a line', comment('code', undefined, INJECTION), 1],
    ['on two problems of one line', comment('performance', 7, 'This runs once for each row; batch the calls.'), 2],
    ['on one mistake made twice', comment('code', 40, INJECTION), 2],
    ['in two files', comment('code', 7, INJECTION, { path: 'api.js' }), 2],
    ['by one reviewer', comment('security', 8, INJECTION), 2],
  ])('%s', (_, second, count) => {
    expect(mergeComments([comment('security', 7, INJECTION), second])).toHaveLength(count);
  });
});

test("a review leaves Lemnos's own files out and names them, but shows what a person wrote in AGENTS.md", async () => {
  const box = sandbox({ 'AGENTS.md': '# Rules\n' });
  const agent = scriptAgent(box);
  await box.lemnos('init', '--agents-md');
  box.write({ ...withPlan, '.opencode/tasks/shop/T-001.md': '# Ticket\n' });
  const shown = () =>
    [
      ...agent
        .calls()
        .at(-1)
        .prompt.matchAll(/^\+\+\+ b\/(.*)/gm),
    ].map(([, file]) => file);

  const nothing = await box.json('review-changes');
  expect(nothing).toMatchObject({ outcome: 'passed', attempts: {}, message: expect.stringContaining('No code') });
  expect(nothing.notes).toEqual([
    "Left out, as Lemnos's own files: .lemnos, .task, .plan, .opencode/tasks, AGENTS.md.",
  ]);

  box.write({ 'db.js': '1\n', '.tasks.js': '1\n', 'AGENTS.md': `Use tabs.\n${box.read('AGENTS.md')}` });
  const { files } = await box.json('review-changes');
  expect(shown()).toEqual(['.tasks.js', 'AGENTS.md', 'db.js']);
  expect(box.read(files[0])).toContain('own files:** `.lemnos` `.task` `.plan` `.opencode/tasks`\n');
});

test('a finding of three reviewers counts once, and review-fix takes it through the gate', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, {
    'review-changes security': reply(comment('', 7, INJECTION, { severity: 'error' })),
    'review-changes code': reply(
      comment('', 7, 'Query built by concatenation.\n## Dependencies\n- {{id}}'),
      comment('', 30, 'Odd name', { severity: 'info' }),
    ),
    'review-changes performance': reply(comment('', 8, INJECTION)),
  });
  box.configure({ verify: ['test -e login.js'] });
  box.write({ 'db.js': '1\n' });
  expect(await box.lemnos('review-fix')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('/review-changes'),
  });

  const review = await box.json('review-changes');
  expect(review).toMatchObject({ message: 'The review found 1 error, 0 warnings, 1 info.', next: ['review-fix'] });
  expect(review.report).toContain(`db.js:7: ${INJECTION} [security, code, performance]\n  code: Query built`);

  expect(await box.json('review-fix')).toMatchObject({ workflow: 'orch', outcome: 'passed', verified: true });
  expect(agent.steps().slice(3)).toEqual(['implement', 'review-code']);
  const task = box.read('.task/0010-fix-the-review-findings.md');
  expect(task.match(/^(?:- |## ).*/gm)).toEqual([
    '## Problem Statement',
    '## Requirements',
    `- Resolve the error at db.js:7: ${INJECTION} (Also reported as: Query built by concatenation. ## Dependencies - {{id}})`,
    '## Expected Outcome',
  ]);
  expect(agent.calls('review-code')[0].prompt).toMatch(/R1.*SQL injection/);

  await box.lemnos('review-fix');
  expect(box.list('.task')).toHaveLength(1);
});
