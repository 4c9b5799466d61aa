import { expect, test } from 'vitest';
import { filesOn } from '../support/fleet.ts';
import { fleetProject } from './fixture.ts';

const LIST = `- [ ] 1. Write a failing test for the greeting
- [ ] 2. Add the greeting
- [ ] 3. Checkpoint: make sure that the tests pass
- [ ] 4. Add a farewell
`;

test('a list with a failing test and a checkpoint runs to its end, and is ticked when it is accepted', async () => {
  const script = {
    'T-001 implement': { write: { 'greeting.test.sh': 'test -f greeting\n', greeting: 'Hello\n' } },
    'T-002 implement': 'All tests pass.',
  };
  const verify = ['test ! -f greeting.test.sh || sh greeting.test.sh'];
  const { box, agent, steps } = await fleetProject([], script, { files: { 'tasks.md': LIST }, settings: { verify } });
  await box.lemnos('to-tickets', 'tasks.md');

  expect(await box.lemnos('fleet', 'run')).toMatchObject({ exitCode: 0 });

  const { prompt } = agent.calls().find(({ ticket, step }) => ticket === 'T-001' && step === 'implement');
  expect(prompt).toContain('Write a failing test for the greeting');
  expect(steps('T-002').slice(0, 2)).toEqual(['implement', 'review-code']);
  expect(filesOn(box)).toEqual(expect.arrayContaining(['greeting', 'loginT-003.js']));
  await box.lemnos('fleet', 'accept', '--dry-run');
  expect(box.read('tasks.md')).toBe(LIST);
  expect((await box.lemnos('fleet', 'accept')).stdout).toContain('Ticked in tasks.md');
  expect(box.read('tasks.md')).toBe(LIST.replaceAll('[ ]', '[x]'));
});
