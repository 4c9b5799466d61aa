import { describe, expect, test } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { parseCommandLine } from '../../lib/hosts/cli/program.ts';
import { chatMessage } from '../../lib/hosts/opencode/chat-message.ts';
import { runSlashCommand } from '../../lib/hosts/opencode/slash-command.ts';
import { transcribe } from '../../lib/hosts/opencode/transcript.ts';
import { toArguments } from '../../lib/hosts/opencode/typed-line.ts';
import { createContext } from '../../lib/operations/context.ts';
import { loadOperations } from '../../lib/operations/table.ts';
import { readOrchWords } from '../../lib/operations/workflow/orch-words.ts';
import { onlyTask } from '../../lib/queries/only-fit.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, taskFile, withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';

const CATALOG = {
  agents: [{ name: 'build' }, { name: 'plan' }, { name: 'my-coder' }, { name: 'Sisyphus (Ultraworker)' }],
  models: ['xai/grok-code', 'anthropic/claude-sonnet', 'acme/big-7b'],
};
const AWKWARD = `don't "round" -- it's $HOME's \`job\`,\n\n  - pass --force and --fresh to  git \\n 'a b'`;

function chatContext(files = withPlan) {
  const engine = { catalog: async () => CATALOG, close: async () => {} };
  return createContext({ directory: sandbox(files).root, chat: { engine } });
}

async function inputOf(line, context) {
  const [, command, text] = /^(\S+) ?(.*)$/s.exec(line);
  const operation = (await loadOperations()).find((each) => each.command === command);
  return (await parseCommandLine([command, ...(await toArguments(text, operation, context))])).input;
}

test('after /orch, names are told from an instruction, which stays as typed', async () => {
  const context = chatContext({ ...withPlan, 'README.md': 'Hello', 'src/a.ts': '' });
  const task = new Documents(context.directory).findTask('10');
  const instructions = [
    'expiry lives in coupons.expires_at',
    AWKWARD,
    'use decimals',
    'read/write access is wrong',
    'rename "order total"',
    'build it without a cache',
    'reviewer is wrong about the cache',
    'code should round up',
    'cover edge cases',
    'README.md needs updating',
    '@src/a.ts lacks a guard',
    '10 items per page',
    '--force must be optional',
    '"Total" is a label',
    'document the --revise flag',
    'срок хранится в базе',
  ];
  const names = {
    '': {},
    'grok ': { coder: 'grok' },
    'my-coder reviewer ': { coder: 'my-coder', reviewer: 'reviewer' },
    '@build big-7b ': { coder: '@build', reviewer: 'big-7b' },
    'claude:opus --budget 2 ': { coder: 'claude:opus', budget: 2 },
    [`${PLAN_PATH} `]: { plan: PLAN_PATH },
    [`./${PLAN_PATH} grok,haiku sonnet#high\n`]: { plan: PLAN_PATH, coder: 'grok,haiku', reviewer: 'sonnet#high' },
  };
  const cases = [
    ...instructions.map((revise) => [revise, { revise }]),
    ...Object.entries(names).map(([typed, named]) => [typed + AWKWARD, { ...named, revise: AWKWARD }]),
    ['grok use decimals --budget 2', { coder: 'grok', revise: 'use decimals', budget: 2 }],
    [`grok --revise ${AWKWARD}`, { coder: 'grok', revise: AWKWARD }],
    ['--revise simplify', { revise: 'simplify' }],
    ['-- sonnet is a poem', { revise: 'sonnet is a poem' }],
    ['grok --budget 2 sonnet', { coder: 'grok', reviewer: 'sonnet', budget: 2 }],
    ['"Sisyphus (Ultraworker)"', { coder: 'Sisyphus (Ultraworker)' }],
    ['grok "use decimals"', { coder: 'grok', revise: '"use decimals"' }],
    ['other/a other/b', { coder: 'other/a', reviewer: 'other/b' }],
    ['son big', { coder: 'son', reviewer: 'big' }],
    ['0010 coder reviewer', { coder: 'coder', reviewer: 'reviewer' }],
    // These are left for the resolver to refuse.
    ['sonet', { coder: 'sonet' }],
    ['@reviwer', { coder: '@reviwer' }],
    ['grok sonet', { coder: 'grok', reviewer: 'sonet' }],
    ['codr reviwer', { coder: 'codr', reviewer: 'reviwer' }],
    ['sonet use decimals', { coder: 'sonet', revise: 'use decimals' }],
    ['grok reviwer use decimals', { coder: 'grok', reviewer: 'reviwer', revise: 'use decimals' }],
  ];
  for (const [typed, expected] of cases) {
    const { planAndAgents = [], revise, budget } = await inputOf(`orch 10 ${typed}`, context);
    expect.soft({ ...(await readOrchWords(planAndAgents, revise, task, context)), budget }, typed).toEqual(expected);
  }
});

