// The two kinds of task that cannot land as others do. Kiro and spec-kit write both by default.
import type { Entry } from './entries.ts';

const CHECKPOINT =
  /^\W*(?:final )?checkpoint\b|^(?:ensure|make sure|verify|confirm) (?:that )?(?:all |the )*(?:\w+ )?tests (?:still )?pass|^run (?:all |the |full )*test(?:s| suite)\b/i;
const WRITES_TESTS = /\btests?\b|\.(?:test|spec)\.|\btest_/i;
const MUST_FAIL = /\bfailing (?:\w+ ){0,2}tests?\b|\b(?:must|should|to|they) fail\b|\btests? first\b|\btests-first\b/i;
const FIXES = /^(?:fix|repair|make|update|remove|investigate)\b/i;

/** A task that only verifies has no need to change a file. */
export function isCheckpoint({ title }: Entry): boolean {
  return CHECKPOINT.test(title);
}

/**
 * Tests that are written first leave the checks red, so they land with the task that makes them pass. That is the next
 * task, or, when they have a section of their own, the last of the next section. Returns that task for each such test.
 */
export function partnersOfTests(entries: Entry[]): Map<Entry, Entry> {
  const partners = new Map<Entry, Entry>();
  for (const [index, test] of entries.entries()) {
    if (!isTestFirst(test)) continue;
    const later = entries
      .slice(index + 1)
      .filter((entry) => !isTestFirst(entry) && !isCheckpoint(entry) && !entry.optional);
    const [next] = later;
    const hasOwnSection = next?.section !== test.section;
    const partner = hasOwnSection ? later.findLast(({ section }) => section === next?.section) : next;
    if (partner && partner.done === test.done) partners.set(test, partner);
  }
  return partners;
}

function isTestFirst({ title, section }: Entry): boolean {
  // The words before a section's first list are its instruction, as in "Write these tests first".
  const instruction = `${section?.heading}\n${section?.text.split(/^\s*[-*+] /m, 1)[0]}`;
  const isInTestSection = WRITES_TESTS.test(section?.heading ?? '') && MUST_FAIL.test(instruction);
  return WRITES_TESTS.test(title) && !FIXES.test(title) && (MUST_FAIL.test(title) || isInTestSection);
}
