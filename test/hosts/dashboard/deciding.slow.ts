// What a person decides in the morning, and that the page tells the truth about each run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fleetProject, waitFor } from '../../fleet/fixture.ts';
import { TASK_PATH } from '../../support/documents.ts';
import { filesOn } from '../../support/fleet.ts';
import { closing, orchProject } from '../../support/orch.ts';
import { lacks } from '../../support/programs.ts';
import { codeReview } from '../../support/replies.ts';
import { openDashboard, shows } from './fixture.ts';

describe.skipIf(lacks('chromium'))('deciding in Chromium', () => {
  test("the inbox takes a night's question, its blocked ticket and its landed work", async () => {
    const script = {
      'T-001 implement': [
        closing({ status: 'blocked', question: 'Which table?', options: ['staff', 'guests'] }),
        { write: { 'a.js': '1' } },
      ],
      'T-002 review-code': codeReview(60, [{ text: 'Untested' }]),
    };
    const { box, agent, store } = await fleetProject([{}, {}, {}], script, {
      settings: { review: { maxRefinements: 0 } },
    });
    await box.lemnos('fleet', 'run');
    const { page, button, region, form } = await openDashboard(box, 'inbox');
    await expect.poll(() => page.title()).toMatch(/^\(2\) Inbox/);
    await shows(
      region('Blocked tickets'),
      /Untested\. After 2 turns, .* See the work on \S+ Unblock the ticket [^`]*Send and unblock/s,
    );
    await region('Ready to accept').getByText('Part 3').click();
    await shows(region('Ready to accept'), /Checked.*Evidence: checked.*\+export const login/s);
    // A file's counts of lines stand at the right edge, as in any other diff.
    const counts = await region('Ready to accept').locator('.diff summary .bad').boundingBox();
    expect(counts.x).toBeGreaterThan((await button('Drop').boundingBox()).x);

    await button('Drop').click();
    await button('Drop', form).click();
    await shows(region('Blocked tickets'), /T-002.*T-003/s);
    await button('guests').click();
    await shows(region('Ready to accept'), 'Part 1');
    expect(agent.calls('implement').findLast(({ ticket }) => ticket === 'T-001').prompt).toContain('guests');
    await expect
      .poll(async () => (await box.json('status')).runs.some(({ status }) => status === 'running'))
      .toBe(false);

    await page.getByRole('link', { name: 'Fleet' }).click();
    await button('Run ready tickets').click();
    await button('Start').click();
    await shows(page.locator('.sheet'), /Nothing was ready.*No ticket is ready.*T-002/s);

    await page.getByRole('link', { name: 'Inbox' }).click();
    await region('Blocked tickets').getByLabel('Tell the next agent').first().pressSequentially('Add a test\n');
    await expect.poll(() => store.get('T-002').blocked).toBe(false);
    expect(store.get('T-002').comments.at(-1).text).toBe('Add a test');
    await page.getByRole('link', { name: 'Fleet' }).click();
    await shows(page.getByRole('row', { name: 'T-002' }), /Ready.*Dispatch/s);

    box.git('switch', '--detach', '--quiet');
    await button('Accept').click();
    await shows(form, 'detached HEAD');
    await button('Merge').click();
    await shows(page.locator('.toasts'), 'Merged into your detached HEAD');
    expect(filesOn(box, 'HEAD')).toEqual(['a.js']);
  });

  test('work that fell short is read, steered, undone and brought back, under the marks that judged it', async () => {
    const unmet = { requirements: [{ id: 'R1', met: false, evidence: 'No lockout' }] };
    const script = {
      implement: { write: { 'login.js': '1' }, reply: closing({ status: 'done', summary: 'I added the login.' }) },
      'review-code': [codeReview(70, [{ text: 'Untested' }], [], unmet), codeReview(92)],
    };
    const { box, agent } = orchProject(script, { review: { maxRefinements: 0 }, budgetUsd: 7 });
    await box.lemnos('orch', '0010');
    const { page, button, region, form } = await openDashboard(box, 'inbox');
    await region('Fell short').getByRole('link').click();
    await shows(region('Evidence'), 'I added the login.');
    await shows(region('Requirements'), /R1.*No lockout\s+Not met/s);
    await button('Accept as it is').waitFor();

    await button('Steer').click();
    await form.getByLabel('What should change?').fill('Lock after five tries');
    await button('Start', form).click();
    await shows(page.locator('.sheet > header'), 'Passed');
    expect(agent.calls('fix')[0].prompt).toContain('Lock after five tries');

    box.configure({ review: { threshold: 95 }, budgetUsd: 99 });
    await page.reload();
    await shows(page.locator('.stats'), 'of $7.00');
    await shows(page.locator('.pass-mark'), '90');
    await shows(page.locator('.stats .score.good'), '92');

    await button('Undo').click();
    await button('Undo', form).click();
    // A run counts as undone before its files are back, and the form closes only after that.
    await form.waitFor({ state: 'hidden' });
    await shows(page.locator('.sheet > header'), 'Undone');
    expect(box.read('login.js')).toBe('1');
    await button('Redo').click();
    await expect.poll(() => box.read('login.js')).toContain('fixed');
  });

  test('a panel shows as working, downtime is not counted, and a diff says what it lacks', async () => {
    const script = {
      implement: [{ write: { 'login.js': '1' }, hang: true }, { write: { 'login.js': '2' } }],
      'review-code': { run: waitFor('go') },
    };
    const review = { panels: { code: { lenses: ['correctness', 'security', 'tests'] } } };
    const { box, agent } = orchProject(script, { review });
    const run = box.lemnos('orch', '0010');
    await expect.poll(() => box.exists('login.js')).toBe(true);
    run.kill('SIGKILL');
    const { server, page, button, region, form } = await openDashboard(box, 'runs');
    await shows(region('Diff'), 'was cut short');
    const killed = await region('Timeline').locator('.amount').first().innerText();

    await page.goto(`${server.origin}/#/documents?path=${TASK_PATH}`);
    await button('Resume').click();
    await button('Resume', form).click();
    await expect.poll(() => agent.calls('review-code').length).toBe(3);
    await expect.poll(() => region('Timeline').getByTitle('Running').count()).toBe(3);
    expect(await region('Timeline').getByTitle('Interrupted').count()).toBe(1);
    expect(await region('Timeline').locator('.amount').first().innerText()).toBe(killed);
    writeFileSync(join(box.home, 'go'), '');
    await shows(page.locator('.sheet > header'), 'Passed');
  });
});
