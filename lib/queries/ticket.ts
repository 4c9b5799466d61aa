import { revisionOf } from '../base/revision.ts';
import { readActuals } from '../fleet/job/actuals.ts';
import { readJobRecord } from '../fleet/job/records.ts';
import { stagesOnRoute } from '../tickets/stages.ts';
import type { TicketStore } from '../tickets/store.ts';

export function ticketDetails(store: TicketStore, id: string) {
  const { ticket, raw } = store.folder.get(id);
  return {
    ...ticket,
    revision: revisionOf(raw),
    stages: ticket.stage ? stagesOnRoute(ticket) : [],
    sprints: store.sprints().flatMap(({ id, status }) => (status === 'active' ? id : [])),
    usage: readActuals(ticket.comments) ?? null,
    job: readJobRecord(store.root, store.name, ticket.id) ?? null,
  };
}
