// The run is killed, and the user edits the tree or the config before resuming.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BASE, RESULT } from '../../lib/fleet/job/keys.ts';
import { listJobRecords } from '../../lib/fleet/job/records.ts';
import { listRuns, readRun } from '../../lib/runs/history.ts';
import { filesOn, landed } from '../support/fleet.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { PAUSE_MS } from './edit-after-kill.ts';
import { expectSoundPass, heldRefs, killed, SCENARIOS } from './scenarios.ts';

/** For each edit in each scenario. */
const KILLS = Number(process.env.LEMNOS_EDIT_KILLS ?? 1);
const MINE = 'mine\n';
const panel = { lenses: ['security', 'scope'] };

interface Edit {
  /** A file that the user adds to the working tree, or to the worktree of each job that is at work. */
  file?: string;
  review?: object;
  /** The most reviews that the edit may add to those of an undisturbed run. */
  moreReviews: number;
}

const EDITS: Record<string, Record<string, Edit>> = {
  plan: {
    'lowers the pass mark': { review: { threshold: 80 }, moreReviews: 0 },
    'adds a panel': { review: { panels: { plan: panel } }, moreReviews: 5 },
  },
  'passing orch': {
    'adds a file': { file: 'mine.js', moreReviews: 1 },
    'breaks the check': { file: 'broken.js', moreReviews: 0 },
    // The config is part of the tree, so an edit to it after the last review has the tree judged again.
    'lowers the pass mark': { review: { threshold: 80 }, moreReviews: 1 },
    'lowers the cap': { review: { maxRefinements: 1 }, moreReviews: 1 },
    'adds a panel': { review: { panels: { code: panel } }, moreReviews: 4 },
  },
  fleet: {
    'adds a file': { file: 'mine.js', moreReviews: 4 },
    'adds a panel': { review: { panels: { code: panel } }, moreReviews: 11 },
  },
};
const UNDISTURBED_REVIEWS = { plan: 4, 'passing orch': 3, fleet: 8 };

const judgedRounds = (box: Sandbox) => listRuns(box.root).flatMap(({ id, rounds }) => [...rounds].map((r) => [id, r]));

/** Returns the jobs whose worktree has the file. Each gets one of its own name, so that they do not conflict. */
function addToWorktrees(box: Sandbox, name: string) {
  return listJobRecords(box.root).flatMap(({ run_id, worktree, branch, ticket_id }) => {
    const state = readRun(box.root, run_id);
    if (!state || !BASE.isIn(state) || RESULT.isIn(state) || !existsSync(worktree)) return [];
    const file = `${ticket_id}-${name}`;
    writeFileSync(join(worktree, file), `${ticket_id} ${MINE}`);
    return { file, branch };
  });
}

describe.each(Object.keys(EDITS))('%s', (name) => {
  const scenario = SCENARIOS[name];
  const edits = Object.keys(EDITS[name]);
  const percents = fc.sample(fc.integer({ min: 25, max: 97 }), {
    seed: Number(process.env.LEMNOS_SEED ?? 1),
    numRuns: KILLS * edits.length,
    unbiased: true,
  });
  const kills = percents.map((percent, index) => [percent, edits[index % edits.length]] as const);

  test.each(kills)('killed at %i%, and the user %s', async (percent, edit) => {
    const { file, review, moreReviews } = EDITS[name][edit];
    const { box, next, auditRecords } = await killed(scenario, percent);
    const judged = judgedRounds(box);
    await sleep(PAUSE_MS);
    if (review) box.configure({ review });
    if (file) box.write({ [file]: MINE });
    const inWorktrees = file ? addToWorktrees(box, file) : [];

    const { stdout, stderr } = await box.lemnos(...next());

    expect(stdout, stderr).toMatch(/^The (?:plan|code) (?:passed|fell short)|^\d tickets? landed|^No ticket is ready/);
    expect(judgedRounds(box), 'the past is not judged again').toEqual(expect.arrayContaining(judged));
    const turns = await auditRecords();
    const reviews = turns.filter(({ step }) => step === 'review-plan' || step === 'review-code').length;
    expect(reviews).toBeLessThanOrEqual(UNDISTURBED_REVIEWS[name] + moreReviews);
    expect(turns.length - reviews).toBeLessThanOrEqual(scenario.turns - UNDISTURBED_REVIEWS[name]);

    if (file) expect(readFileSync(box.path(file), 'utf8')).toBe(MINE);
    if (name === 'passing orch') expectSoundPass(box);
    if (name !== 'fleet') return;
    expect([landed(box).length, heldRefs(box)]).toEqual([4, []]);
    for (const { file, branch } of inWorktrees)
      expect(file.startsWith('T-004') ? filesOn(box, branch) : filesOn(box)).toContain(file);
  });
});
