import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';
import * as replies from '../support/replies.ts';

const { architecture, codeReview, decomposition, feature, featureArchitecture, planReview, proposedTask } = replies;

test('the logs of /auto_run hold each decision with its reason, every check, and each review once', async () => {
  const box = sandbox();
  const rulings = [{ id: 'F1', accepted: true, reason: 'No module is needed.' }];
  scriptAgent(box, {
    feature: feature({ research: { kind: 'crud' }, questions: [{ text: 'Which hash?', assumption: 'bcrypt' }] }),
    'feature-architecture': featureArchitecture().replace(
      'Keep sessions in memory.',
      '- **IMPORTANT**: Keep sessions in memory, because there is one process.',
    ),
    decompose: decomposition([proposedTask('Sign up'), proposedTask('Log in', { size: 'small' })]),
    architecture: architecture().replace('One module.', '**IMPORTANT** Hash before saving. A leak then costs less.'),
    'review-plan': [planReview(80, [{ kind: 'implementation', text: 'Vague' }]), planReview(93)],
    'T-002 implement': { write: { broken: '1' }, reply: '{ "status": "plan-wrong", "summary": "One file will do." }' },
    'T-002 fix': { run: 'rm broken; echo 1 > signup.js' },
    'T-002 review-code': codeReview(96, [], [], { rulings }),
    'T-003 implement': ['{ "status": "blocked", "question": "Lock accounts?" }', { write: { 'login.js': '1' } }],
  });
  box.configure({ verify: ['true', 'test ! -e broken'] });

  await box.lemnos('auto', 'accounts');
  box.write({ '.feature/100-decisions.md': `${box.read('.feature/100-decisions.md')}\nMy own note.\n` });
  await box.lemnos('answer', 'After five tries');

  const decisions = box.read('.feature/100-decisions.md');
  const entries = [...decisions.matchAll(/^### Decision #\d+: (.+)\n\n(?:\*\*.*\n)+\n(.+)/gm)];
  expect(entries.map(([, title, why]) => `${title} | ${why}`).sort()).toEqual([
    'Keep sessions in memory | Because there is one process.',
    'No research for the feature | It is routine work, of the kind "crud".',
    expect.stringMatching(/^T-002: Accept a finding: .*One file will do.* \| .*No module is needed\.$/),
    'T-002: Hash before saving | A leak then costs less.',
    'T-003: Lock accounts? | You answered: After five tries',
    'T-003: Start without a plan | Because the task is small and low-risk.',
    'Which hash? | Nobody answered, so the writer assumed: bcrypt',
  ]);
  expect(decisions).toContain('My own note.');

  const evidence = () => /### T-002.*?### T-003/s.exec(box.read('.feature/100-progress.md'))[0].match(/(?<=^1\. ).+/gm);
  expect(evidence()).toEqual([
    'plan review: FAIL with 80 - Vague',
    'plan review: PASS with 93',
    'checks: `true` passed; `test ! -e broken` failed',
    'checks: `true` passed; `test ! -e broken` passed',
    'code review: PASS with 96',
    'test-requirements review: PASS - It holds.',
    expect.stringMatching(/^landed as \w{12}$/),
  ]);

  // As an editor on Windows saves them, and with one decision gone, so that there is something to add.
  const resaved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const kept = resaved(decisions.replace('Hash before saving', 'Hash first'));
  const progress = resaved(`My own note.\n\n${box.read('.feature/100-progress.md')}`);
  box.write({ '.feature/100-decisions.md': kept, '.feature/100-progress.md': progress });
  await box.lemnos('auto', '100');
  expect(box.read('.feature/100-progress.md')).toBe(progress);
  const extended = box.read('.feature/100-decisions.md');
  expect([extended.slice(0, kept.length), extended.slice(kept.length)]).toEqual([
    kept,
    expect.stringMatching(/Hash before saving\r\n/),
  ]);

  box.write({ '.feature/100-decisions.md': decisions });
  rmSync(box.path('.lemnos/runs'), { recursive: true });
  await box.lemnos('auto', '100');
  expect(evidence().map((line) => line.split(' ', 5).join(' '))).toEqual([
    'review: PASS - The plan',
    'review: PASS - The code',
    'review: PASS - It holds.',
    expect.stringContaining('landed as'),
  ]);
  expect(box.read('.feature/100-decisions.md')).toBe(decisions);
});
