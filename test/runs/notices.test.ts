import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { sharedSettingsOf } from '../../lib/fleet/transport/shared-settings.ts';
import { createProgressView } from '../../lib/hosts/cli/terminal.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox, writtenPid } from '../support/index.ts';
import { serveOnLoopback } from '../support/loopback.ts';

function configureUser(box, notify) {
  const folder = join(box.env.XDG_CONFIG_HOME, 'lemnos');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ notify }));
}

async function receiver(respond = (response) => response.end()) {
  const notices = [];
  const address = await serveOnLoopback(async (request, response) => {
    notices.push(JSON.parse(await text(request)));
    respond(response);
  });
  return { url: `http://${address}/hook`, notices };
}

test('the end of a run reaches the command and the URL, without a word of the request', async () => {
  const box = sandbox();
  scriptAgent(box);
  const { url, notices } = await receiver();
  configureUser(box, { url, command: 'cat > got; echo "$LEMNOS_EVENT $LEMNOS_MESSAGE" > said' });

  const { stdout, stderr } = await box.lemnos('task', 'A confidential login', '--json');

  await expect.poll(() => notices.length > 0 && box.exists('said') && box.read('said')).toMatch(/^ended .*task passed/);
  expect(notices).toMatchObject([{ event: 'ended', runId: JSON.parse(stdout).runId, outcome: 'passed' }]);
  expect(JSON.parse(box.read('got'))).toEqual(notices[0]);
  expect(box.read('got')).not.toMatch(/confidential|login/i);
  expect(stderr).not.toContain('\x07');
});

test('a run at its budget says so, and has exited while the receiver and the command still hang', async () => {
  const box = sandbox(withPlan);
  scriptAgent(box);
  const held = [];
  const { url, notices } = await receiver((response) => held.push(response));
  configureUser(box, { url, command: 'echo $$ > pid; exec sleep 600' });

  expect(await box.json('orch', '10', '--budget', '0')).toMatchObject({ cause: 'budget' });

  const pid = await writtenPid(box);
  await expect.poll(() => notices).toMatchObject([{ event: 'budget', document: '0010' }]);
  expect([isAlive(pid), held[0].closed]).toEqual([true, false]);
  process.kill(pid);
  held[0].end();
  await expect.poll(() => box.processes('notifier')).toEqual([]);
});

test('a run that waits is told of without its question, which status shows', async () => {
  const box = sandbox(withPlan);
  scriptAgent(box, { implement: '```json\n{ "status": "blocked", "question": "Which table?" }\n```' });
  box.configure({ notify: { command: 'cat > "$HOME/draft"; mv "$HOME/draft" got' } });

  const { runId } = await box.json('orch', '10');

  await expect.poll(() => box.exists('got')).toBe(true);
  expect(JSON.parse(box.read('got'))).toMatchObject({ event: 'question', runId });
  expect(box.read('got')).not.toContain('table');
  expect((await box.lemnos('status')).stdout).toMatch(/User login +waiting.*lemnos answer .*\n {2}Which table\?/s);
});

test("a blocked ticket is told of without the check's output or the model's words", async () => {
  const { box } = await fleetProject(
    [{}],
    { implement: { write: { broken: '1' }, reply: 'MODEL-WORDS' } },
    {
      fleet: { maxSendBacks: 0 },
      settings: { verify: ['! test -e broken || { echo CHECK-OUTPUT; false; }'], review: { maxRefinements: 0 } },
    },
  );
  const { url, notices } = await receiver();
  configureUser(box, { url });

  const result = await box.json('fleet', 'run');

  expect(JSON.stringify(result)).toContain('CHECK-OUTPUT');
  await expect.poll(() => notices.map(({ event }) => event).sort()).toEqual(['blocked', 'ended']);
  expect(notices).toContainEqual(expect.objectContaining({ ticket: 'T-001', message: 'my projét: T-001 is blocked.' }));
  expect(JSON.stringify(notices)).not.toMatch(/CHECK-OUTPUT|MODEL-WORDS|broken|Part 1/);
});

test('a notice that cannot be delivered is logged, and notify-test says why', async () => {
  const box = sandbox();
  scriptAgent(box);
  const { url, notices } = await receiver((response) => response.writeHead(307, { location: '/other' }).end());
  configureUser(box, { url, command: 'echo no such thing; exit 3' });

  expect(await box.lemnos('notify-test')).toMatchObject({
    exitCode: 1,
    stdout: 'notify.command: It ended with 3. no such thing\nnotify.url: The receiver answered 307.',
  });
  expect(notices).toHaveLength(1);

  expect((await box.lemnos('task', 'Login')).exitCode).toBe(0);
  const log = join(box.home, '.local/state/lemnos/notify.log');
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toMatch(/notify.url .*task passed.*307/);
});

test("the URL is the user's own: a project may not name it, and neither workers nor the dashboard get it", async () => {
  const box = sandbox();
  const { url, notices } = await receiver();
  configureUser(box, { url });
  expect(JSON.stringify(await box.json('ui', 'settings'))).toMatch(/"notify":\{\}/);
  expect(sharedSettingsOf({ ...openProject(box.root).config, notify: { url } })).not.toHaveProperty('notify');

  box.configure({ notify: { url } });
  expect(await box.lemnos('notify-test')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/\.lemnos\/config.json: a project may not name notify.url.*your own/),
  });
  expect(notices).toEqual([]);
});

test('a terminal gets a notification and a bell', () => {
  const written = [];
  vi.spyOn(process, 'stderr', 'get').mockReturnValue({ isTTY: true, write: (chunk) => written.push(chunk) });
  createProgressView().show({ notice: { message: 'shop\x07: T-001 is blocked.' } });
  vi.restoreAllMocks();
  expect(written.join('')).toBe('\x1b]9;Lemnos, shop: T-001 is blocked.\x07\x07');
});
