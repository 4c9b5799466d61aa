// Whatever a parser of ours is given, it returns a result or refuses in words. LEMNOS_FUZZ_RUNS makes a longer run.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseSettings } from '../lib/base/config.ts';
import { UsageError } from '../lib/base/errors.ts';
import { readChecklist, tickedItems, withTicks } from '../lib/documents/checklist.ts';
import { Documents } from '../lib/documents/documents.ts';
import { parsePlan } from '../lib/documents/plan.ts';
import { splitInlineTests } from '../lib/evidence/changes/inline-tests.ts';
import { splitWords } from '../lib/hosts/opencode/typed-line.ts';
import { parseDiagnostics } from '../lib/repo/diagnostics.ts';
import { InvalidReply } from '../lib/runs/agent-step.ts';
import { jsonReply } from '../lib/runs/json-reply.ts';
import { TicketFolder } from '../lib/tickets/folder.ts';
import { readLayout } from '../lib/tickets/format/read.ts';
import { rewriteTicket } from '../lib/tickets/format/write.ts';
import { readOutline } from '../lib/tickets/mapping/read-outline.ts';
import { documentReply } from '../lib/workflows/replies.ts';
import { taskFile, withTask } from './support/documents.ts';
import { sandbox } from './support/index.ts';
import * as replies from './support/replies.ts';

const seeded = { seed: 1, numRuns: Number(process.env.LEMNOS_FUZZ_RUNS ?? 400) };
const MARKS = [
  '\n',
  '\r\n',
  '\r',
  '---\n',
  '```',
  '# ',
  '## ',
  '- ',
  '[x] ',
  '[ ] ',
  '"',
  ': ',
  '[',
  '{',
  '*a',
  '&a ',
  '  ',
  '\t',
  '\\',
  '<!--',
  '\uFEFF',
  '\u2028',
  '__proto__',
];

/** The sample, with pieces cut out, repeated and put in. */
function mutations(sample) {
  const edit = fc.tuple(
    fc.nat(sample.length),
    fc.integer({ min: -30, max: 30 }),
    fc.oneof(fc.constantFrom('', ...MARKS), fc.string({ unit: 'grapheme', maxLength: 3 })),
  );
  const apply = (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(Math.max(0, at + (cut % 3 ? 0 : cut)));
  return fc.array(edit, { minLength: 1, maxLength: 6 }).map((edits) => edits.reduce(apply, sample));
}

function fuzz(sample, read) {
  let accepted = 0;
  const holds = (text) => {
    try {
      read(text);
      accepted++;
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof InvalidReply)) throw error;
    }
  };
  fc.assert(fc.property(mutations(sample), holds), seeded);
  expect(accepted).toBeGreaterThan(seeded.numRuns / 100);
}

test.each([
  [
    '.task/0020-x.md',
    `---\nowner: me\n---\n${taskFile('X', '\n**Parent Feature:** 100\n\n## Dependencies\n\n- 10 - login, task 30\n')}`,
  ],
  ['tasks.md', '## 1\n\n- [x] T001 [P] A\n  - [ ] 1.1 B in src/b.ts\n- [ ]* T003 C (depends on T001-T002, 1)\n'],
  [
    'backlog.md',
    '```yaml\ntasks:\n  - id: A\n    title: B\n    depends_on: [C]\n    acceptance:\n      - then: 1\n```\n',
  ],
])('%s', (path, sample) => {
  const box = sandbox(withTask);
  fuzz(sample, (text) => {
    box.write({ [path]: text });
    const sources = readOutline(new Documents(box.root), path).items.map(({ source }) => source);
    expect(new Set(sources).size).toBe(sources.length);
  });
});

test('a plan, whose ticks can always be set and taken off', () => {
  fuzz(`---\nscore: 91\nhash: x\n---\n${replies.plan('A', ['[x] One', '[ ] Two\n  - [ ] Three'])}`, (text) => {
    const items = readChecklist(text).map((item) => item.text);
    const ticked = withTicks(text, items);
    expect([tickedItems(ticked).length, tickedItems(withTicks(ticked, []))]).toEqual([items.length, []]);
    expect(parsePlan('plan', ticked).hash).toBe(parsePlan('plan', text).hash);
  });
});

test('a ticket, which if it can be read can be edited with nothing else changed', () => {
  const sample =
    '---\nid: T-001\ntitle: "A"\nlabels:\n  - b\nmine: 1 # kept\n---\n\nText\n\n## Todos\n\n- [x] C\n\n## Notes\n\nD\n';
  const box = sandbox();
  fuzz(sample, (text) => {
    box.write({ 'T-001.md': text });
    const found = new TicketFolder({ folder: box.root }, () => {}).read('T-001.md');
    if ('cause' in found) throw new UsageError('damaged', found.cause);
    const edited = {
      ...found.ticket,
      priority: 'critical',
      todos: [...found.ticket.todos, { text: 'E', done: false }],
    };
    expect(readLayout(rewriteTicket(found.raw, edited)).ticket).toEqual(edited);
  });
});

test.each([
  ['the config', '{ // A\n"verify": ["b"], "review": { "threshold": 85 } }', (text) => parseSettings(text, 'config')],
  ['a JSON reply', `So:\n\`\`\`json\n${replies.codeReview()}\n\`\`\`\n`, jsonReply(z.object({}))],
  [
    'a document reply',
    `\`\`\`markdown\n${replies.research()}\n\`\`\``,
    documentReply(['Options', 'References', 'Deep']),
  ],
  ['arguments', `10 --revise="a b" 'c d' “e”`, splitWords],
  ['compiler output', 'a.c:1:2: error: b\n  c\nd.ts(3,4): error TS1: e\n', (text) => parseDiagnostics(text, '/')],
  [
    'Rust source',
    'fn a() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn b() {}\n}\n',
    (text) => splitInlineTests('a.rs', text),
  ],
])('%s', (_, sample, read) => fuzz(sample, read));
