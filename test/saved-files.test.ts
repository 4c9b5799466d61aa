// Files as editors and people save them give what the clean file gives.
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../lib/base/config.ts';
import { formatPlan } from '../lib/documents/plan.ts';
import { createLemnos } from '../lib/index.ts';
import { taskFile } from './support/documents.ts';
import { sandbox } from './support/index.ts';
import * as replies from './support/replies.ts';

const ANY_FILE = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'lone CR': (text) => text.replaceAll('\n', '\r'),
  'a BOM': (text) => `\uFEFF${text}`,
  'blank lines round it': (text) => `\n \n${text}\n\n\n`,
  'blank lines within': (text) => text.replaceAll('\n\n', '\n\n\n'),
  'trailing spaces': (text) => text.replaceAll('\n', ' \n'),
  'no last newline': (text) => text.trimEnd(),
};
const sectionsIn = (change) => (text) => text.replace(/^## .+|^\*\*.+?:\*\*/gm, change);
const MARKDOWN = {
  ...ANY_FILE,
  'upper-case sections': sectionsIn((line) => line.toUpperCase()),
  'lower-case sections': sectionsIn((line) => line.toLowerCase()),
  'no-break spaces in headings': (text) => text.replace(/^(#+) /gm, '$1\u00a0'),
  'other bullets': (text) => text.replace(/^- (?!id:)/gm, '* '),
  'capital ticks': (text) => text.replaceAll('[x]', '[X]'),
};
const titleFirst = (text) => text.replace(/^(---\n.*?\n---\n)\s*(# [^\n]*\n)/s, '$2\n$1');

const TASK = `---\nowner: web\n---\n${taskFile('Log out', '\n**Priority:** high\n\n## Dependencies\n\n- 0010\n')}`;
const PLAN = formatPlan(replies.plan('Add it.', ['[x] Write', '[ ] Test']), {
  score: 93,
  outcome: 'passed',
  issues: [],
});
const TICKET = `---
id: T-001
title: Refunds
status: sprint-backlog
priority: high
labels: ["money"]
---

Give it back.

## Todos

- [x] Ask
- [ ] Pay
`;
const BACKLOG = '# Tasks\n\n## 1\n\n- [x] T001 Set up\n- [ ] T002 [P] Model\n- [ ] T003 Pay (depends on T001)\n';
const HEPHA =
  '# Backlog\n\n```yaml\ntasks:\n  - id: A\n    title: Cart\n  - id: B\n    title: Pay\n    depends_on: [A]\n```\n';
const CONFIG = '{\n  // Ours.\n  "verify": ["make"],\n\n  "review": { "threshold": 85 },\n}\n';

const BESIDE = { '.task/0010-login.md': taskFile('Log in'), '.task/0020-logout.md': TASK };
const summary = ({ title, status, stage, priority, labels, acceptance_criteria, todos, depends_on }) => ({
  ...{ title, status, stage, priority, labels, acceptance_criteria, todos, depends_on },
});

async function tickets(directory, file) {
  const lemnos = createLemnos({ directory });
  if (file) await lemnos.call('to_tickets', { file });
  const { tasks } = await lemnos.status();
  return { tasks, tickets: (await lemnos.call('task_list')).map(summary) };
}

const KINDS = [
  ['.task/0020-logout.md', TASK, { ...MARKDOWN, titleFirst }, (root) => tickets(root, '20'), 'Log out works'],
  ['.plan/0020-logout.md', PLAN, { ...MARKDOWN, titleFirst }, (root) => tickets(root, '20'), '"score":93'],
  [
    '.opencode/tasks/shop/T-001.md',
    TICKET,
    { ...MARKDOWN, 'capital words': (text) => text.replace('status: sprint', 'Status: Sprint') },
    (root) => tickets(root),
    '"Ask","done":true',
  ],
  ['specs/tasks.md', BACKLOG, MARKDOWN, (root) => tickets(root, 'specs/tasks.md'), '["T-001","T-002"]'],
  ['backlog.md', HEPHA, ANY_FILE, (root) => tickets(root, 'backlog.md'), '["T-001"]'],
  ['.lemnos/config.json', CONFIG, ANY_FILE, loadConfig, '"threshold":85'],
];

describe.each(KINDS)('%s', (path, clean, variants, read, sign) => {
  const resultOf = (text) => read(sandbox({ ...BESIDE, [path]: text }).root);

  test.each(Object.keys(variants))('with %s', async (variant) => {
    const expected = await resultOf(clean);
    expect(JSON.stringify(expected)).toContain(sign);
    expect(await resultOf(variants[variant](clean))).toEqual(expected);
  });
});
