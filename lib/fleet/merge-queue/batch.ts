import { isFatal } from '../../runs/fatal.ts';
import type { Scratch } from './scratch.ts';

/** Work that waits to land. */
export interface Waiting {
  work: string;
}

/** One ticket's work, merged onto that of the tickets below it. */
export interface Layer<Entry> {
  entry: Entry;
  /** A merge that only the checks see. What lands is a plain commit of its tree. */
  commit: string;
  tree: string;
}

/** Why work cannot go on top of the branch. With neither, it changes nothing there. */
export interface Misfit {
  conflicts?: string[];
  error?: unknown;
}

/** More would only make the search after a red check longer. */
const MAX_BATCH = 32;

/**
 * Merges the entries onto `tip`, one on top of another. One that does not fit the branch itself is reported. One that
 * does not fit the entries below it is left for the next batch, since those may yet turn out red.
 */
export async function stackBatch<Entry extends Waiting>(
  scratch: Scratch,
  tip: string,
  entries: AsyncIterable<Entry>,
  onMisfit: (entry: Entry, misfit: Misfit) => void,
): Promise<Layer<Entry>[]> {
  const layers: Layer<Entry>[] = [];
  const base = await scratch.switchTo(tip);
  for await (const entry of entries) {
    const below = layers.at(-1) ?? { commit: tip, tree: base };
    const merge = await scratch
      .stack(entry.work)
      .catch((error) => (isFatal(error) ? Promise.reject(error) : { error }));
    if ('tree' in merge && merge.tree !== below.tree) {
      if (layers.push({ entry, ...merge }) === MAX_BATCH) break;
    } else {
      await scratch.switchTo(below.commit);
      if (layers.length === 0) onMisfit(entry, 'tree' in merge ? {} : merge);
    }
  }
  return layers;
}
