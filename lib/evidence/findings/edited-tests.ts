import { plural } from '../../base/text.ts';
import { assertsSomething, bareCode } from '../changes/assertions.ts';
import { addedLines, type Change, removedLines } from '../changes/changes.ts';
import type { Hunk } from '../changes/hunks.ts';
import { type Finding, grouped } from './finding.ts';

// Weakening that a run cannot show: a looser assertion passes just as the strict one did.

const TABLE_ROW = /^(?:\[.*\]|\(.*\)|\{.*\}),?$/;
const SINGLED_OUT = /\b(?:it|test|describe|suite|context)\.only\b|^f(?:it|describe)\(|\bonly: *true/;
const SKIPPED =
  /\b(?:it|test|describe|suite|context|t|this)\.(?:skip|todo|fails|failing)|^x(?:it|test|describe)\(|\b(?:skip|todo): *(?:true|"")|\b(?:mark|pytest|unittest)\.(?:skip|xfail|expectedFailure)|\bt\.Skip|^#\[ignore|@(?:Disabled|Ignore)\b|\bDISABLED_|GTEST_SKIP/;
const ENDED_EARLY = /\b(?:process\.exit|os\._exit)\(0?\)|\|\| *true\b/;
const SUPPRESSION = /@ts-(?:ignore|nocheck)|eslint-disable|biome-ignore|# *(?:noqa|type: *ignore)|\bNOLINT|\/\/nolint/;

/** `explained` names the files that a finding from a run already covers. */
export function editedTests(changes: Change[], explained: Set<string>): Finding[] {
  const open = changes.filter(({ name, testHunks }) => testHunks.length && !explained.has(name));
  const kept = squeezed(changes.flatMap(({ testHunks }) => testHunks.flatMap(({ added }) => added)));
  const loosened = open.flatMap(({ name, testHunks }) => {
    const lost = testHunks.flatMap(({ removed }) => removed).filter(isExpectation);
    const count = lost.filter((line) => !kept.includes(squeezed([line]))).length;
    return count ? `${plural(count, 'line')} in ${name}` : [];
  });
  return [
    ...grouped('assertions-changed', 'Assertions or rows of test data were removed or changed', loosened),
    ...grouped(
      'tests-disabled',
      'Tests are newly skipped, singled out or cut short in',
      names(open.filter(disablesTests)),
    ),
  ];
}

export function silencedLinters(changes: Change[]): Finding[] {
  const silenced = changes.filter(
    (change) => change.role === 'source' && gains(SUPPRESSION, addedLines(change), removedLines(change)),
  );
  return grouped('checks-silenced', 'A linter or type checker is newly silenced in', names(silenced));
}

function isExpectation(line: string): boolean {
  return assertsSomething(line) || (TABLE_ROW.test(bareCode(line)) && /[\w"]/.test(bareCode(line)));
}

function disablesTests({ before, testHunks }: Change): boolean {
  const code = (side: 'added' | 'removed') =>
    testHunks.flatMap((hunk) => hunk[side]).map((line) => (line.includes('#[') ? line.trim() : bareCode(line)));
  const isGained = (pattern: RegExp) => gains(pattern, code('added'), code('removed'));
  const returnsEarly = ({ added }: Hunk) => added.length === 1 && /^\s*return;?\s*$/.test(added[0] ?? '');
  // A new file may skip its own tests, which takes nothing away.
  return (
    isGained(SINGLED_OUT) ||
    (before !== undefined && (isGained(SKIPPED) || isGained(ENDED_EARLY) || testHunks.some(returnsEarly)))
  );
}

function gains(pattern: RegExp, added: string[], removed: string[]): boolean {
  const count = (lines: string[]) => lines.filter((line) => pattern.test(line)).length;
  return count(added) > count(removed);
}

/** Code without what a formatter may change, and without the lines that are commented out. */
function squeezed(lines: string[]): string {
  return lines
    .filter(bareCode)
    .join('')
    .replace(/[\s;,'"`]/g, '');
}

function names(changes: Change[]): string[] {
  return changes.map(({ name }) => name);
}
