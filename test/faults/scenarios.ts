import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { listRuns } from '../../lib/runs/history.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, withPlan, withTask } from '../support/documents.ts';
import { addTickets, landed, leftovers } from '../support/fleet.ts';
import { codeReview, planReview } from '../support/replies.ts';
import { Sandbox } from '../support/sandbox.ts';

// A step's answer never depends on how often it was asked, so a run must end the same wherever it was cut.

const costUsd = 0.125;
const ISSUE = [{ kind: 'implementation', text: 'Once more' }];
const USER_EDIT = { 'notes.txt': 'Mine, and not committed.\n' };

export interface Scenario {
  command: string[];
  /** How the run's summary begins when it reaches its end. */
  ending: RegExp;
  /** The number of turns that the run takes, up to its cap where it has one. */
  turns: number;
  prepare(box: Sandbox): Promise<ReturnType<typeof scriptAgent>>;
  check(box: Sandbox, summary: string): Promise<void>;
}

const plan: Scenario = {
  command: ['plan', '10'],
  ending: /^The plan fell short after 3 refinements/,
  turns: 9,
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

const orch: Scenario = {
  command: ['orch', '10'],
  ending: /^The code fell short after 3 refinements/,
  turns: 7,
  async prepare(box) {
    box.write(withPlan);
    box.configure({ verify: ['grep fixed login.js'] });
    return scriptAgent(box, {
      implement: { write: { 'login.js': 'broken\n' } },
      fix: { write: { 'login.js': 'fixed\n' } },
      'review-code': { reply: codeReview(80, ISSUE, ['Write login']), costUsd },
    });
  },
  async check(box) {
    const [{ result }] = listRuns(box.root);
    expect(result?.rounds.map(({ score }) => score)).toEqual([null, 80, 80, 80]);
    expect([result?.files, box.read('login.js')]).toEqual([['login.js'], 'fixed\n']);
    expect(box.read(PLAN_PATH)).toContain('- [x] Write login\n- [ ] Test login');
  },
};

/** T-001 and T-002 conflict. T-003 must be planned, and waits for both. T-004 passes alone, and is red when merged. */
const fleet: Scenario = {
  command: ['fleet', 'run'],
  ending: /^(?:\d tickets? landed|No ticket is ready)/,
  turns: 16,
  async prepare(box) {
    await addTickets(box, [{}, {}, { after: [1, 2], planned: false }, {}]);
    const isMerged = '! git symbolic-ref --quiet HEAD';
    box.configure({ verify: [`! { [ -e red.js ] && ${isMerged}; } && git write-tree >> "$HOME/green-trees"`] });
    const conflicting = { write: { '{ticket}.js': '1\n', 'shared.js': '{ticket}\n' } };
    // The two wait for each other, or a late start could fork from the other's landed work and meet no conflict.
    const waitForBoth =
      'touch "$HOME/{ticket}"; for _ in $(seq 400); do [ -e "$HOME/T-001" -a -e "$HOME/T-002" ] || sleep 0.05; done';
    return scriptAgent(box, {
      implement: { ...conflicting, run: waitForBoth },
      'T-003 implement': { write: { 'T-003.js': '1\n' } },
      'T-004 implement': { write: { 'red.js': '1\n' } },
      'review-plan': { costUsd },
      'review-code': { costUsd },
      'resolve-conflict': { write: { 'shared.js': 'both\n' } },
    });
  },
  async check(box, summary) {
    expect(landed(box).sort(), summary).toEqual([1, 2, 3].map((n) => `feat(T-00${n}): Part ${n}`));
    expect(box.git('show', 'lemnos/integration:shared.js')).toBe('both');
    const green = readFileSync(join(box.home, 'green-trees'), 'utf8').split('\n');
    expect(green).toEqual(expect.arrayContaining(box.git('log', '--format=%T', '..lemnos/integration').split('\n')));

    const tickets = await box.json('ticket', 'list');
    expect(tickets.map(({ status, blocked }) => [status, blocked])).toEqual([
      ...Array(3).fill(['done', false]),
      ['product-backlog', true],
    ]);
    expect(leftovers(box).filter((name) => !name.includes('T-004'))).toEqual([]);
    expect(box.git('show', 'lemnos/job/my-projet/T-004:red.js')).toBe('1');
  },
};

export const SCENARIOS = { plan, orch, fleet };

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

  return {
    /** What a person would type after the fault. */
    next: () => (scenario === fleet || listRuns(box.root).length === 0 ? scenario.command : ['resume']),
    tearJournal(line: string) {
      const [latest] = listRuns(box.root);
      if (latest) writeFileSync(box.path(`.lemnos/runs/${latest.id}/journal.jsonl`), line, { flag: 'a' });
    },
    async audit({ stdout, stderr }) {
      expect(stdout, stderr).toMatch(scenario.ending);
      await scenario.check(box, stdout);
      const turns = listRuns(box.root).flatMap((run) => run.turns);
      const finished = turns.filter(({ reply }) => reply !== undefined);
      const reviews = finished.filter(({ step }) => step === 'review-plan' || step === 'review-code');
      expect(finished, 'no finished turn is repeated, and no cap resets').toHaveLength(scenario.turns);
      expect(agent.calls().length, 'every call is in a journal').toBeLessThanOrEqual(turns.length);
      expect(new Set(reviews.map((turn) => turn.costUsd)), 'no spend is forgotten').toEqual(new Set([costUsd]));
      expect([gitState(), box.read('notes.txt')]).toEqual([before, USER_EDIT['notes.txt']]);
      await expect.poll(() => box.processes()).toEqual([]);
    },
  };
}
