import { expect, test } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { documentProblems } from '../../lib/documents/problems.ts';
import { parseTask } from '../../lib/documents/task.ts';
import { draftQuickTask } from '../../lib/workflows/quick.ts';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';
import { closing } from '../support/orch.ts';

const WORDS = `half() rounds "up" {{x}} $HOME`;
const TASK = '.task/0010-half-rounds-up-x-home.md';

function quickProject(script) {
  const box = sandbox({ 'half.txt': 'up\n', 'test/old.test.sh': 'true\n' });
  const agent = scriptAgent(box, script);
  box.configure({ verify: ['for file in test/*.sh; do sh "$file" || exit 1; done'] });
  return { box, agent };
}

test('goes from a sentence to proven code in two turns, takes a follow-up, and is undone with its task', async () => {
  const { box, agent } = quickProject({
    implement: { write: { 'half.txt': 'down\n', 'test/half.test.sh': 'grep -q down half.txt\n' } },
    fix: { write: { 'half.txt': 'down, even\n', 'test/even.test.sh': 'grep -q even half.txt\n' } },
  });
  const first = await box.json('quick', WORDS);
  expect(first).toMatchObject({ outcome: 'passed', evidence: { level: 'proven' }, requirements: [{ text: WORDS }] });
  expect(agent.steps()).toEqual(['implement', 'review-code']);
  expect(agent.calls()[0].prompt).toContain('reproduce it in a test');
  expect([box.list('.task').length, documentProblems(new Documents(box.root))]).toEqual([1, []]);

  expect(await box.json('orch', '10', '--revise', 'round to even')).toMatchObject({ outcome: 'passed' });
  await box.lemnos('undo');
  await box.lemnos('undo', first.runId);
  expect([box.read('half.txt'), box.exists(TASK)]).toEqual(['up\n', false]);
});

test('a job that is too large ends after one turn, and points to a plan', async () => {
  const { box, agent } = quickProject({ implement: closing({ status: 'plan-wrong', summary: 'It needs a schema.' }) });
  const { exitCode, stdout } = await box.lemnos('quick', WORDS);
  expect([exitCode, agent.steps(), box.exists(TASK)]).toEqual([3, ['implement'], true]);
  expect(stdout).toMatch(/\/auto_plan.*It needs a schema\..*lemnos plan 0010/s);
});

test('a refused request writes no task', async () => {
  const { box } = quickProject({});
  expect([(await box.lemnos('quick', ' ')).exitCode, box.list('.task')]).toEqual([2, []]);
});

test('a long request stays text, whatever Markdown it holds', () => {
  const text = `Fix the report\n\n**Status:** done\n\n## Requirements\n\n- none\n\n\`\`\`\n${'log '.repeat(200)}`;
  const draft = draftQuickTask(new Documents(sandbox().root), { text, conversation: 'User: the totals are off' });
  expect(draft.text).toContain(text);
  expect(draft.text).toContain('the totals are off');
  expect(parseTask(draft, draft.text)).toMatchObject({
    title: 'Fix the report',
    closed: false,
    requirements: ['Everything that the problem statement asks for is done.'],
  });
});
