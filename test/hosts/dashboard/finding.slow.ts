// Every ticket can be found, moved and brought back, on a phone too.
import { describe, expect, test } from 'vitest';
import { addTodo, block } from '../../../lib/tickets/changes.ts';
import { mapToTickets } from '../../../lib/tickets/mapping/map-to-tickets.ts';
import { planSprint } from '../../../lib/tickets/sprints.ts';
import { TASK_PATH, taskFile, withTask } from '../../support/documents.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { dashboard, newPage, openDashboard, shows, storeOf } from './fixture.ts';

describe.skipIf(lacks('chromium'))('finding tickets in Chromium', () => {
  test('the V counts what it does not show and draws true arrows, and sprints and the archive lead both ways', async () => {
    const box = sandbox();
    const store = storeOf(box, 'shop');
    for (const title of ['A', 'B', 'C']) await store.create({ title, stage: 'system' });
    await store.create({ title: 'D', stage: 'system', depends_on: ['T-002'] });
    await planSprint(store, {});
    const { page, button, region, form } = await openDashboard(box, 'board?mode=v');
    const card = (id) => page.locator(`[data-ticket="${id}"]`);

    await shows(region('System'), '1 more');
    await card('T-001').dragTo(region('Test design'));
    await region('Test design').locator('[data-ticket]').click();
    await button('Send back').click();
    await form.getByLabel('Reason').fill('No');
    await button('Send back', form).click();
    await expect
      .poll(() => page.locator('g.send-back title').textContent())
      .toBe('Test design → Test implementation: 1');
    await shows(region('History'), 'moved to test-design');

    for (const sprint of ['S-01', '']) {
      await page.getByRole('dialog').getByLabel('Sprint').selectOption(sprint);
      await shows(region('History'), sprint ? 'planned into S-01' : 'updated:status,sprint');
    }
    expect(store.get('T-001')).toMatchObject({ sprint: null, status: 'product-backlog' });
    await button('Archive').click();
    await button('Archive', form).click();
    await button('Close').click();
    await page.getByRole('link', { name: 'Archived' }).click();
    await card('T-001').click();
    await button('Restore').click();
    await expect.poll(() => store.get('T-001').archived).toBe(false);
    await button('Close').click();

    await page.getByRole('link', { name: 'Kanban' }).click();
    await shows(card('T-004'), 'after T-002');
    await button('Plan a sprint').click();
    await form.getByPlaceholder('Search tickets').pressSequentially('zzz\n');
    await button('Plan (0)').click();
    await shows(form.getByRole('alert'), 'at least one');
    expect(store.sprints()).toHaveLength(1);
  });

  test('tickets are made in the chosen project, with the warnings of the command line', async () => {
    const box = sandbox({ '.task/0020-logout.md': taskFile('Logout', '\n## Dependencies\n\n- 0099\n') });
    for (const name of ['north', 'south']) await storeOf(box, name).create({ title: name });
    const { page, button, form } = await openDashboard(box);
    await page.getByLabel('Project').selectOption('south');
    await page.getByRole('link', { name: 'Documents' }).first().click();
    await button('Make tickets').click();
    await button('Create', form).click();
    await shows(page.locator('.toasts'), 'T-002 has an unresolved dependency: 0099');
    expect(box.list('.opencode/tasks').filter((name) => !name.startsWith('.'))).toEqual(['north', 'south']);
    expect(storeOf(box, 'south').all()).toHaveLength(2);
  });

  test('a link opens the ticket that it names, where two projects have that id', async () => {
    const box = sandbox(withTask);
    box.configure({ tickets: { project: 'north' } });
    await mapToTickets(storeOf(box), TASK_PATH, { root: box.root });
    await storeOf(box, 'south').create({ title: 'Basket' });
    const { page } = await openDashboard(box);
    const link = (name) => page.getByRole('link', { name }).first();
    await page.getByLabel('Project').selectOption('south');

    await link('Documents').click();
    await link('Traceability').click();
    await shows(link('T-001'), 'Basket');

    await link('Read').click();
    await page.locator('.detail .button', { hasText: 'T-001' }).click();
    await shows(page.getByRole('dialog'), 'User login');
  });

  test('a start of the fleet offers only the projects that exist', async () => {
    const box = sandbox();
    box.configure({ fleet: { enabled: true } });
    for (const name of ['north', 'south']) await storeOf(box, name).create({ title: name });
    const { button, form } = await openDashboard(box, 'fleet');
    await button('Run ready tickets').click();
    await expect.poll(() => form.getByRole('option').allInnerTexts()).toEqual(['north', 'south']);
  });

  test('on a Russian phone, a hit is in sight, a finger moves it, and no view is wider than the screen', async () => {
    const box = sandbox();
    const store = storeOf(box, 'shop');
    await store.create({ title: 'Налог', status: 'in-review' });
    await store.create({ title: 'Корзина' });
    await store.edit('T-002', (ticket) => block(ticket, 'Какая валюта нужна покупателям?'));
    await store.edit('T-002', (ticket) => addTodo(ticket, 'Скидки'));
    const file = '.opencode/tasks/shop/T-001.md';
    box.write({ [file]: `${box.read(file)}\n## Заметки\n\nРасчёт по ставке\n` });
    const viewport = { width: 375, height: 740 };
    const server = await dashboard(box);
    const page = await newPage(server.origin, { viewport, hasTouch: true, isMobile: true, locale: 'ru-RU' });
    await page.goto(server.link);
    const middleOf = async (locator) => {
      const { x, y, width, height } = await locator.boundingBox();
      return { x: x + width / 2, y: y + height / 2 };
    };

    await page.getByRole('searchbox').fill('расчет');
    await shows(page.locator('.toolbar'), '1 из 2');
    const from = await middleOf(page.locator('[data-ticket="T-001"]'));
    expect([from.x < viewport.width, from.y < viewport.height]).toEqual([true, true]);
    const to = await middleOf(page.locator('[data-column="in-progress"]'));
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
    await touch('touchStart', from);
    await page.locator('[data-hovered="true"]').waitFor();
    await touch('touchMove', to);
    await touch('touchEnd');
    await expect.poll(() => store.get('T-001').status).toBe('in-progress');

    for (const [view, text] of Object.entries({
      board: 'валюта',
      inbox: 'валюта',
      api: 'task_create',
      settings: 'балл',
    })) {
      await page.goto(`${server.origin}/#/${view}`);
      await shows(page.locator('main'), text);
      const overflow = '[...document.querySelectorAll("main, .detail")].map((it) => it.scrollWidth - it.clientWidth)';
      expect([view, Math.max(...(await page.evaluate(overflow)))]).toEqual([view, 0]);
    }
    expect((await page.locator('.config textarea').boundingBox()).width).toBeGreaterThan(300);

    // A finger cannot hover, so a todo's button shows without that.
    await page.goto(`${server.origin}/#/board?ticket=T-002`);
    const remove = page.getByRole('button', { name: 'Удалить' });
    expect(await remove.evaluate((button) => getComputedStyle(button).opacity)).toBe('1');
  });
});
