// Which runs `lemnos clean` keeps, and why.

/** Why a run stays whole. */
export type Need = 'running' | 'recent' | 'resumable' | 'unlanded';

/** `record`: other features read its journal, but nothing needs its prompts, check results or snapshots. */
export type Fate = Need | 'record' | 'remove';

export interface RunFacts {
  id: string;
  /** Why the run must stay whole, whatever other runs there are. */
  need?: Need;
  /** It is known to be neither running nor recent, though it may still be resumable. */
  isOld?: boolean;
  /** Runs with the same value here supersede each other: the later takes the place of the earlier. */
  series: string;
  /** What the run can be the latest of, such as the work on a task. Features read the latest of each. */
  latestOf: string[];
  /** Its work fell short, and can be accepted for as long as no later work takes its place. */
  awaitsDecisionAs?: string;
  /** The run whose refs keep this one's snapshots. */
  holder: string;
  /** Whether a ticket's job record names it. */
  isNamed: boolean;
}

/** The fate of each of `runs`, which come newest first. */
export function decideFates(runs: RunFacts[]): Map<string, Fate> {
  const latest = new Map(runs.toReversed().flatMap(({ id, latestOf }) => latestOf.map((key) => [key, id] as const)));
  const fates = new Map<string, Fate>();
  for (const { id, need, latestOf, awaitsDecisionAs, isNamed } of runs) {
    const isUnlanded = awaitsDecisionAs !== undefined && latest.get(awaitsDecisionAs) === id;
    const isRead = isNamed || latestOf.some((key) => latest.get(key) === id);
    fates.set(id, need ?? (isUnlanded ? 'unlanded' : isRead ? 'record' : 'remove'));
  }

  // Without the run that superseded it, an old run's question would be asked again, and `resume` would pick it.
  const newest = new Map(runs.toReversed().map(({ id, series }) => [series, id]));
  const held = heldRuns(runs, fates);
  const superseding = runs.flatMap(({ id, series }) => (fates.get(id) === 'remove' ? [] : (newest.get(series) ?? [])));
  for (const id of [...held, ...superseding]) if (fates.get(id) === 'remove') fates.set(id, 'record');
  return fates;
}

/** The runs whose refs must stay. */
export function heldRuns(runs: RunFacts[], fates: Map<string, Fate>): Set<string> {
  return new Set(runs.flatMap(({ id, holder }) => (isWhole(fates.get(id)) ? [id, holder] : [])));
}

function isWhole(fate: Fate | undefined): boolean {
  return fate !== 'record' && fate !== 'remove';
}
