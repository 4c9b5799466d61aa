// What the page is told names no flag or command, since it has controls of its own. A shell is told both.
import { expect, test } from 'vitest';
import { fleetProject } from '../../fleet/fixture.ts';
import { sandbox } from '../../support/index.ts';
import { closing, orchProject } from '../../support/orch.ts';
import { codeReview } from '../../support/replies.ts';
import { dashboard } from './fixture.ts';

const FOR_A_SHELL = /\s--\w|`lemnos |Bearer/;

test('a refusal has its advice for a shell apart, also when another process refuses', async () => {
  const { box } = await fleetProject([{}]);
  const server = await dashboard(box);
  const refuses = async (operation: string, input: object, command: string, advice: string) => {
    const { error } = (await server.call(operation, input)).body;
    expect(error.message).not.toMatch(FOR_A_SHELL);
    expect(error.shellAdvice).toContain(advice);
    expect((await box.json(...command.split(' '))).error.message).toContain(error.shellAdvice);
  };
  const ticket = { ticket_id: 'T-001' };

  await refuses('fleet_run', { budget: -1 }, 'fleet run --budget -1', 'fleet run --help');
  await refuses('ui_ticket', { ticket_id: 'T-404' }, 'ticket get T-404', 'ticket list');
  await refuses('workflow_stop', { run: 'nothing' }, 'stop nothing', 'lemnos status');
  await refuses('workflow_start', { workflow: 'answer', target: 'yes' }, 'answer yes', 'lemnos status');
  await refuses('workflow_accept', { task: 'T-001' }, 'accept T-001', 'fleet jobs');
  await refuses('fleet_drop', ticket, 'fleet drop T-001', '--dry-run');
  await box.lemnos('ticket', 'set-blocked', 'T-001', '--blocker', 'Why?');
  await refuses('fleet_dispatch', ticket, 'fleet dispatch T-001', 'clear-blocked T-001');
  await box.lemnos('fleet', 'shutdown');
  await refuses('fleet_run', {}, 'fleet run', 'shutdown --undo');
  await box.lemnos('fleet', 'disable');
  await refuses('fleet_run', {}, 'fleet run', 'fleet enable');
});

test('a run that ends at its budget leaves the flag to the shell', async () => {
  const { box } = orchProject({ implement: { write: { 'login.js': '1' }, costUsd: 2 } });
  const { stdout } = await box.lemnos('orch', '0010', '--budget', '1');
  expect(stdout).toMatch(/lemnos resume \S+ --budget/);
  const server = await dashboard(box);
  const [{ runId }] = (await server.call('ui_runs')).body.runs;
  const { message } = (await server.call('ui_run', { run: runId })).body;
  expect(message).toBe('The budget of $1.00 is used up: $2.00 spent. Raise it when you resume.');
});

test('a fleet that has no check leaves the flag to the shell', async () => {
  const { box } = await fleetProject([{}], {}, { settings: { verify: undefined } });
  const server = await dashboard(box);
  const { runId } = (await server.call('fleet_run')).body;
  const { result } = (await server.call('workflow_poll', { run: runId, wait_seconds: 50 })).body;
  expect(result.message).toMatch(/needs a green check.*allow a start without one\.$/);
  expect((await box.lemnos('poll', runId)).stdout).toContain('without one. To allow it, pass --allow-unverified.');
});

test("a night's blockers, reasons and log name no command, and a shell is given each one", async () => {
  const script = {
    'T-001 implement': closing({ status: 'blocked', question: 'Which table?' }),
    'T-002 review-code': codeReview(60, [{ text: 'Untested' }]),
  };
  const { box, store } = await fleetProject([{}, {}, {}], script, { settings: { review: { maxRefinements: 0 } } });
  await store.create({ title: 'No stage' });
  await store.create({ title: 'Paused', stage: 'implementation', status: 'paused' });
  const { stdout, stderr } = await box.lemnos('fleet', 'run');
  await box.lemnos('fleet', 'drop', 'T-003');
  const server = await dashboard(box);

  const { runId } = (await server.call('ui_fleet')).body.fleets[0];
  const { issues, log } = (await server.call('ui_run', { run: runId })).body;
  const { cards } = (await server.call('ui_board')).body.attention;
  const shown = [...issues, ...log].map(({ text }) => text).concat(cards.map(({ trouble }) => trouble));
  expect(shown.join('\n')).toMatch(/Move it to the backlog.*asks: Which table.*Untested.*dropped its commit/s);
  expect(shown.filter((text) => FOR_A_SHELL.test(text))).toEqual([]);

  expect(stdout).toMatch(/update T-005 --status product-backlog/);
  expect(stdout).toMatch(/update T-004 --stage implementation/);
  expect(stderr).toContain('Answer with `lemnos answer <text> --run T-001`');
  const described = async (id: string) => (await box.lemnos('ticket', 'get', id)).stdout;
  expect(await described('T-001')).toContain('lemnos answer <text> --run T-001');
  expect(await described('T-002')).toMatch(/clear-blocked T-002.*fleet reset T-002.*lemnos accept T-002/s);
});

test('a link that is followed after the session has ended leads to the form, and not to advice about headers', async () => {
  const { origin } = await dashboard(sandbox());
  const answer = await fetch(`${origin}/api/openapi.json`, { headers: { accept: 'text/html' } });
  expect([answer.status, await answer.text()]).toEqual([401, expect.stringContaining('<form')]);
});
