// What a run did to tasks, plans and features, read from its journal.
import { join } from 'node:path';
import { tickedItems, withTicks } from '../../documents/checklist.ts';
import type { RunState } from '../../runs/state.ts';
import { tamperedFiles } from '../../runs/tampering.ts';
import { ASSIGNMENT, CODE_ROUND } from '../orch/records.ts';
import { savedDocuments } from '../saving.ts';
import type { Adjustment } from './revert.ts';
import { type Change, readVersion, type Version, versionOfText } from './versions.ts';

export function documentChanges(run: RunState): Change[] {
  return savedDocuments(run).map(({ path, before, after }) => ({
    path,
    before: versionOfText(before),
    after: versionOfText(after),
  }));
}

/** The coder's edits to the documents and settings that judge it, where no person has edited them since. */
export function tamperingChanges(root: string, run: RunState): Change[] {
  return Object.entries(tamperedFiles(root, run)).flatMap(([path, { before, after }]) => {
    const inherited = run.start.tampered?.[path];
    const atStart = inherited ? inherited.after : before;
    return atStart === after ? [] : { path, before: versionOfText(atStart), after: readVersion(join(root, path)) };
  });
}

/** An edit to the run's plan that clears the ticks which its reviews set, and no others. */
export function untickingOf(run: RunState): Adjustment | undefined {
  const plan = ASSIGNMENT.all(run)[0]?.plan;
  if (!plan) return undefined;
  const atStart = tickedItems(plan.text);
  const confirmed = CODE_ROUND.all(run).map(({ review }) => review?.completed ?? []);
  const edit = (version: Version) => {
    const text = Buffer.from(version.bytes, 'latin1').toString();
    const ticked = tickedItems(text);
    // Version 1 of /orch did not record what its reviews confirmed.
    const byRun = run.format === 1 ? ticked : tickedItems(withTicks(text, ...confirmed));
    const kept = withTicks(
      text,
      atStart.filter((item) => ticked.includes(item)),
      ticked.filter((item) => !byRun.includes(item)),
    );
    return kept === text ? version : { ...version, bytes: Buffer.from(kept).toString('latin1') };
  };
  return { path: plan.path, edit };
}
