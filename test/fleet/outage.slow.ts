import { expect, test } from 'vitest';
import { addTickets, landed } from '../support/fleet.ts';
import { withMcpServer } from '../support/mcp-server.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { quotaUntil } from '../support/provider-answers.ts';

const LIST_LIVE_SERVERS =
  'while read pid folder; do kill -0 $pid && echo $folder; done < ~/mcp-servers > ~/live; echo 1 > second.js';

test("a fleet waits out a quota without blocking a ticket, and a finished job's MCP server ends", async () => {
  const { box, model } = await opencodeSandbox({}, {}, withMcpServer);
  await addTickets(box, [{}, { after: [1] }]);
  box.configure({
    maxAttempts: 1,
    review: { proof: 'off' },
    agents: { coder: ['scripted/grok-code', 'scripted/standard'] },
    outage: { firstWaitSeconds: 8 },
  });
  model.answerWith([quotaUntil(Date.now() + 3_600_000), { error: { message: 'No credit' }, status: 402 }]);

  const running = box.lemnos('fleet', 'run');
  let progress = '';
  running.stderr.on('data', (chunk) => {
    progress += chunk;
  });
  await expect.poll(() => progress).toMatch(/T-001 waiting \d s for the provider/);
  model.play({ 'T-002 implement': { run: LIST_LIVE_SERVERS } });

  const { exitCode } = await running;
  expect([exitCode, landed(box).length]).toEqual([0, 2]);
  // The second job knows of the first one's quota window.
  expect(model.requests.filter((request) => request.model === 'grok-code')).toEqual([]);
  expect(box.read('../home/mcp-servers')).toContain('T-001');
  expect(box.read('../home/live')).toEqual(expect.not.stringContaining('T-001'));
});
