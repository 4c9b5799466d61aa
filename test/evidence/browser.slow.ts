// The browser review, with a real Chromium on a small app.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { imagesIn } from '../../lib/base/images.ts';
import { scriptAgent } from '../support/agent.ts';
import { TASK_PATH, taskFile } from '../support/documents.ts';
import { addTickets, filesOn } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { serveOnLoopback } from '../support/loopback.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { closing, STOPS } from '../support/orch.ts';
import { lacks } from '../support/programs.ts';
import { GREETS, home, signInForm, WEB_APP } from './web-app.ts';

const browser = { serve: 'node server.cjs' };
const ORCH = ['orch', '10', '--no-plan'];
const [WHITE, GREEN] = ['255,255,255', '200,255,200'];

function webProject(script, settings = {}) {
  const box = sandbox({ ...WEB_APP, [TASK_PATH]: taskFile('User login', '\n**User Interface:** yes\n') });
  box.env.TMPDIR = box.home;
  const agent = scriptAgent(box, script);
  box.configure({ verify: ['true'], browser, ...settings });
  return { box, agent };
}

const stating = (...browse) => closing({ status: 'done', summary: 'Done.', browse });
const backgroundOf = (file) => PNG.sync.read(readFileSync(file)).data.subarray(0, 3).join();
const servers = (box) => readFileSync(join(box.home, 'served'), 'utf8').trim().split('\n').map(JSON.parse);

