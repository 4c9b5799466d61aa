import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { listRuns } from '../../lib/runs/history.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, withPlan, withTask } from '../support/documents.ts';
import { addTickets, filesOn, landed, leftovers } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { codeReview, planReview } from '../support/replies.ts';
import { Sandbox } from '../support/sandbox.ts';

// A step's answer never depends on how often it was asked, so a run must end the same wherever it was cut.

const costUsd = 0.125;
const ISSUE = [{ kind: 'implementation', text: 'Once more' }];
const USER_EDIT = { 'notes.txt': 'Mine, and not committed.\n' };

/** A shell command that fails once the user has broken the tree. */
const GREEN = '! test -e broken.js';
/** A shell command that adds the hashes of the source files in its folder to a log, as one line. */
const logFiles = (log: string) => `echo $(git hash-object *.js) >> "$HOME/${log}"`;
const readLog = (box: Sandbox, log: string) => readFileSync(join(box.home, log), 'utf8').split('\n');

export interface Scenario {
  command: string[];
  /** How the run's summary begins when it reaches its end. */
  ending: RegExp;
  /** The number of turns that the run takes, up to its cap where it has one. */
  turns: number;
  /** About how many values an undisturbed run records, over which its kills are spread. */
  steps: number;
  prepare(box: Sandbox): Promise<ReturnType<typeof scriptAgent>>;
  /** What holds at any point of the run. */
  invariant?(box: Sandbox): void;
  check(box: Sandbox, summary: string): Promise<void>;
}

const plan: Scenario = {
  command: ['plan', '10'],
  ending: /^The plan fell short after 3 refinements/,
  turns: 9,
  steps: 9,
  async prepare(box) {
    box.write(withTask);
    return scriptAgent(box, { 'review-plan': { reply: planReview(80, ISSUE), costUsd } });
  },
  async check(box) {
    const documents = new Documents(box.root);
    expect(documents.planOf(documents.findTask(TASK_PATH))?.review).toMatchObject({ score: 80 });
    expect(box.list('.plan').filter((file) => file.endsWith('.md'))).toHaveLength(2);
  },
};

/** A red round, and then three reviews. Each fix answers the issue before it with a file of its own. */
function scriptRounds(box: Sandbox, [first, second, third]: number[]) {
  box.write(withPlan);
  box.configure({ verify: [`test -e fixed.js && ${GREEN} && ${logFiles('checked')}`] });
  const review = (score: number, ...issues: string[]) => ({
    reply: codeReview(
      score,
      issues.map((text) => ({ text })),
      ['Write login'],
    ),
    run: logFiles('reviewed'),
    costUsd,
  });
  return scriptAgent(box, {
    implement: { write: { 'login.js': 'login\n' } },
    fix: [
      { when: 'Add a timeout', write: { 'timeout.js': 'timeout\n' } },
      { when: 'Add a lockout', write: { 'lockout.js': 'lockout\n' } },
      { write: { 'fixed.js': 'fixed\n' } },
    ],
    'review-code': [
      { when: '+timeout', ...review(third) },
      { when: '+lockout', ...review(second, 'Add a timeout') },
      review(first, 'Add a lockout'),
    ],
  });
}

const orchWith = (scores: number[], ending: RegExp): Scenario => ({
  command: ['orch', '10'],
  ending,
  turns: 7,
  steps: 40,
  prepare: async (box) => scriptRounds(box, scores),
  async check(box) {
    const [{ result }] = listRuns(box.root);
    expect(result?.rounds.map(({ score }) => score)).toEqual([null, ...scores]);
    expect(result?.files).toEqual(['fixed.js', 'lockout.js', 'login.js', 'timeout.js']);
    expect(box.read(PLAN_PATH)).toContain('- [x] Write login\n- [ ] Test login');
    expectSoundPass(box);
  },
});

const orch = orchWith([80, 83, 86], /^The code fell short after 3 refinements/);
const passingOrch = orchWith([80, 85, 95], /^The code passed its checks and review/);

