// `npm run bench -- tickets`. To run Backlog.md beside it, set LEMNOS_BENCH_BACKLOG to the path of its `backlog` program.
import { spawnSync } from 'node:child_process';
import { builtFile } from '../lib/base/package.ts';
import type { Ticket } from '../lib/tickets/ticket.ts';
import type { Sandbox } from '../test/support/sandbox.ts';
import { type Figure, REPORT_MEMORY, ratio } from './measure.ts';
import { FOLDER, sampleStore } from './sample-store.ts';

const READ_ALL = `const fs = require('fs');
for (const name of fs.readdirSync('${FOLDER}')) fs.readFileSync('${FOLDER}/' + name, 'utf8');`;

export default async function benchmark(): Promise<Figure[]> {
  return [...(await atSize(1_000)), ...(await atSize(10_000))];
}

async function atSize(size: number): Promise<Figure[]> {
  const { box, tickets } = sampleStore(size);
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
    const peak = Math.max(...scans.map((line) => Number(node(...REPORT_MEMORY, ...command(line)).stderr)));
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
