import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addArtifact, addComment, block } from '../../../lib/tickets/changes.ts';
import { scriptAgent } from '../../support/agent.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { dashboard, newPage, openDashboard, shows, storeOf } from './fixture.ts';

async function boardWith(...tickets) {
  const box = sandbox();
  const store = storeOf(box, 'shop');
  for (const ticket of tickets) await store.create(ticket);
  const opened = await openDashboard(box);
  return { box, store, ...opened, card: (id) => opened.page.locator(`[data-ticket="${id}"]`) };
}

describe.skipIf(lacks('chromium'))('the board in Chromium', () => {
  test('a ticket is dragged between columns and stages, and moved by keys', async () => {
    const { store, page, region, card } = await boardWith({ title: 'Basket', stage: 'design' }, { title: 'Tax' });
    await card('T-001').dragTo(region('In progress'));
    await shows(region('In progress'), 'Basket');
    expect(store.get('T-001').status).toBe('in-progress');
    expect(store.get('T-001').history.at(-1)).toMatchObject({ action: 'updated:status', by: 'dashboard' });

    await page.keyboard.press('/');
    await page.keyboard.type('tax');
    await shows(page.locator('.toolbar'), '1 of 2');
    await page.keyboard.press('Enter');
    for (const column of ['Planned', 'In progress']) {
      await page.keyboard.press('Shift+ArrowRight');
      await shows(region(column).locator(':focus:not([aria-busy="true"])'), 'Tax');
    }
    await page.keyboard.press('Enter');
    await shows(page.getByRole('dialog'), 'Tax');
    await page.keyboard.press('Escape');
    await shows(page.locator('.card:focus'), 'Tax');

    await page.getByRole('button', { name: 'Clear' }).click();
    await page.keyboard.press('v');
    await shows(region('Design'), 'Basket');
    await card('T-001').dragTo(region('Test design'));
    await shows(region('Test design'), 'Basket');
    expect(store.get('T-001')).toMatchObject({ stage: 'test-design', role: 'tester' });
  });

  test('a ticket is created, edited, sent back and planned into a sprint', async () => {
    const { store, page, button, region, form, card } = await boardWith({ title: 'Other' });
    await page.keyboard.press('c');
    await form.getByLabel('Title').fill('Refunds');
    await form.getByLabel('Stage').selectOption('design');
    await form.getByLabel('Depends on').fill('T-404');
    await button('Create').click();
    await shows(form.getByRole('alert'), 'There is no ticket T-404');
    await form.getByLabel('Depends on').fill('T-001');
    await page.keyboard.press('Control+Enter');

    await card('T-002').click();
    await page.getByLabel('Add a todo').fill('Write the test');
    await page.keyboard.press('Enter');
    await page.getByLabel('Write the test').click();
    await shows(card('T-002'), '1/1');
    await shows(region('History'), 'todo_toggled');
    await button('Edit').click();
    await form.getByLabel('Description').fill('Only **whole** lines.');
    await button('Save').click();
    await shows(page.locator('.ticket strong'), 'whole');
    await button('Send back').click();
    await form.getByLabel('Reason').fill('No ledger');
    await button('Send back', form).click();
    await shows(region('Needs you'), 'sent back from design: No ledger');
    await button('Unblock').click();
    await shows(region('History'), 'unblocked');
    await button('Close').click();

    await button('Plan a sprint').click();
    await form.getByLabel('Goal').fill('Money back');
    await form.getByLabel('Refunds').check();
    await button('Plan (1)').click();
    await shows(region('Planned'), 'Refunds');
    expect(store.sprints()).toMatchObject([{ id: 'S-01', goal: 'Money back' }]);
    expect(store.get('T-002')).toMatchObject({
      sprint: 'S-01',
      stage: 'architecture',
      blocked: false,
      depends_on: ['T-001'],
    });
    expect(store.get('T-002').history.map(({ action }) => action)).toContain('updated:description');
  });

  test('it follows changes by others, refuses an edit on a stale view, and recovers from a restart', async () => {
    const { box, store, server, page, button, region, form, card } = await boardWith({ title: 'Basket' });
    await card('T-001').click();
    await shows(page.locator('.ticket'), 'Basket');
    await button('Edit').click();
    await form.getByLabel('Title').fill('Mine');
    const file = '.opencode/tasks/shop/T-001.md';
    box.write({ [file]: box.read(file).replace('Basket', 'Theirs') });
    await shows(card('T-001'), 'Theirs');
    await button('Save').click();
    await shows(form.getByRole('alert'), 'Someone changed this');
    expect(await form.getByLabel('Title').inputValue()).toBe('Mine');
    expect(store.get('T-001').title).toBe('Theirs');
    await shows(form.getByRole('alert'), 'Title: Theirs');
    await button('Save').click();
    await shows(card('T-001'), 'Mine');
    await button('Close').click();

    await server.stop();
    await shows(page.locator('main'), 'does not answer');
    await store.create({ title: 'Meanwhile' });
    await dashboard(box, '--port', server.port);
    await shows(region('Backlog'), 'Meanwhile');

    // A switch of branches also deletes the folder and makes it again.
    rmSync(box.path('.opencode'), { recursive: true });
    await store.create({ title: 'Anew' });
    await shows(region('Backlog'), 'Anew');
    await store.edit('T-001', (ticket) => block(ticket, 'Which currency?'));
    await shows(region('Needs you'), 'Which currency?');
  });

  test('text from tickets and documents stays text', async () => {
    const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
    const text = `${markup}\n\n[click](javascript:window.ran=1) ![logo](https://example.test/a.png) &lt;b&gt;\n\n| a | b |\n|---|---|\n| ${markup} | \`c\` |\n\n- [x] ticked`;
    const { box, store, page, card } = await boardWith({ title: markup, description: text, labels: [markup] });
    await store.edit('T-001', (ticket) => {
      addComment(ticket, text);
      addArtifact(ticket, 'url', 'javascript:window.ran=1');
      block(ticket, markup);
    });
    box.write({ '.task/0010-a.md': `# Task: A\n\n${text}` });
    const expectOnlyText = async (within) => {
      await shows(within.locator('td'), markup);
      await shows(within, 'click logo <b>');
      expect(await within.locator('.checkable :checked').count()).toBeGreaterThan(0);
      expect(await page.locator(':is(main, dialog) :is(img, script, b, [href^="javascript"])').count()).toBe(0);
      expect(await page.evaluate('window.ran')).toBeUndefined();
    };
    await shows(card('T-001').locator('.trouble'), markup);
    await card('T-001').click();
    await expectOnlyText(page.getByRole('dialog'));
    await page.keyboard.press('Escape');
    await page.getByRole('link', { name: 'Documents' }).click();
    await expectOnlyText(page.locator('.detail'));
  });

  test('it asks for the token, and speaks Russian to a Russian browser, in the dark', async () => {
    const box = sandbox();
    scriptAgent(box);
    const server = await dashboard(box);
    const page = await newPage(server.origin, { locale: 'ru-RU', colorScheme: 'dark' });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    await page.goto(`${server.origin}/#/documents`);
    await page.getByLabel('токен').fill(server.token);
    await page.getByRole('button', { name: 'Войти' }).click();
    await shows(page.locator('main'), 'Начните с первой задачи');
    await shows(page.locator('h1'), 'Документы');
    const dark = await background();

    await page.keyboard.press('6');
    await page.getByLabel('Язык').selectOption('en');
    await page.getByRole('button', { name: 'Switch the theme' }).click();
    await page.reload();
    await shows(page.locator('h1'), 'Settings');
    expect(await background()).not.toBe(dark);
  });
});
