import { openProject } from '../../lib/base/project.ts';
import { mapToTickets } from '../../lib/tickets/mapping/map-to-tickets.ts';
import { openStore } from '../../lib/tickets/store.ts';
import { taskFile } from './documents.ts';
import * as replies from './replies.ts';
import type { Sandbox } from './sandbox.ts';

export interface Work {
  /** Ticket numbers, from 1. */
  after?: number[];
  files?: string[];
  planned?: boolean;
}

/** Writes an uncommitted task for each entry and maps it, so that the first is T-001. The fleet is switched on. */
export async function addTickets(box: Sandbox, work: Work[], { full = false, fleet = {} } = {}) {
  box.configure({ verify: ['true'], fleet: { enabled: true, ...fleet } });
  const store = openStore(openProject(box.root));
  for (const [index, { after = [], files = [], planned = true }] of work.entries()) {
    const name = `${10 * (index + 1)}-part-${index + 1}.md`;
    const sections = `\n## Dependencies\n\n${after.map((number) => `- ${10 * number}\n`).join('')}\n## Expected Files\n\n${files.map((file) => `- ${file}\n`).join('')}`;
    box.write({
      [`.task/${name}`]: taskFile(`Part ${index + 1}`, sections),
      ...(planned && { [`.plan/${name}`]: replies.plan() }),
    });
    await mapToTickets(store, `.task/${name}`, { root: box.root, full });
  }
  return store;
}

/** The subjects of the commits that have landed, oldest first. */
export function landed(box: Sandbox) {
  return box.git('log', '--reverse', '--format=%s', 'HEAD..lemnos/integration').split('\n').filter(Boolean);
}

export function filesOn(box: Sandbox, branch = 'lemnos/integration') {
  return box.git('ls-tree', '-r', '--name-only', branch).split('\n').filter(Boolean);
}

/** The fleet's job branches and worktrees that exist. */
export function leftovers(box: Sandbox) {
  const worktrees = box.git('worktree', 'list').split('\n').slice(1);
  return [...box.git('branch', '--list', '--format=%(refname:short)', 'lemnos/job/*').split('\n'), ...worktrees].filter(
    Boolean,
  );
}
