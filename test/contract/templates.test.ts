// What a project's copies of the first release's templates must still put before an agent.
import { expect, test } from 'vitest';
import { render } from '../../lib/documents/templates.ts';
import { sandbox } from '../support/index.ts';
import { closing, orchProject } from '../support/orch.ts';
import { releasedTemplates } from './released-templates.ts';

test("the user's own rules on weakened tests reach the reviewer", async () => {
  const implement = { run: 'rm test/sum.test.js' };
  const files = { ...releasedTemplates, 'test/sum.test.js': 'assert.equal(sum(1, 2), 3);\n' };
  const { box, agent } = orchProject({ implement }, { review: { maxRefinements: 0 } }, files);
  await box.lemnos('orch', '10');
  expect(agent.calls('review-code')[0].prompt).toMatch(/unless the task calls for it\.\n\n- `F1`: .*sum\.test\.js/);
});

test("a person's words and answers reach the coder and the reviewer", async () => {
  const implement = [closing({ status: 'blocked', question: 'Which hash?' }), { write: { 'login.js': '1\n' } }];
  const { box, agent } = orchProject({ implement }, {}, releasedTemplates);
  await box.lemnos('orch', '10', '--revise', 'lock the account');
  await box.lemnos('answer', 'bcrypt');
  for (const step of ['implement', 'review-code'])
    expect(agent.calls(step).at(-1).prompt).toMatch(/lock the account.*bcrypt/s);
});

test.each([
  ['the shipped parts', {}],
  ['copies of the older parts', releasedTemplates],
])("with %s, a coder is told once of the user's whole request and of the browser", (_, files) => {
  const task = { path: 'task.md', text: 'Log in.', specifications: [], request: 'accounts for staff' };
  const prompt = render(sandbox(files).root, 'commands/orch', { task, browses: true });
  expect(prompt.match(/accounts for staff|opened in a browser/g).sort()).toEqual([
    'accounts for staff',
    'opened in a browser',
  ]);
});
