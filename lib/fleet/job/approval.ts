import { oneLine } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { askApproval } from '../../runs/approval.ts';
import type { Run } from '../../runs/run.ts';
import { Stopped } from '../../runs/stop.ts';
import { log } from '../../tickets/changes.ts';
import type { JobSpec } from '../executors/executor.ts';
import { FLEET, type FleetRepository } from '../repository.ts';

/** The line in a ticket's history that keeps a later job from asking again. */
const APPROVED = 'approved despite high risk';

/** Holds a high-risk ticket until a person approves it, where `fleet.approveHighRisk` asks for that. */
export async function requireApproval(run: Run, { project, store }: FleetRepository, spec: JobSpec): Promise<void> {
  const { id, title, history } = store.get(spec.ticket.id);
  const isApproved = history.some(({ by, action }) => by === FLEET && action === APPROVED);
  if (!project.config.fleet.approveHighRisk || isApproved || !isHighRisk(project.root, spec)) return;

  if (!(await askApproval(run, `"${oneLine(title)}" is marked as high risk. May the fleet work on it?`))) {
    throw new Stopped('declined', 'Declined, as it is high risk. Unblock it to be asked again.');
  }
  await store.edit(id, (ticket) => log(ticket, APPROVED), { by: FLEET });
}

function isHighRisk(root: string, { ticket, task }: JobSpec): boolean {
  return ticket.labels.includes('risk-high') || (!task.text && new Documents(root).findTask(task.path).risk === 'high');
}
