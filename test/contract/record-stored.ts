// Saves a project in the middle of its work, as the built checkout stores it: npx tsx test/contract/record-stored.ts
// The sample goes to test/contract/journals-<format>. One that exists is never replaced.
import assert from 'node:assert';
import { JOURNAL_VERSION } from '../../lib/runs/events.ts';
import { taskFile } from '../support/documents.ts';
import { codeReview } from '../support/replies.ts';
import { Sandbox } from '../support/sandbox.ts';
import { capture, scriptUsersAgent, writeRecording } from './journals/recording.ts';

const box = new Sandbox({ 'sum.js': 'module.exports = (a, b) => a - b;\n' });
const fixedSum = { 'sum.js': 'module.exports = (a, b) => a + b;\n' };
box.write({ ...fixedSum, 'sum.test.js': "require('node:assert').equal(require('./sum.js')(1, 2), 3);\n" });
box.commit('Make sum add its arguments, where it subtracted them');
box.configure({
  verify: ['node --test'],
  review: { proof: 'off', floor: 70, maxRefinements: 0 },
  sandbox: { mode: 'off', allowHosts: ['example.com'] },
  fleet: { enabled: true, checksAtOnce: 1 },
});
box.write({
  '.task/10-short.md': taskFile('Short'),
  '.task/20-asks.md': taskFile('Asks'),
  '.task/30-lands.md': taskFile('Lands'),
  '.task/40-waits.md': taskFile('Waits'),
});
box.commit('Add tasks');

async function run(exitCode: number, args: string[], script = {}) {
  scriptUsersAgent(box, script);
  const result = await box.lemnos(...args);
  assert.equal(result.exitCode, exitCode, `${args.join(' ')}: ${result.stdout}${result.stderr}`);
}
const writes = (file: string) => ({ write: { [file]: '// Done.\n' }, costUsd: 0.25 });
const asks = (question: string) =>
  `\`\`\`json\n${JSON.stringify({ status: 'blocked', summary: '', question })}\n\`\`\``;

await run(0, ['eval', '--arms', 'bare'], { bare: { write: fixedSum } });
await run(0, ['to-tickets', '30']);
await run(0, ['to-tickets', '40']);
await run(4, ['fleet', 'run'], { 'T-001 implement': writes('lands.js'), 'T-002 implement': asks('Which table?') });
await run(0, ['quick', 'add a logout'], { implement: writes('logout.js') });
await run(0, ['quick', 'add a banner'], { implement: writes('banner.js') });
await run(0, ['undo']);
await run(3, ['orch', '10', '--no-plan'], { implement: writes('short.js'), 'review-code': codeReview(80, ['Thin']) });
await run(0, ['accept', '10']);
await run(4, ['orch', '20', '--no-plan'], { implement: asks('Which column?') });

writeRecording(JOURNAL_VERSION, 'stored', [{ line: 'stored', changes: capture(box) }]);
box.remove();
