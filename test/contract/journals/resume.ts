import { expect, onTestFinished, test, vi } from 'vitest';
import { openProject } from '../../../lib/base/project.ts';
import { createLemnos } from '../../../lib/index.ts';
import { listRuns } from '../../../lib/runs/history.ts';
import { openStore } from '../../../lib/tickets/store.ts';
import { leftovers } from '../../support/fleet.ts';
import { sandbox } from '../../support/index.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import type { Script } from '../../support/script.ts';
import { type Cut, capture, oldestFormat, readRecording, restore, scriptUsersAgent } from './recording.ts';
import { SCENARIOS } from './scenarios.ts';

/** Where a run is killed: by a line's name, or its number from 1. Just before a line, its step has had its effect. */
export type Point = ({ after: string | number } | { before: string | number }) & { format?: number };

/** The sandbox of a recorded run that was killed at `point`. */
export function killedAt(name: string, point: Point, userSettings?: object) {
  const all = readRecording(name, point.format);
  const line = 'after' in point ? point.after : point.before;
  const cuts = all.slice(0, typeof line === 'number' ? line : all.findIndex((cut) => cut.line === line) + 1);
  if (cuts.length === 0) throw new Error(`The recording of ${name} has no line "${line}".`);
  if ('before' in point) cuts.push(withoutLine(cuts.pop()));
  return restored(cuts, SCENARIOS[name].script, userSettings);
}

/** The sandbox of a project that was saved whole, whose agent plays `script`. */
export function storedProject(name: string, script?: Script) {
  return restored(readRecording(name), script);
}

function restored(cuts: Cut[], script?: Script, userSettings?: object) {
  const box = sandbox();
  restore(box, cuts);
  const agent = scriptUsersAgent(box, script, userSettings);
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { box, agent, resume: () => createLemnos({ directory: box.root }).resume() };
}

function withoutLine({ line, changes }: Cut): Cut {
  return { line, changes: Object.fromEntries(Object.entries(changes).filter(([path]) => !path.endsWith('.jsonl'))) };
}

/** The turns that have a reply or have failed, in every run. */
export function finishedTurns(box: Sandbox) {
  return listRuns(box.root).flatMap(({ start, turns }) =>
    turns
      .filter(({ reply, error }) => (reply ?? error) !== undefined)
      .map(({ key, attempt }) => `${start.subject} ${key} ${attempt}`),
  );
}

/** The decision that today's log takes from the architecture, and the entry that it no longer makes. */
const CHANGED_DECISIONS = /Keep sessions in memory|Work from these tickets/;

/**
 * A file without what may differ between releases: dates, a log's wording, the fields of a report's JSON, and the user's
 * words, which a feature now quotes.
 */
function gistOf(file: string, text: string) {
  if (/progress|decisions/.test(file))
    return text.match(/(?<=^### Decision #\d+: ).*|\d+%/gm)?.filter((entry) => !CHANGED_DECISIONS.test(entry));
  return text.replace(/\d{4}-\d\d-\d\d|```json[^`]*```|\n## Original Request\n[^`]*```text\n[^`]*```\n/g, '');
}

/** All that a user has of a run, without its times, ids and wording. */
function ending(box: Sandbox) {
  const runs = listRuns(box.root).filter(({ start }) => start.workflow !== 'job');
  const files = Object.entries(capture(box)).flatMap(([path, content]) => {
    const file = /^my projét\/(?!\.git\/|\.lemnos\/|\.opencode\/)(.*)/.exec(path)?.[1];
    // A kill in the middle of a write leaves its temporary file, whose name ends in a number.
    if (!file || /\.\d+$/.test(file) || typeof content !== 'string') return [];
    return [[file.replace(/\d{4}-\d\d-\d\dT[\d-]+/, 'time'), gistOf(file, content)]];
  });
  const tickets = box.exists('.opencode/tasks') ? openStore(openProject(box.root)).all() : [];
  return {
    outcomes: runs.map(({ result }) => result?.outcome),
    rounds: runs.flatMap(({ rounds }) => [...rounds].map(([key, { score, passed }]) => [key, score, passed])),
    turns: finishedTurns(box).sort(),
    files: files.sort(),
    tickets: tickets.map(({ id, title, status, blocked, depends_on }) => ({ id, title, status, blocked, depends_on })),
    ...(tickets.length && {
      landed: box.git('log', '--format=%s %T', 'HEAD..lemnos/integration'),
      leftovers: leftovers(box).map((name) => /T-\d+|\S+$/.exec(name)?.[0]),
    }),
    heldTrees: box.git('for-each-ref', 'refs/lemnos/runs'),
  };
}

const endings = new Map<string, object>();

/** Resumes a cut with today's code. It must end as the release's own run did, and ask only for the turns that it lacks. */
export async function expectSameEnding(name: string, point: Point, prepare?: (box: Sandbox) => void) {
  const { format = oldestFormat(name) } = point;
  const key = `${format} ${name}`;
  if (!endings.has(key)) endings.set(key, ending(killedAt(name, { after: Infinity, format }).box));
  const { box, agent, resume } = killedAt(name, point);
  prepare?.(box);
  const before = finishedTurns(box);
  const hadEnded = listRuns(box.root).every(({ result }) => result);

  const { message } = await resume();

  const after = ending(box);
  // The first release landed a repaired conflict without a review, so that one turn is added to its run.
  const isOld = (entry: unknown) => format > 1 || !/\brepair-1\/gate\/(?:review-)?code-1\b/.test(String(entry));
  const comparable = { ...after, turns: after.turns.filter(isOld), rounds: after.rounds.filter(isOld) };
  // It kept the worktree and the branch of a ticket that a replan had replaced. Only a run that goes on removes them.
  const tidied = after.leftovers && !hadEnded && { leftovers: [] };
  expect(comparable, message).toEqual({ ...endings.get(key), ...tidied });
  expect(agent.calls()).toHaveLength(after.turns.length - before.length);
}

/** Tests a kill after each line, and before each record of a step that changed files. `step` thins them out. */
export function testCuts(name: string, { step = 1, only = /./, format = oldestFormat(name) } = {}) {
  const points = readRecording(name, format).flatMap((cut, index) => {
    const hadEffect = /\b(?:value|round|finished)\b/.test(cut.line) && Object.keys(withoutLine(cut).changes).length > 0;
    const sides = hadEffect ? ['before', 'after'] : ['after'];
    return only.test(cut.line) ? sides.map((side) => [side, index + 1, cut.line] as const) : [];
  });
  test.each(points.filter((_, index) => index % step === 0))(
    `${name} in format ${format}, killed %s line %i: %s`,
    (side, number) => expectSameEnding(name, { [side]: number, format } as Point),
  );
}

/** The step for cuts that take too long to try them all, unless LEMNOS_CUT_STEP=1 asks for that. */
export const every = (step: number) => Number(process.env.LEMNOS_CUT_STEP ?? step);

export const FLEET_STEP = every(8);
