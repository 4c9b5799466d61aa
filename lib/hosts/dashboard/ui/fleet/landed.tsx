import { change, toast } from '../core/actions.ts';
import type { Output } from '../core/api.ts';
import { cost } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { Button } from '../parts/controls.tsx';
import { confirmFirst } from '../parts/dialog.tsx';
import { Diff, DiffStat } from '../parts/diff.tsx';
import { Disclosure } from '../parts/disclosure.tsx';
import { Badge, Score, TicketChip } from '../parts/indicators.tsx';
import { Pending, Section, Spacer, Warnings } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';

type LandedTicket = Output<'ui_landed'>['tickets'][number];

/** What waits on the integration branch: each ticket with its report and diff, and with `showsDiff` all of it as one. */
export function Landed({ project, showsDiff }: { project?: string; showsDiff?: boolean }) {
  const query = useQuery('ui_landed', { project }, ['branches', 'tickets']);
  const report = query.data;
  if (!report?.tip || report.tickets.length + report.files.length === 0) {
    return (
      <Section title={t('Ready to accept')}>
        {report ? (
          <p class="panel blank">{t('Your branch has all that the fleet has landed.')}</p>
        ) : (
          <Pending query={query} />
        )}
      </Section>
    );
  }
  const { tip, branch, tickets, files, patch } = report;
  const target = report.target ?? t('your detached HEAD, which is on no branch');
  const merge = async () => {
    const { notes } = await change('ui_accept', { tip });
    toast([t('Merged into {target}. Nothing was pushed.', { target }), ...notes].join('\n'));
  };
  const summary = t('Tickets: {tickets}. Files: {files}. Nothing is pushed.', {
    tickets: tickets.length,
    files: files.length,
  });
  const aside = (
    <>
      <span class="id clipped">{branch}</span>
      <DiffStat {...report} />
      <Button
        kind="primary"
        icon="check"
        onClick={() => confirmFirst(t('Merge {branch} into {target}?', { branch, target }), t('Merge'), summary, merge)}
      >
        {t('Accept')}
      </Button>
    </>
  );
  return (
    <Section title={t('Ready to accept')} total={tickets.length} aside={aside}>
      <Warnings warnings={report.notes} />
      <div class="panel">
        {tickets.map((ticket) => (
          <TicketRow key={ticket.commit} ticket={ticket} />
        ))}
      </div>
      {showsDiff && <Diff patch={patch} />}
    </Section>
  );
}

function TicketRow({ ticket }: { ticket: LandedTicket }) {
  const level = ticket.acceptedByPerson ? 'accepted' : (ticket.evidence ?? (ticket.verified ? 'checked' : 'unchecked'));
  const summary = (
    <>
      <span class="clipped">{ticket.subject}</span>
      <Badge state={level} />
      <Score score={ticket.score} />
      <span class="amount">{t('{cost} in all tries', { cost: cost(ticket) })}</span>
    </>
  );
  return (
    <Disclosure class="expandable landed" summary={summary}>
      <TicketReport ticket={ticket} />
    </Disclosure>
  );
}

function TicketReport({ ticket: { id, project, commit, report } }: { ticket: LandedTicket }) {
  const query = useQuery('ui_landed_diff', { commit }, []);
  const drop = () =>
    confirmFirst(
      t('Drop {id}?', { id }),
      t('Drop'),
      t('It leaves the integration branch, and is blocked until you decide. Its work is kept.'),
      () => change('fleet_drop', { ticket_id: id, project }),
      true,
    );
  return (
    <div class="stack">
      <div class="row">
        <TicketChip id={id} project={project} />
        <span class="id">{commit.slice(0, 7)}</span>
        <Spacer />
        <Button kind="danger" onClick={drop}>
          {t('Drop')}
        </Button>
      </div>
      {report && <Markdown text={report} />}
      {query.data ? <Diff patch={query.data.patch} /> : <Pending query={query} />}
    </div>
  );
}
