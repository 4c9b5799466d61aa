import { diffArrays } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { addComment, addTodo, block, removeArtifact, toggleTodo, unblock } from '../../../lib/tickets/changes.ts';
import { readLayout } from '../../../lib/tickets/format/read.ts';
import { renderTicket, rewriteTicket } from '../../../lib/tickets/format/write.ts';
import { blankTicket } from '../../../lib/tickets/ticket.ts';
import { TicketFile } from '../../../lib/tickets/ticket-file.ts';
import { ticketText } from '../support.ts';

const read = (raw) => new TicketFile('T-001.md', raw).ticket;
const edited = (raw, change) => {
  const ticket = read(raw);
  change(ticket);
  return rewriteTicket(raw, ticket);
};

const TRAPS = [
  '## History',
  '\n## ',
  '\\## ',
  '---',
  '\n',
  '\r\n',
  '\r',
  ' ',
  '\t',
  '"',
  "'",
  '\\',
  ': ',
  ' #',
  '[a, b]',
]
  .concat([
    'null',
    'NULL',
    'true',
    'no',
    '12',
    '1e3',
    '~',
    '|',
    '- ',
    '<!---->',
    '&#13;',
    '&amp;',
    'amp;',
    '//',
    'word',
  ])
  .concat(['\u2028', '\u0085', '\uFEFF', '\0', '日本', '$&']);
const text = fc
  .array(fc.oneof(fc.constantFrom(...TRAPS), fc.string({ unit: 'binary', maxLength: 2 })), { maxLength: 5 })
  .map((parts) => parts.join(''));
const stamp = { ts: fc.constant('2026-01-02T03:04:05.678Z'), by: fc.option(text) };
const few = (item) => fc.array(item, { maxLength: 3 });
const plain = (members) => fc.record(members, { noNullPrototype: true });
const ticket = plain({
  title: text,
  description: text,
  role: text,
  epic: fc.option(text),
  blocker: fc.option(text),
  mapped_from: fc.option(text),
  story_points: fc.nat(99),
  labels: few(text),
  depends_on: few(text),
  todos: few(plain({ text: fc.constantFrom('a', 'b', '[x] c'), done: fc.boolean() })),
  artifacts: few(plain({ kind: fc.constant('doc'), ref: text, note: fc.option(text), ...stamp })),
  comments: few(plain({ text, ...stamp })),
  history: few(plain({ action: text, ...stamp })),
}).map((fields) => ({ ...blankTicket(), id: 'T-001', ...fields }));
const check = (...args) => fc.assert(fc.property(...args), { seed: 3, numRuns: 500 });

