import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';
import { scriptAgent } from '../support/agent.ts';
import { TASK_PATH, taskFile, withPlan, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';

describe('a panel', () => {
  const lenses = ['correctness', 'tests', 'security'];
  const panelScript = (security) => ({ 'review-code': codeReview(95), 'review-code security': security });

  test.each([
    [undefined, codeReview(70, [{ text: 'Injection' }]), { outcome: 'below-threshold', score: 70 }],
    [2, codeReview(70, [{ text: 'Injection' }]), { outcome: 'passed', score: 95 }],
    [2, codeReview(99, [{ text: 'Injection', blocking: true }]), { outcome: 'below-threshold', score: 95 }],
  ])('that needs %s approvals decides by code', async (approvals, security, expected) => {
    const box = sandbox(withPlan);
    const agent = scriptAgent(box, panelScript(security));
    box.configure({
      review: { maxRefinements: 0, panels: { code: { lenses, approvals } } },
      agents: { 'security-reviewer': 'security-auditor' },
    });

    const result = await box.json('orch', '10');

    expect(result).toMatchObject(expected);
    expect(result.rounds).toMatchObject([{ panel: { tests: 95 }, issues: [{ text: '[security] Injection' }] }]);
    const asked = agent.calls('review-code').map((call) => [/your lens is \*\*(\w+)/.exec(call.prompt)[1], call.agent]);
    expect(Object.fromEntries(asked)).toEqual({
      correctness: 'reviewer',
      tests: 'reviewer',
      security: 'security-auditor',
    });
  });

  test('reviews plans too, and cannot need more approvals than it has members', async () => {
    const box = sandbox(withTask);
    scriptAgent(box);
    box.configure({ review: { panels: { plan: { lenses: ['scope', 'tests'] } } } });
    expect((await box.lemnos('plan', '10')).stdout).toContain('Panel, round 1: scope 95, tests 95');
    box.configure({ review: { panels: { plan: { lenses: ['scope'], approvals: 2 } } } });
    expect((await box.lemnos('plan', '10')).stderr).toContain('more approvals than lenses');
  });
});

test('the reviewer is shown files outside the task, and tests and checks that got weaker', async () => {
  const cases = (...lines) => `${lines.join('\n')}\n`;
  const box = sandbox({
    [TASK_PATH]: taskFile('User login', '\n## Expected Files\n\n- `src/login.js`\n- `docs/`\n'),
    'test/old é.test.js': cases("test('a', () => expect(one()).toBe(1));"),
    'test/thin.test.js': cases("test('b', () => {", 'expect(2).toBe(2);', 'expect(three()).toBe(3);', '});'),
    'test_skip.py': cases('def test_c(): pass'),
    'package.json': cases('{ "scripts": {', '"lint": "false"', '} }'),
  });
  const write = {
    'src/login.js': '1',
    'src/login.json': '1',
    'docs/login.md': '1',
    'test/new.test.js': cases("test('d', () => expect(4).toBe(4));"),
    'test/thin.test.js': cases("test('b', () => {", 'expect(2).toBe(2);', '});'),
    'test_skip.py': cases('@pytest.mark.skip', 'def test_c(): pass'),
    'package.json': cases('{ "scripts": {', '"lint": "true"', '} }'),
  };
  const agent = scriptAgent(box, { implement: { write, run: 'rm test/old*' } });
  box.configure({ verify: ['true', 'echo npm run lint'], review: { maxRefinements: 0 } });

  await box.json('orch', '10', '--no-plan');

  const listed = (heading) =>
    agent.calls('review-code')[0].prompt.split(`## ${heading}`)[1].split('##')[0].match(/^- .*/gm);
  expect(listed('Outside')).toEqual(['- `package.json`', '- `src/login.json`']);
  expect(listed('Findings').join('\n')).toMatch(/F1: .*package\.json.*F2: .*old é.*thin.*F3: .*test_skip/s);
});

describe('the review commands', () => {
  function withWorkInEveryState() {
    const box = sandbox();
    const agent = scriptAgent(box);
    box.commit('Configure');
    box.git('switch', '--quiet', '--create', 'topic');
    box.write({ 'committed.js': '1\n' });
    box.commit('Work');
    box.write({ 'staged.js': '1\n', 'new.js': '1\n' });
    box.git('add', 'staged.js');
    return { box, agent };
  }

  test.each([
    ['changes', ['new.js', 'staged.js']],
    ['staged', ['staged.js']],
    ['branch', ['committed.js']],
  ])('review-%s shows three reviewers %j, and leaves git alone', async (scope, files) => {
    const { box, agent } = withWorkInEveryState();
    const result = await box.json(`review-${scope}`);
    const shown = agent.calls().map(({ prompt }) => [...prompt.matchAll(/^\+\+\+ b\/(.*)/gm)].map(([, file]) => file));
    expect(shown).toEqual([files, files, files]);
    expect(result.files).toEqual([
      expect.stringMatching(`^.reviews/review-${scope}-\\d{4}-\\d\\d-\\d\\dT[\\d-]{8}.md$`),
    ]);
    expect(box.git('status', '--porcelain')).toBe('A  staged.js\n?? .reviews/\n?? new.js');
  });

  test('comments are merged into one report, which notes a reviewer that failed', async () => {
    const { box } = withWorkInEveryState();
    const comments = (...list) => JSON.stringify({ comments: list });
    scriptAgent(box, {
      'review-changes security': comments({
        severity: 'Error',
        path: 'new.js',
        line: '3',
        message: 'Injection\n# Fake',
      }),
      'review-changes code': comments({ severity: 'info', path: 'staged.js', line: null, message: 'Odd name' }),
      'review-changes performance': 'Looks fine to me.',
    });

    const { stdout, exitCode } = await box.lemnos('review-changes');

    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/1 error, 0 warnings, 1 info.*error: new.js:3: Injection/s),
    ]);
    const report = box.read(`.reviews/${box.list('.reviews')[0]}`);
    expect(report).toMatch(
      /## Security\n\n- \*\*error\*\* new.js:3: Injection # Fake\n.*staged.js: Odd.*Not reviewed.*"category": "code"/s,
    );
  });

  test.each([
    [['review-staged'], 'Nothing is staged'],
    [['review-branch'], 'no changes of its own'],
    [['review-branch', 'trunk'], 'shares no commit with trunk'],
  ])('%j is refused when there is nothing to review', async (args, cause) => {
    expect(await sandbox().lemnos(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  });
});

test('in a pre-commit hook, /review-staged reads what `git commit --all` is about to commit', async () => {
  const box = sandbox({ 'a.js': '1\n' });
  const agent = scriptAgent(box);
  const hook = `#!/bin/sh\nnode '${builtFile('lemnos.cjs')}' review-staged\n`;
  writeFileSync(box.path('.git/hooks/pre-commit'), hook, { mode: 0o755 });
  box.write({ 'a.js': 'changed\n' });
  box.git('commit', '--all', '--message', 'Change');
  expect(agent.calls()[0].prompt).toContain('+changed');
});