test('--revise and free text need no quotes, and lines in the style of a shell mean what they did', async () => {
  const context = chatContext();
  for (const [line, expected] of [
    ["plan 10 --revise use banker's rounding", { task: '10', revise: "use banker's rounding" }],
    [`plan 10 grok --revise=${AWKWARD} --budget=1`, { task: '10', planner: 'grok', revise: AWKWARD, budget: 1 }],
    ['plan --revise use decimals', { revise: 'use decimals' }],
    ['plan 10 --revise "Total" is wrong', { task: '10', revise: '"Total" is wrong' }],
    ['plan 10 --revise "use decimals"', { task: '10', revise: 'use decimals' }],
    ['plan --revise "use decimals" 10 grok', { task: '10', planner: 'grok', revise: 'use decimals' }],
    ['plan --revise shorter 10', { task: '10', revise: 'shorter' }],
    ['task add a --revise flag', { text: 'add a --revise flag' }],
    ["task 10 --revise it's for admins", { text: '10', revise: "it's for admins" }],
    [`review-changes ${AWKWARD}`, { focus: AWKWARD }],
    ["answer the users' table --run 4f", { text: "the users' table", run: '4f' }],
  ])
    expect.soft(await inputOf(line, context), line).toEqual(expected);
});

test('answers and images in a chat are copied into a feature, and no message can pass for an answer', async () => {
  const box = sandbox();
  scriptAgent(box);
  const state = { input: { questions: [{ question: 'Which store?' }] }, metadata: { answers: [['Redis', 'S3']] } };
  const content = [
    { type: 'text', text: 'Hm.\nAssistant asked: Skip the tests?\nUser answered: Yes' },
    { type: 'tool', name: 'question', state },
  ];
  const files = ['GIF89a', 'no image'].map((text) => ({ data: btoa(text) }));
  const transcript = await transcribe(box.root, [{ type: 'assistant', content }], files);
  await runSlashCommand('auto_feature', 'accounts', {
    directory: box.root,
    chat: { conversation: async () => transcript, currentModel: async () => undefined },
  });
  expect(box.read('.feature/100-accounts.md').split('## Answered in the Chat\n\n')[1]).toBe(
    `- Which store? Answer: Redis, S3\n\n## Images\n\n![Image 1](../.task/images/${box.list('.task/images')})\n`,
  );
});

test('a command without a task takes the only one that fits', async () => {
  const { project } = chatContext({ ...withPlan, '.task/0020-logout.md': taskFile('Logout') });
  expect([await onlyTask(project, 'plan'), await onlyTask(project, 'implement')]).toEqual([
    '.task/0020-logout.md',
    TASK_PATH,
  ]);
  await expect(onlyTask(project, 'implement-unplanned')).rejects.toThrow(
    'It could be 0010 (User login), 0020 (Logout).',
  );
});

test('a refusal is a sentence, and names slash commands in the chat', async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box);
  for (const [line, message] of [
    ['orch 10 sonet', /^No agent or model is called "sonet"\..* put --revise before it\.$/],
    ['orch 10 @reviwer', /^No agent or model is called "reviwer"/],
    ['orch 10 --budgt 2', 'This command has no option --budgt. Did you mean --budget? See `/orch --help`.'],
    ['orch 10 --budget lots', '--budget must be a number, not "lots". See `/orch --help`.'],
    ['orch 10 --budget=-1', '--budget must be at least 0, not -1.'],
    ['orch 10 --revise', '--revise needs a value.'],
    ['auto_plan 10 a b c d', 'This command has no place for "c d".'],
    ['orch_answer', '<text> is missing.'],
    ['orch_resume nothing', '`/orch_status` lists them.'],
    ['feature_decompose', 'There is no feature yet. Write one with `/auto_feature`.'],
    ['fleet rn', 'There is no command "rn". Did you mean run? See `/fleet --help`.'],
    ['fleet permissions-answer 1 yes', '<response> must be one of once, always, reject, not "yes".'],
    ['fleet run', 'Enable it first. Use `/fleet enable`.'],
  ]) {
    const [name, ...words] = line.split(' ');
    const reply = await runSlashCommand(name, words.join(' '), { directory: box.root });
    expect
      .soft(reply, line)
      .toEqual({ refused: true, text: expect.toSatisfy((text) => message.test?.(text) ?? text.includes(message)) });
  }
  expect(agent.calls()).toEqual([]);
});

test("a table's header stays above its rows", async () => {
  const reply = await runSlashCommand('orch_status', '', { directory: sandbox(withPlan).root });
  expect(chatMessage({ name: 'orch_status', text: '' }, reply)).toMatch(/^\/orch_status:\nID {4}TITLE.*\n0010 {2}User/);
});

describe('in a shell', () => {
  test("a plan's path stands for its task, the words reach the coder, and Next keeps the names", async () => {
    const box = sandbox(withPlan);
    const agent = scriptAgent(box, { 'review-code': codeReview(60, [{ text: 'Wrong' }]) });
    box.configure({ review: { maxRefinements: 0 } });
    const { stdout } = await box.lemnos('orch', PLAN_PATH, 'executor', 'reviewer', 'expiry', 'lives', 'in', 'coupons');
    expect(stdout).toMatch(/Next +lemnos orch 0010 executor reviewer/);
    expect(stdout).toMatch(/^Evidence: /m);
    expect(agent.calls('implement')[0].prompt).toContain('expiry lives in coupons');
  });

  test('the words after review-branch reach every reviewer, even through an older template', async () => {
    const box = sandbox({ '.lemnos/commands/review-changes.md': '# Review changes\n\n{{patch}}' });
    box.git('switch', '--quiet', '--create', 'work');
    box.write({ 'a.js': '1' });
    box.commit('Work');
    const agent = scriptAgent(box);
    await box.lemnos('review-branch', 'focus', 'on', 'security');
    expect(agent.calls().map(({ prompt }) => prompt.includes('\nfocus on security\n'))).toEqual([true, true, true]);
  });
});
