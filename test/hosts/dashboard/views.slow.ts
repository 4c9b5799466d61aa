import { describe, expect, test } from 'vitest';
import { scriptAgent } from '../../support/agent.ts';
import { TASK_PATH, taskFile, withFeature, withPlan } from '../../support/documents.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import * as replies from '../../support/replies.ts';
import { openDashboard, shows } from './fixture.ts';

const MARKUP = '<img src=x onerror="window.ran=1">';

describe.skipIf(lacks('chromium'))('documents, runs and settings in Chromium', () => {
  test('an empty project is led to a task, a plan and code, and the run shows all that happened', async () => {
    const box = sandbox();
    scriptAgent(box, {
      implement: { write: { 'login.js': 'broken\n' }, reply: MARKUP, costUsd: 0.25 },
      fix: [{ write: { 'login.js': 'half\n' } }, { write: { 'login.js': `${MARKUP}\n` } }],
      'review-code': [replies.codeReview(70, [{ text: `No test. ${MARKUP}`, blocking: true }]), replies.codeReview(96)],
    });
    box.configure({ verify: ['! grep -n broken login.js'] });
    const { page, button, region, form } = await openDashboard(box);
    const detail = page.locator('.detail');

    await button('Write a task').click();
    await form.getByLabel('What do you want?').fill('Let people log in');
    await button('Start').click();
    await detail.getByRole('link', { name: TASK_PATH }).click();
    await shows(detail, 'Nobody can log in.');
    await button('Plan it').click();
    await shows(region('Plan review'), /Feasibility\s+95/);
    await detail.getByRole('link', { name: '.plan/0010-user-login.md' }).click();
    await button('Build it').click();

    await shows(detail, 'The code passed its checks and review with 96');
    await shows(page.locator('.stats'), /\$0\.25 \+ unknown\s*of \$10\.00/);
    await shows(region('Code review'), /90\s+✕\s+Round 1\s+70\s+Round 2\s+96\s+Round 3/);
    await page.getByRole('button', { name: 'Round 2' }).click();
    await shows(region('Code review'), `No test. ${MARKUP}`);
    await region('Timeline').getByText('$ ! grep').first().click();
    await region('Timeline').getByText('implement, round 1').click();
    await shows(region('Timeline'), /# Implement a task.*Reply\s+<img src=x.*1:broken/s);
    await shows(region('Diff'), `+${MARKUP}`);
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('a run from a terminal is seen, seen to be killed, resumed, stopped and resumed to its end', async () => {
    const box = sandbox(withPlan);
    const agent = scriptAgent(box, { implement: [{ hang: true }, { hang: true }, { write: { 'a.js': 'a\n' } }] });
    const { page, button, form } = await openDashboard(box, 'runs');
    const header = page.locator('.sheet > header');
    await shows(page.locator('main'), 'No runs yet');

    const run = box.lemnos('orch', '0010');
    await shows(header, /User login\s+Running.*implement/s);
    await expect.poll(() => agent.calls('implement').length).toBe(1);
    const isAnimated = () => page.evaluate('document.getAnimations().some((it) => it.playState === "running")');
    expect(await isAnimated()).toBe(true);
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await expect.poll(isAnimated).toBe(false);
    run.kill('SIGKILL');
    await shows(header, 'Interrupted');
    await button('Resume').click();
    await button('Resume', form).click();
    await expect.poll(() => agent.calls('implement').length).toBe(2);
    await button('Stop').click();
    await shows(header, 'Stopped');
    await button('Resume').click();
    await button('Resume', form).click();
    await shows(header, 'Passed');
  });

  test('tasks are drawn with their dependencies, become tickets, and are traced', async () => {
    const box = sandbox({ ...withPlan, ...withFeature });
    const { page, button } = await openDashboard(box, 'documents?mode=graph');
    box.write({ '.task/0020-logout.md': taskFile('Logout', '\n## Dependencies\n\n- 0010\n') });
    await shows(page.locator('.graph'), 'Logout');
    expect(await page.locator('path.flow').count()).toBe(1);

    await page.getByRole('link', { name: 'User login' }).click();
    await button('Make tickets').click();
    await page.getByRole('link', { name: 'T-001' }).waitFor();
    await page.getByRole('link', { name: 'Traceability' }).click();
    await shows(page.getByRole('row'), /T-001\s+User login.*Nothing/s);
  });

  test('the config is validated, keeps its comments, is not written over, and can be fixed', async () => {
    const box = sandbox();
    const file = '.lemnos/config.json';
    scriptAgent(box);
    box.configure({ tiers: { high: 'acme/large' } });
    box.write({ [file]: `// Ours.\n${box.read(file)}` });
    const { page, button, region } = await openDashboard(box, 'settings');
    await shows(region('Tiers and agents'), /High\s+acme\/large/);
    await shows(region('Set-up'), /Engine\s+command/);

    await page.getByLabel('Pass mark').fill('150');
    await shows(page.getByRole('alert'), 'review.threshold');
    await page.getByLabel('Pass mark').fill('85');
    await button('Save').click();
    await expect.poll(() => box.read(file)).toMatch(/^\/\/ Ours\.\n.*"threshold": ?85/s);
    await shows(page.locator('.toasts'), 'Saved.');

    await page.getByLabel('Jobs at once').fill('2');
    box.write({ [file]: '{ "budgetUsd": ' });
    await shows(region('Project config'), 'The file has changed');
    await button('Save').click();
    await shows(page.locator('.toasts'), 'Someone changed this');
    expect(box.read(file)).toBe('{ "budgetUsd": ');

    await page.getByRole('link', { name: 'Board' }).click();
    await page.getByRole('link', { name: 'Open the settings' }).click();
    await button('Discard').click();
    await page.getByLabel(file).fill('{ "engine": { "type": "command", "command": ["true"] } }');
    await button('Save').click();
    await shows(region('Set-up'), 'Engine');
  });
});
