// `npm run bench -- tickets`. To run Backlog.md beside it, set LEMNOS_BENCH_BACKLOG to the path of its `backlog` program.
import { spawnSync } from 'node:child_process';
import { builtFile } from '../lib/base/package.ts';
import { addComment, log } from '../lib/tickets/changes.ts';
import { renderTicket } from '../lib/tickets/format/write.ts';
import { roleOf, STAGES, type Stage } from '../lib/tickets/stages.ts';
import { blankTicket, now, PRIORITIES, STATUSES, type Ticket } from '../lib/tickets/ticket.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Figure, ratio } from './measure.ts';

const FOLDER = '.opencode/tasks/shop';
const READ_ALL = `const fs = require('fs');
for (const name of fs.readdirSync('${FOLDER}')) fs.readFileSync('${FOLDER}/' + name, 'utf8');`;
const REPORT_MEMORY = `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`;

export default async function benchmark(): Promise<Figure[]> {
  return [...(await atSize(1_000)), ...(await atSize(10_000))];
}

async function atSize(size: number): Promise<Figure[]> {
  const tickets = Array.from({ length: size }, (_, index) => sampleTicket(index + 1));
  const box = new Sandbox();
  box.write(Object.fromEntries(tickets.map((ticket) => [`${FOLDER}/${ticket.id}.md`, renderTicket(ticket)])));
  const node = (...args: string[]) => run(box, process.execPath, args);
  const command = (line: string) => [builtFile('lemnos.cjs'), 'ticket', ...line.split(' ')];
  const figures: Figure[] = [];
  try {
    for (const line of ['get T-500', 'create --title New', 'update T-500 --priority high']) {
      const measured = await ratio(
        () => node(...command(line)),
        () => node('-e', '0'),
      );
      figures.push({ name: `${line} at ${size}, against node -e 0`, ...measured, atMost: 3.5 });
    }
    const scans = ['list', 'list --json', 'readiness', 'claim --role developer'];
    for (const line of scans) {
      const measured = await ratio(
        () => node(...command(line)),
        () => node('-e', READ_ALL),
        9,
      );
      figures.push({ name: `${line} at ${size}, against only reading`, ...measured, atMost: 3 });
    }
    const peak = Math.max(...scans.map((line) => Number(node('--import', REPORT_MEMORY, ...command(line)).stderr)));
    figures.push({ name: `peak memory at ${size}`, value: peak / 1024, unit: 'MB', atMost: 200 });

    const backlog = process.env.LEMNOS_BENCH_BACKLOG;
    if (!backlog) return figures;
    writeBacklogTasks(box, tickets);
    for (const [ours, theirs] of [
      ['list', 'task list --plain'],
      ['get T-500', 'task view 500 --plain'],
      ['update T-500 --priority high', 'task edit 500 --priority high'],
    ] as const) {
      const measured = await ratio(
        () => run(box, backlog, theirs.split(' ')),
        () => node(...command(ours)),
        3,
      );
      figures.push({ name: `Backlog.md's ${theirs} at ${size}, against ours`, ...measured });
    }
    return figures;
  } finally {
    box.remove();
  }
}

function run(box: Sandbox, program: string, args: string[]) {
  const result = spawnSync(program, args, { cwd: box.root, env: box.env, maxBuffer: 2 ** 28 });
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${result.error ?? result.stderr}`);
  return result;
}

/** About 1 KB: a description, criteria, todos, a comment and some history. */
function sampleTicket(number: number): Ticket {
  const id = (n: number) => `T-${String(n).padStart(3, '0')}`;
  const stage = STAGES[number % STAGES.length] as Stage;
  const ticket: Ticket = {
    ...blankTicket(),
    id: id(number),
    title: `Checkout step ${number}: keep the basket when the session expires`,
    description: 'Customers lose their basket after thirty idle minutes.\n\nStore it with the account, and restore it.',
    status: STATUSES[Math.floor(number / 10) % STATUSES.length] as string,
    priority: PRIORITIES[number % PRIORITIES.length] as string,
    stage,
    role: roleOf(stage),
    epic: `checkout-${Math.floor(number / 25)}`,
    labels: ['checkout', 'reliability'],
    acceptance_criteria: ['The basket survives a new log-in', 'Prices are read again when it is restored'],
    depends_on: number % 3 ? [] : [id(number - 1)],
    todos: ['Store the basket', 'Restore it'].map((text) => ({ text, done: false })),
    created_at: now(),
    updated_at: now(),
  };
  addComment(ticket, 'Seen twice in support this week.');
  for (const action of ['created', 'planned into S-01', 'updated:priority']) log(ticket, action);
  return ticket;
}

function writeBacklogTasks(box: Sandbox, tickets: Ticket[]): void {
  box.write({
    'backlog/config.yml': `project_name: shop
statuses: ["To Do", "In Progress", "Done"]
remote_operations: false
check_active_branches: false
auto_commit: false
`,
  });
  for (const [index, { title, description, labels, acceptance_criteria }] of tickets.entries()) {
    const criteria = acceptance_criteria.map((text, at) => `- [ ] #${at + 1} ${text}`).join('\n');
    box.write({
      [`backlog/tasks/task-${index + 1} - Checkout-step.md`]: `---
id: task-${index + 1}
title: ${JSON.stringify(title)}
status: To Do
assignee: []
created_date: '2026-01-01'
labels: ${JSON.stringify(labels)}
dependencies: []
---

## Description

${description}

## Acceptance Criteria

${criteria}
`,
    });
  }
}