/** If the run passed, the check and a reviewer saw just these files, and it holds no tree and no lock any more. */
export function expectSoundPass(box: Sandbox) {
  const [{ result }] = listRuns(box.root);
  if (result?.outcome !== 'passed') return;
  const files = box.git('hash-object', ...box.list('.').filter((name) => name.endsWith('.js')));
  for (const log of ['checked', 'reviewed']) expect(readLog(box, log), log).toContain(files.replaceAll('\n', ' '));
  expect(heldRefs(box)).toEqual([]);
}

/** The branch has only been at green trees, no ticket is on it twice, and a reviewer saw each of its source files. */
function expectSoundBranch(box: Sandbox) {
  if (!box.git('branch', '--list', 'lemnos/integration') || landed(box).length === 0) return;
  const trees = box.git('reflog', '--format=%T', 'lemnos/integration').split('\n');
  expect(readLog(box, 'green-trees')).toEqual(expect.arrayContaining(trees));
  expect(landed(box)).toEqual([...new Set(landed(box))]);
  const files = filesOn(box).filter((file) => file.endsWith('.js'));
  const blobs = box.git('rev-parse', ...files.map((file) => `lemnos/integration:${file}`)).split('\n');
  expect(readLog(box, 'reviewed').join(' ').split(' ')).toEqual(expect.arrayContaining(blobs));
}

/** The refs and the locks under refs/lemnos/runs, packed or not. */
export function heldRefs(box: Sandbox) {
  const folder = box.path('.git/refs/lemnos/runs');
  const locks = existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((name) => /\.lock$/.test(name))
    : [];
  return [...locks, ...box.git('for-each-ref', 'refs/lemnos/runs').split('\n').filter(Boolean)];
}

/**
 * T-001 and T-002 conflict. T-003 must be planned, and waits for both. T-004 and T-005 pass alone, and are red when
 * merged: the repair of T-004 fails, and that of T-005 lands. All but T-003 reach the queue together, and add to one list.
 */
const fleet: Scenario = {
  command: ['fleet', 'run'],
  ending: /^(?:\d tickets? landed|No ticket is ready)/,
  turns: 25,
  steps: 200,
  async prepare(box) {
    box.write({ 'CHANGELOG.md': '# Log\n' });
    box.commit('Log');
    await addTickets(box, [{}, {}, { after: [1, 2], planned: false }, {}, {}]);
    // Only the merge queue checks a tree that is on no branch. Its check is slow, so that work gathers behind it.
    const inQueue = 'sleep 0.5 && ! ls red-*.js 2>&- && git write-tree >> "$HOME/green-trees"';
    box.configure({ verify: [`${GREEN} && { git symbolic-ref --quiet HEAD || { ${inQueue}; }; }`] });
    // The four wait for each other, or a late start could fork from landed work and meet no conflict.
    const run =
      'touch "$HOME/{ticket}"; for _ in $(seq 1200); do [ $(ls "$HOME" | grep -c ^T-) = 4 ] && break; sleep 0.05; done';
    const adding = (files: object) => ({ write: { ...files, 'CHANGELOG.md': '# Log\n- {ticket}\n' }, run });
    const red = adding({ 'red-{ticket}.js': '1\n' });
    return scriptAgent(box, {
      implement: adding({ '{ticket}.js': '1\n', 'shared.js': '{ticket}\n' }),
      'T-003 implement': { write: { 'T-003.js': '1\n' } },
      'T-004 implement': red,
      'T-005 implement': red,
      'T-004 fix': { write: { 'broken.js': '1\n' } },
      'T-005 fix': { write: { 'T-005.js': 'mended\n' }, run: 'rm -f red-T-005.js' },
      'review-plan': { costUsd },
      'review-code': { run: logFiles('reviewed'), costUsd },
      'resolve-conflict': { write: { 'shared.js': 'both\n' } },
    });
  },
  invariant: expectSoundBranch,
  async check(box, summary) {
    const onBranch = (file: string) => box.git('show', `lemnos/integration:${file}`);
    expect(landed(box).sort(), summary).toEqual([1, 2, 3, 5].map((n) => `feat(T-00${n}): Part ${n}`));
    expect(filesOn(box)).toEqual(['CHANGELOG.md', 'T-001.js', 'T-002.js', 'T-003.js', 'T-005.js', 'shared.js']);
    expect(onBranch('shared.js')).toBe('both');
    expect(onBranch('CHANGELOG.md').split('\n').sort()).toEqual(['# Log', '- T-001', '- T-002', '- T-005']);
    expect(heldRefs(box)).toEqual([]);

    const tickets = await box.json('ticket', 'list');
    const done = ['done', false];
    expect(tickets.map(({ status, blocked }) => [status, blocked])).toEqual([
      ...[done, done, done],
      ['product-backlog', true],
      done,
    ]);
    expect(leftovers(box).filter((name) => !name.includes('T-004'))).toEqual([]);
    expect(box.git('show', 'lemnos/job/my-projet/T-004:red-T-004.js')).toBe('1');
  },
};

