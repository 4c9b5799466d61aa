import { describe, expect, test } from 'vitest';
import { mathHistory, source } from '../../eval/history.ts';
import { fleetProject } from '../../fleet/fixture.ts';
import { scriptAgent } from '../../support/agent.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { openDashboard, shows } from './fixture.ts';

const RUSSIAN = { locale: 'ru-RU' };

describe.skipIf(lacks('chromium'))('Russian in Chromium', () => {
  test('the API reference is in the chosen language, and its Russian is fetched only to be read', async () => {
    const { page, region } = await openDashboard(sandbox(), 'board', RUSSIAN);
    const fetches = () =>
      page.evaluate(() => performance.getEntriesByType('resource').filter(({ name }) => /russian/.test(name)).length);
    const choose = async (settings, label, language, reference) => {
      await page.getByRole('link', { name: settings }).click();
      await page.getByLabel(label).selectOption(language);
      await page.getByRole('link', { name: reference }).click();
      await page.getByText('task_create', { exact: true }).click();
    };

    await choose('Настройки', 'Язык', 'en', 'API reference');
    await shows(region('ticket'), /Create a ticket in the product backlog.*Ticket ids that must be done first/s);
    expect(await fetches()).toBe(0);

    await choose('Settings', 'Language', 'ru', 'Справочник API');
    await shows(region('Тикеты'), /Создать тикет в бэклоге продукта.*id тикетов, которые нужно завершить раньше/s);
    expect(await fetches()).toBe(1);
    const prose = await page.locator('.route-row .muted').allTextContents();
    expect(prose.filter((text) => text && !/[а-я]/.test(text))).toEqual([]);
  });

  test("an approval's answers, a fleet's name and a job's steps are in Russian", async () => {
    const { box, store } = await fleetProject([{}], {}, { fleet: { approveHighRisk: true } });
    await store.edit('T-001', (ticket) => ticket.labels.push('risk-high'));
    await box.lemnos('fleet', 'run');
    const { page, button, region } = await openDashboard(box, 'inbox', RUSSIAN);
    await shows(region('Вопросы'), 'У тикета «Part 1» высокий риск');
    await button('Одобрить').click();
    await shows(region('Готово к приёмке'), 'Part 1');

    await page.getByRole('link', { name: 'Запуски' }).click();
    await shows(page.locator('.list'), `Тикеты проекта ${store.name}`);
    await page.locator('.list').getByText('Part 1').click();
    await shows(region('Хронология'), /реализация, раунд 1.*ревью кода, раунд 1/s);
  });

  test("an eval's report has no English but the names of its arms and its cases", async () => {
    const { box, addFix, halfFix } = mathHistory();
    box.write({
      '.lemnos/eval/cases.yaml': `- { commit: "${addFix}", request: Сумма }\n- { commit: "${halfFix}", request: Половина }\n`,
    });
    scriptAgent(box, { bare: { write: { 'math.js': source('a + b', 'a / 2') }, costUsd: 1 } });
    await box.lemnos('eval', '--arms', 'bare', '--concurrency', '1', '--budget', '1');
    const { page, region } = await openDashboard(box, 'inbox', RUSSIAN);
    await shows(region('Отчёты о сравнении'), 'bare · Решено 1 из 1');

    await region('Отчёты о сравнении').getByRole('link').click();
    await shows(region('Отчёт'), /bare\s+1 из 1\s+21%–100%\s+\$1\.00.*Не все попытки завершились/s);
    await shows(region('Примеры'), /Сумма\s+решено.*Половина\s+не запускалось/s);
    expect(await page.getByRole('button', { name: 'Отменить' }).count()).toBe(0);
    const report = await page.getByRole('region', { name: /^(Отчёт|Решено|Примеры)/ }).allInnerTexts();
    expect(report.join('\n').match(/\b(?!bare|[a-f]{7})[a-z]{2,}\b/gi)).toBeNull();
  });
});
