import { UsageError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { tryGit } from '../../repo/git.ts';
import { documentSource } from '../../tickets/sources.ts';
import { isDone } from '../../tickets/ticket.ts';
import { ASSIGNMENT } from '../../workflows/orch/records.ts';
import { isClosedByOrch } from '../../workflows/orch/ticket.ts';
import { latestTries } from '../../workflows/orch/unfinished.ts';
import type { FleetRepository } from '../repository.ts';
import { inScope, type Scope } from './selection.ts';

/** /orch commits nothing, and jobs start from commits. So a job must not build on its work until that is committed. */
export async function refuseUncommittedWork({ project, store }: FleetRepository, scope: Scope): Promise<void> {
  const tickets = store.all();
  const open = tickets.filter((ticket) => !isDone(ticket) && inScope(ticket, scope));
  for (const { id, mapped_from } of tickets.filter(isClosedByOrch)) {
    const dependents = open.flatMap((ticket) => (ticket.depends_on.includes(id) ? ticket.id : []));
    if (dependents.length === 0) continue;
    const run = latestTries(project.root).find(({ start }) => documentSource(store, start.subject) === mapped_from);
    const head = run && ASSIGNMENT.all(run).at(-1)?.head;
    const files = run?.result?.files ?? [];
    if (!head || files.length === 0) continue;
    const isUnchanged = await tryGit(project.root, [
      '--literal-pathspecs',
      'diff',
      '--quiet',
      head,
      'HEAD',
      '--',
      ...files,
    ]);
    if (isUnchanged.ok)
      throw new UsageError(
        'uncommitted-work',
        `${listed(dependents)} would be built without ${id}, whose work is not committed. Commit ${listed(files)}, or move ${id} back to the backlog.`,
        { shellAdvice: `To move it, use \`lemnos ticket update ${id} --status product-backlog\`.` },
      );
  }
}