describe('for any ticket', () => {
  test('both readers give back what was written', () => {
    check(ticket, (written) => {
      expect(read(renderTicket(written))).toEqual(written);
      expect(readLayout(renderTicket(written)).ticket).toEqual(written);
    });
  });

  test('any edit reads back, whatever the line endings', () => {
    check(ticket, ticket, fc.constantFrom('\n', '\r\n', '\r'), fc.boolean(), (before, after, ending, trimmed) => {
      const raw = renderTicket(before)
        .slice(0, trimmed ? -1 : undefined)
        .replaceAll('\n', ending);
      expect(read(rewriteTicket(raw, after))).toEqual(after);
      expect(rewriteTicket(raw, before)).toBe(raw);
    });
  });

  test('YAML, and JSON line by line, read the same front matter', () => {
    check(ticket, (written) => {
      const [, matter, body] = /^---\n(.*?\n)---\n(.*)$/s.exec(renderTicket(written));
      const { title, role, epic, blocker, labels } = written;
      for (const version of ['1.1', '1.2']) {
        expect(parseYaml(matter, { version })).toMatchObject({ title, role, epic, blocker, labels });
      }
      const rest = matter.split('\n')[1].slice('title: '.length);
      // A lenient JSON parser takes a bare value for null, a number, a list or a comment if it starts like one.
      if (rest.startsWith('"')) expect(JSON.parse(rest)).toBe(title);
      else expect(rest).toMatch(/^(?!null|true|false)\p{L}[^#;]*$/iu);
      for (const line of body.split('\n').filter((line) => line.startsWith('## '))) {
        expect(line).toMatch(/^## (Todos|Artifacts|Comments|History)$/);
      }
    });
  });

  test('the quick reader agrees with the careful one on hand-written values', () => {
    const key = fc.constantFrom('title', 'status', 'story_points', 'blocked', 'labels', 'created_at');
    check(key, text, (name, value) => {
      const raw = `---\nid: T-001\n${name}: ${value.replace(/[\r\n]/g, '')}\n---\n`;
      expect(read(raw)).toEqual(readLayout(raw).ticket);
    });
  });
});

const BY_HAND = `\uFEFF
---
# Ask Ada first
id: 'T-001'
title: [ui] Fix: crash #12
Status: In Progress  # since Monday
story_points: "3"
labels:
  - ui
  # temporary
  - "a: b"
depends_on: [T-002, 'T-003']
blocker: >
  two
  lines
reviewers:
  - name: Ada
    since: 2020
---


Some words.

## todos
* [X] First
a remark
  - [ ] Second

## Artifacts
{"kind":"doc","ref":"a.md","mine":1}
{"kind":"doc","ref":"b.md","mine":2}
{"kind":"doc","ref":"c.md","mine":3}

## Notes

Mine.

## History
{"action":"created"
{"action":"updated:status"}`.replaceAll('\n', '\r\n');

describe('a hand-written file', () => {
  test('is read as its author meant it', () => {
    expect(read(BY_HAND)).toMatchObject({
      id: 'T-001',
      title: '[ui] Fix: crash #12',
      status: 'in-progress',
      story_points: 3,
      labels: ['ui', 'a: b'],
      depends_on: ['T-002', 'T-003'],
      blocker: 'two lines',
      description: 'Some words.',
      todos: [
        { text: 'First', done: true },
        { text: 'Second', done: false },
      ],
      sections: [{ title: 'Notes', text: 'Mine.' }],
      history: [{ action: 'updated:status', ts: null, by: null }],
      quarantined: ['Todos: a remark', 'History: {"action":"created"'],
    });
  });

  const entry = (action) => expect.stringContaining(`"action":"${action}`);
  test.each([
    ['a status', (t) => (t.status = 'done'), ['Status: In Progress  # since Monday'], ['status: done  # since Monday']],
    ['a block list', (t) => (t.labels = ['x']), ['labels:', '  - ui', '  - "a: b"'], ['labels: ["x"]']],
    ['a missing key', (t) => (t.priority = 'high'), [], ['priority: high']],
    ['a description', (t) => (t.description = 'New'), ['Some words.'], ['New']],
    ['a tick', (t) => toggleTodo(t, 1), ['  - [ ] Second'], ['  - [x] Second', entry('todo_toggled:1')]],
    ['a todo', (t) => addTodo(t, 'Third'), [], ['- [ ] Third', entry('todo_added')]],
    ['an artifact', (t) => removeArtifact(t, 1), ['{"kind":"doc","ref":"b.md","mine":2}'], [entry('artifact removed')]],
    ['a first comment', (t) => addComment(t, 'Hi'), [], ['## Comments', expect.stringContaining('"Hi"'), '']],
  ])('loses only the lines it must to %s', (_, change, removed, added) => {
    const changes = diffArrays(BY_HAND.split('\r\n'), edited(BY_HAND, change).split('\r\n'));
    expect(changes.filter((part) => part.removed).flatMap((part) => part.value)).toEqual(removed);
    expect(changes.filter((part) => part.added).flatMap((part) => part.value)).toEqual(added);
  });
});

test('a file that blocks by status keeps doing so', () => {
  const raw = ticketText('T-001', 'status: in-review\nresume_to: null\nblocker: null\n');
  const blocked = edited(raw, (ticket) => block(ticket, 'waiting'));
  expect(blocked).toContain('status: blocked\nresume_to: in-review\nblocker: waiting\n---');
  expect(read(blocked)).toMatchObject({ status: 'in-review', blocked: true, resume_to: 'in-review' });
  expect(edited(blocked, unblock).startsWith(raw)).toBe(true);
});

test.each([
  ['Just notes', 'does not start with a ---'],
  ['---\nid: T-001\n', 'no closing ---'],
  ['---\ntitle: x\n---\n', 'has no id'],
  ['---\nid: ../x\n---\n', 'not a valid id'],
  ['---\nid: T-001\n<<<<<<< HEAD\n---\n', 'line 3'],
])('%j is refused with its cause', (raw, cause) => {
  expect(() => read(raw)).toThrow(cause);
});