describe.skipIf(lacks('chromium'))('the browser review', () => {
  test('new faults go back to the coder, and screenshots go to the reviewer and the report', async () => {
    const path = [
      { fill: 'Email', with: 'ada@example.com' },
      { fill: 'Plan', with: 'Gold' },
      { click: 'Sign in' },
      { expect: 'Welcome ada@example.com Gold' },
    ];
    const broken = home(`<img src="/new-icon.png">${signInForm(`${GREETS}; track()`)}`);
    const { box, agent } = webProject(
      {
        implement: { write: { 'pages/home.html': broken }, reply: stating(...path) },
        fix: { write: { 'pages/home.html': home(signInForm(GREETS)) }, ...STOPS },
      },
      { browserCheck: 'echo saw the $((1 + 1)) buttons' },
    );

    expect(await box.json(...ORCH, '--budget', '1')).toMatchObject({ outcome: 'stopped' });
    const served = servers(box);
    const result = await box.json('resume', '--budget', '5');

    expect(result).toMatchObject({ outcome: 'passed', verified: true, files: ['pages/home.html'] });
    expect(agent.steps()).toEqual(['implement', 'fix', 'review-code']);
    const [implement, fix, review] = agent.calls().map(({ prompt }) => prompt);
    expect(implement).toContain('"browse": [');
    expect(fix.match(/^- On .*/gm)).toEqual([
      '- On /, GET /new-icon.png failed with status 404',
      '- On /, the console has a new error: Uncaught ReferenceError: track is not defined',
    ]);
    expect(review).toContain('saw the 2 buttons');
    expect(review).toMatch(/Not counted, since the old source has them too: .*Legacy widget/);
    // The old source once, away from the user's tree. The new one twice while it was red, and not again on resuming.
    expect(served.map(([folder]) => folder === box.root)).toEqual([false, true, true, true]);
    expect([servers(box), existsSync(served[0][0])]).toEqual([served, false]);

    const shown = imagesIn(review).map(({ path }) => path);
    expect(shown.map((file) => backgroundOf(box.path(file)))).toEqual([WHITE, WHITE, GREEN]);
    for (const file of shown) expect(result.report).toContain(file);
    const linked = [...box.read(result.reportFile).matchAll(/!\[\w+\]\((.+?)\)/g)];
    expect([...new Set(linked.map(([, link]) => join(dirname(result.reportFile), link)))]).toEqual(shown);
    expect(box.git('status', '--porcelain', '--', ':!.lemnos/config.json')).toBe(' M pages/home.html');
    await expect.poll(() => box.processes()).toEqual([]);
  });

  test('nothing leaves the app unless it is allowed, and the errors of an old page stay old', async () => {
    const asked = [];
    const other = await serveOnLoopback(({ url }, response) => asked.push(url) && response.end());
    const allowed = await serveOnLoopback((_, response) => response.end('document.write("From the CDN")'));
    const links = `<a href="/help">Help</a> <a href="/gone">Gone</a> <a href="/go?to=http://${other}/page">Away</a>
<img src="http://${other}/pixel"><script src="http://${allowed}/lib.js"></script>
<script>new WebSocket('ws://${other}/socket')</script>`;
    const open = { open: '/' };
    const path = [{ expect: 'From the CDN' }, { click: 'Help' }, open, { click: 'Gone' }, open, { click: 'Away' }];
    const { box, agent } = webProject(
      { implement: { write: { 'pages/home.html': home(links) }, reply: stating(...path) } },
      { browser: { ...browser, allowOrigins: [`http://${allowed}`] }, review: { maxRefinements: 0 } },
    );

    const { outcome, issues, report } = await box.json(...ORCH);

    expect([outcome, agent.steps(), asked]).toEqual(['below-threshold', ['implement'], []]);
    expect(issues.map(({ text }) => text)).toEqual([
      `The check \`browser: node server.cjs\` fails: Could not click "Gone": GET /gone failed with status 404, Could not click "Away": it leads to http://${other}, outside the app.`,
    ]);
    expect(report).toContain(`Requests to http://${other} were refused.`);
  });

  test('a missing browser costs no turn, and a corrected command costs no fix', async () => {
    const implement = { write: { 'pages/home.html': home('New') }, reply: stating({ open: '//other.invalid/' }) };
    const settings = { browser: { ...browser, executable: '/no/chromium' }, review: { maxRefinements: 0 } };
    const { box, agent } = webProject({ implement }, settings);
    expect((await box.json(...ORCH)).message).toMatch(/Chromium does not start .*browser\.executable/);
    expect(agent.steps()).toEqual([]);

    box.configure({ browser: { serve: 'node sever.cjs' } });
    const { issues, report } = await box.json(...ORCH);
    expect(issues[0].text).toContain('The command that serves the app exited with code 1');
    expect(report).toContain(`The coder's latest path was refused. Step 1 is {"open":"//other.invalid/"}.`);

    box.configure({ browser: { serve: 'PORT= node server.cjs {port}' } });
    expect(await box.json(...ORCH)).toMatchObject({ outcome: 'passed', verified: true });
    expect(agent.steps()).toEqual(['implement', 'review-code']);
  });

  test('a flood of ignored errors hides no new one', async () => {
    const noise = `<script>for (let row = 0; row < 300; row++) console.error('Analytics lost row ' + row)</script>`;
    const { box } = webProject(
      { implement: { write: { 'pages/home.html': home(`${noise}<script>track()</script>`) } } },
      { browser: { ...browser, ignore: ['Analytics'] }, review: { maxRefinements: 0 } },
    );

    expect(await box.json(...ORCH)).toMatchObject({
      outcome: 'below-threshold',
      issues: [{ text: expect.stringContaining('track is not defined') }],
    });
  });

  test('a kill leaves neither the server nor the browser', async () => {
    const { box } = webProject({ implement: { reply: stating('/hang'), write: { 'pages/new.html': '' } } });
    const running = box.lemnos(...ORCH);
    await expect.poll(() => existsSync(join(box.home, 'hanging'))).toBe(true);
    expect([box.processes('chromium'), box.processes('server.cjs')]).not.toContainEqual([]);
    running.kill('SIGKILL');
    await expect.poll(() => box.processes()).toEqual([]);
  });

  test.skipIf(lacks('bwrap', 'socat'))('in the sandbox, the server writes nothing outside the project', async () => {
    const implement = { write: { 'pages/home.html': home('New') } };
    const { box } = webProject({ implement }, { sandbox: { mode: 'require', allowWrite: ['../agent'] } });
    const { outcome, sandboxed, report } = await box.json(...ORCH);
    expect([outcome, sandboxed, report]).toEqual(['passed', true, expect.stringMatching(/- before: .*\n.*- after: /)]);
    expect(existsSync(join(box.home, 'served'))).toBe(false);
  });

  test("each job of a fleet has its own port, and its screenshots reach opencode's model", async () => {
    const page = (id, background) => ({
      write: { 'pages/{ticket}.html': `<body bgcolor="${background}">{ticket}` },
      reply: stating({ open: `/${id}` }, { expect: id }),
    });
    const { box, model } = await opencodeSandbox(
      { ...WEB_APP, '.gitignore': '' },
      { 'T-001 implement': page('T-001', 'white'), 'T-002 implement': page('T-002', '#c8ffc8') },
    );
    await addTickets(box, [{}, {}]);
    box.configure({ browser });

    const { outcome, jobs } = await box.json('fleet', 'run');

    expect([outcome, jobs.length]).toEqual(['passed', 2]);
    expect(new Set(servers(box).map(([, port]) => port)).size).toBe(4);
    expect(servers(box).map(([folder]) => folder)).not.toContain(box.root);
    // The home page, which is unchanged, and the new page before and after.
    expect(model.turns('review-code').map(({ images }) => images)).toEqual([3, 3]);
    const kept = model.turns('review-code').map(({ prompt }) => backgroundOf(box.path(imagesIn(prompt)[2].path)));
    expect(kept.sort()).toEqual([GREEN, WHITE]);
    expect(filesOn(box).filter((file) => file.includes('.lemnos'))).toEqual([]);
    await expect.poll(() => box.processes()).toEqual([]);
  });
});
