import { expect, test } from 'vitest';
import { clarifications, featureDecisions, researchDecisions, taskDecisions } from '../../lib/documents/decisions.ts';
import { render } from '../../lib/documents/templates.ts';

const pairs = (decisions) => decisions.map(({ title, why }) => [title, why]);
const NONE = 'No reason was given.';

test.each([
  ['- **IMPORTANT**: Use SQLite, because it needs no server.', 'Use SQLite', 'Because it needs no server.'],
  ['1. **IMPORTANT:** Use SQLite. It needs no server.', 'Use SQLite', 'It needs no server.'],
  ['- **IMPORTANT: Use SQLite.** It needs no server.', 'Use SQLite', 'It needs no server.'],
  ['- **IMPORTANT** **Use SQLite** — it needs no server.', 'Use SQLite', 'it needs no server.'],
  ['- Use SQLite (IMPORTANT)\n  **Rationale:** It needs no server.', 'Use SQLite', 'It needs no server.'],
  ['### 1. IMPORTANT: Use SQLite\n\nIt needs no server.', 'Use SQLite', 'It needs no server.'],
  ['Use one store, e.g. SQLite.', 'Use one store, e.g. SQLite', NONE],
  ['- **SQLite** holds `data/**`.', 'SQLite holds `data/**`', NONE],
])('the key decision %j has its reason apart', (text, title, why) => {
  const architecture = `# A\n\n## Key Architectural Decisions\n\n${text}\n\n## Technology Stack\n\nNode.\n`;
  expect(pairs(featureDecisions(architecture))).toEqual([[title, why]]);
});

test("a task's decisions are those that its architecture marks, and its research", () => {
  expect(pairs(taskDecisions('One module.\n\n- IMPORTANT: Stay pure, because tests are.\n- Be brief.'))).toEqual([
    ['Stay pure', 'Because tests are.'],
  ]);
  expect(['yes, it has 3 real options', 'no'].map((text) => pairs(researchDecisions(`**Research:** ${text}`)))).toEqual(
    [[['Research it first', 'Because it has 3 real options.']], []],
  );
});

test('answers and assumptions are read as the template writes them, and an open question is no decision', () => {
  const answered = ['Which hash?', 'How long?'].map((text) => ({ text, answer: `About\n\n${text.length}` }));
  const assumed = ['No lockout', ''].map((assumption) => ({ text: 'Lock accounts?', assumption }));
  expect(pairs(clarifications(render('.', 'templates/parts/clarifications', { answered, assumed })))).toEqual([
    ['Which hash?', 'You answered: About 11'],
    ['How long?', 'You answered: About 9'],
    ['Lock accounts?', 'Nobody answered, so the writer assumed: No lockout'],
  ]);
});
