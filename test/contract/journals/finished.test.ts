import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { killedAt } from './resume.ts';

test('a task that the first release finished is done again once its work has been thrown away', async () => {
  const { box, agent } = killedAt('orch', { after: Infinity, format: 1 });
  expect((await box.json('orch', '10')).message).toContain('finished already');

  rmSync(join(box.root, 'login.js'));
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  expect(agent.steps()[0]).toBe('implement');
});