export const SCENARIOS = { plan, orch, 'passing orch': passingOrch, fleet };

const durations = new Map<Scenario, number>();

export async function undisturbedMs(scenario: Scenario): Promise<number> {
  if (!durations.has(scenario)) {
    const box = new Sandbox();
    await stage(scenario, box);
    durations.set(scenario, (await box.lemnos(...scenario.command)).durationMs);
    box.remove();
  }
  return durations.get(scenario);
}

/** Sets the scenario up beside an edit of the user's. `audit` checks the rules that no fault may break. */
export async function stage(scenario: Scenario, box: Sandbox) {
  const agent = await scenario.prepare(box);
  box.write(USER_EDIT);
  const gitState = () => [box.git('rev-parse', 'HEAD'), box.git('ls-files', '--stage')];
  const before = gitState();

  /** Checks what holds however the run ends, and returns its finished turns. */
  async function auditRecords() {
    await expect.poll(() => box.processes(), { interval: 20 }).toEqual([]);
    const turns = listRuns(box.root).flatMap((run) => run.turns.map((turn) => ({ ...turn, of: run.start.subject })));
    const finished = turns.filter(({ reply }) => reply !== undefined);
    const reviews = finished.filter(({ step }) => step === 'review-plan' || step === 'review-code');
    expect(new Set(finished.map(({ of, key }) => `${of} ${key}`)).size, 'no step is asked twice').toBe(finished.length);
    expect(agent.calls().length, 'every call is in a journal').toBeLessThanOrEqual(turns.length);
    expect(
      reviews.filter((turn) => turn.costUsd !== costUsd),
      'no spend is forgotten',
    ).toEqual([]);
    expect([gitState(), box.read('notes.txt')]).toEqual([before, USER_EDIT['notes.txt']]);
    scenario.invariant?.(box);
    return finished;
  }

  return {
    /** What a person would type after the fault. */
    next: () => (scenario === fleet || listRuns(box.root).length === 0 ? scenario.command : ['resume']),
    tearJournal(line: string) {
      const [latest] = listRuns(box.root);
      if (latest) writeFileSync(box.path(`.lemnos/runs/${latest.id}/journal.jsonl`), line, { flag: 'a' });
    },
    auditRecords,
    async audit({ stdout, stderr }) {
      expect(stdout, stderr).toMatch(scenario.ending);
      await scenario.check(box, stdout);
      expect(await auditRecords(), 'no finished turn is repeated, and no cap resets').toHaveLength(scenario.turns);
    },
  };
}

/** Stages the scenario and kills it. A run that ends before its kill proves nothing, so it is tried with an earlier one. */
export async function killed(scenario: Scenario, percent: number) {
  const afterMs = ((await undisturbedMs(scenario)) * percent) / 100;
  const box = sandbox();
  const staged = await stage(scenario, box);
  const run = box.start(scenario.command);
  if (!(await Promise.race([run, sleep(afterMs)]))) process.kill(run.pid, 'SIGKILL');
  if (!(await run).signal || listRuns(box.root).some(({ start, result }) => result && start.workflow !== 'job'))
    return killed(scenario, percent * 0.8);
  await expect.poll(() => box.processes()).toEqual([]);
  return { box, ...staged };
}
