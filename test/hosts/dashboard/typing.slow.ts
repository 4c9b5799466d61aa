// Nothing that a person types is lost, doubled or refused for their own change.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { addComment } from '../../../lib/tickets/changes.ts';
import { scriptAgent } from '../../support/agent.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { dashboard, openDashboard, shows, storeOf } from './fixture.ts';

const FILE = '.opencode/tasks/shop/T-001.md';

async function openTicket() {
  const box = sandbox();
  const store = storeOf(box, 'shop');
  await store.create({ title: 'Basket', stage: 'design' });
  const opened = await openDashboard(box, 'board?ticket=T-001');
  await shows(opened.page.locator('.ticket'), 'Basket');
  return { box, store, ...opened };
}

describe.skipIf(lacks('chromium'))('typing in Chromium', () => {
  test("another's comment refuses no form, and quick entries on a slow line arrive once each", async () => {
    const { store, page, button, form } = await openTicket();
    for (const [open, field, submit] of [
      ['Edit', 'Title', 'Save'],
      ['Block', 'Reason', 'Block'],
      ['Send back', 'Reason', 'Send back'],
    ]) {
      await button(open).click();
      await form.getByLabel(field).fill(`For ${open}`);
      await store.edit('T-001', (ticket) => addComment(ticket, 'Meanwhile'));
      await button(submit, form).click();
      await shows(page.locator('.ticket'), `For ${open}`);
    }

    await page.route('**/api/*', (route) => sleep(200).then(() => route.continue().catch(() => {})));
    await page.getByLabel('Add a comment').pressSequentially('Once\n\n');
    await page.getByLabel('Add a todo').pressSequentially('First\nSecond\nThird\n');
    await page.getByLabel('Third').waitFor();
    for (const name of ['First', 'Second', 'Third']) await page.getByLabel(name).click();

    const todos = ['First', 'Second', 'Third'].map((text) => ({ text, done: true }));
    await expect.poll(() => store.get('T-001').todos).toEqual(todos);
    expect(store.get('T-001').comments.filter(({ text }) => text === 'Once')).toHaveLength(1);
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('a draft outlives a click beside the drawer and an unreadable file, and Esc asks first', async () => {
    const { box, page, form } = await openTicket();
    const comment = page.getByLabel('Add a comment');
    await comment.fill('Half a thought');
    const text = box.read(FILE);
    box.write({ [FILE]: '<<<<<<<' });
    await comment.waitFor({ state: 'detached' });
    box.write({ [FILE]: `${text}\n## Comments\n\nWritten by hand\n` });
    await shows(page.locator('.activity'), 'Written by hand');
    await page.mouse.click(5, 450);
    await page.locator('[data-ticket]').click();
    expect(await comment.inputValue()).toBe('Half a thought');
    await page.keyboard.press('Escape');

    await page.keyboard.press('c');
    await form.getByLabel('Title').fill('Tax');
    // Playwright answers no to a question that nobody listens for.
    for (const _ of [1, 2]) await page.keyboard.press('Escape');
    expect(await form.getByLabel('Title').inputValue()).toBe('Tax');
    page.once('dialog', (dialog) => dialog.accept());
    await page.keyboard.press('Escape');
    await form.waitFor({ state: 'detached' });
  });

  test('a setting changes only its number, and is kept across views and a restart of the server', async () => {
    const box = sandbox();
    scriptAgent(box);
    const file = '.lemnos/config.json';
    const text = box.read(file).replace(/}$/, ',\n"review": {\n  // Strict.\n  "threshold": 90 // Agreed.\n}\n}');
    box.write({ [file]: text });
    const { server, page, button } = await openDashboard(box, 'settings');
    await page.getByLabel(file).fill(text.replace('"review"', '"verify": [" "], "review"'));
    await shows(page.getByRole('alert'), 'is blank');
    await button('Discard').click();

    await server.stop();
    await page.getByLabel('Pass mark').press('End');
    for (const key of ['Backspace', 'Backspace', '9', '5']) await page.keyboard.press(key);
    await page.getByRole('link', { name: 'Board' }).click();
    await page.getByRole('link', { name: 'Settings' }).click();
    await dashboard(box, '--port', server.port);
    await button('Save').click();
    await expect.poll(() => box.read(file)).toBe(text.replace(': 90 ', ': 95 '));

    await page.context().clearCookies();
    await page.getByRole('link', { name: 'Runs' }).click();
    await shows(page.locator('main'), 'Your session has ended');
    await shows(page.locator('.connection'), 'Signed out');
  });
});
