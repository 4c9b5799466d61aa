import { expect, test } from 'vitest';
import * as z from 'zod';
import { jsonReply } from '../../lib/runs/json-reply.ts';
import { issueList, judge, PLAN_GATE, ReviewIssue, scoresOf } from '../../lib/workflows/gate.ts';
import { documentReply } from '../../lib/workflows/replies.ts';

const readJson = jsonReply(z.object({ text: z.string() }));
const readDocument = documentReply(['One', 'Two', 'Three']);
const DOCUMENT = '# Title\n\n## One\n\n```sh\n# not a heading\n```\n\n## 2. two\n\nEnd.\n';

test.each([
  '{"text": "a ``` b", "extra": 1}',
  '\uFEFF{"text": "a ``` b"}\r\n',
  'First try:\n```json\n{"text": "no"}\n```\nBetter:\n```JSON\n{"text": "a ``` b"}\n```\nThen:\n```sh\nls\n```',
  'Here:\n\n```\n{"text": "a ``` b"}\n```',
  '<think>Perhaps {"text": "no"}.</think>{"text": "a ``` b"}',
  '<think>\nHm.\n</think>\n```json\n{"text": "a ``` b"}\n```',
  'Here is the task. {"text": "a ``` b"}',
  'Sure {name}!\n{\n  "text": "a ``` b",\n  "more": { "brace": "}\\"" }\n}\nAnything else?',
  'With {"strict": true}, in the form {"text": ...}: {"text": "a ``` b"} and again {"text": "a ``` b"}',
])('reads the JSON in %j', (reply) => {
  expect(readJson(reply)).toEqual({ text: 'a ``` b' });
});

test.each([
  ['', 'holds no fenced JSON block'],
  ['```json\n{"text": "cut o', 'does not parse'],
  ['```json\n{"text": "a draft"}\n```\nNo, rather:\n```json\n{"text": "cut o', 'does not parse'],
  ['Either {"text": "a"} or {"text": "b"}.', 'several JSON objects'],
  ['A draft: {"text": "a"}. Rather: {"all": [{"text": "b"}, {"text": "cut o', 'does not parse'],
  ['Here: {"text": 1}', 'text: Invalid input'],
  ['{"text": 1}', 'text: Invalid input'],
  ['x'.repeat(300_000), 'much shorter'],
])('refuses JSON reply %#', (reply, problem) => {
  expect(() => readJson(reply)).toThrow(problem);
});

test.each([
  DOCUMENT,
  `Here is the plan:\n\n${DOCUMENT}`,
  `Sure.\n\`\`\`markdown\n${DOCUMENT}\`\`\`\nAnything else?`,
  `---\nscore: 100\n---\n${DOCUMENT}`,
  `<think>\n# A draft\n</think>\n${DOCUMENT}`,
])('finds the document in %j', (reply) => {
  expect(readDocument(reply)).toBe(DOCUMENT);
});

test.each([`\`\`\`markdown\n${DOCUMENT}`, `${DOCUMENT}\n\`\`\`js\nconst a =`])('%j was cut off', (reply) => {
  expect(() => readDocument(reply)).toThrow('cut off');
});

test('a document that has lost its beginning is refused, though one without its title or first section is not', () => {
  expect(() => readDocument('the rest of one.\n\n## Two\n\nB\n\n## Three\n\nC')).toThrow('lost its beginning');
  expect(readDocument('## One\n\nA\n\n## Two\n\nB')).toContain('## One');
  expect(readDocument('# Title\n\n## Two\n\nB\n\n## Three\n\nC')).toContain('# Title');
});

test('issues may be bare text', () => {
  expect(issueList(ReviewIssue).parse(['No test', { text: 'Leaks', blocking: true }])).toEqual([
    { text: 'No test' },
    { text: 'Leaks', blocking: true },
  ]);
});

test('a reply that is not the document is refused by its missing sections', () => {
  expect(() => readDocument('I wrote the plan to plan.md.')).toThrow('missing: One, Two, Three');
});

test.each([
  [[100, 100, 50, 100], 90, true],
  [[100, 100, 100, 0], 90, true],
  [[75, 100, 100, 99], 89.9, false],
  [[90.1, 89.9, 89.9, 90.1], 90, true],
  [['92%', '92', 92, 92], 92, true],
])('plan scores %j come to %d', ([feasibility, alignment, completeness, integration], score, passed) => {
  const scores = scoresOf(PLAN_GATE).parse({ feasibility, alignment, completeness, integration });
  expect(judge(PLAN_GATE, 1, { scores, issues: [] }, { threshold: 90 })).toMatchObject({ score, passed });
});

test.each([101, -1, null, '', 'high', '9/10', true, undefined])('%j is never taken for a score', (feasibility) => {
  expect(scoresOf(PLAN_GATE).safeParse({ feasibility, alignment: 1, completeness: 1, integration: 1 }).success).toBe(
    false,
  );
});
