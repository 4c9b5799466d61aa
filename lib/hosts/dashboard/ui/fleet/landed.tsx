import { change, toast } from '../core/actions.ts';
import { cost } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { Button } from '../parts/controls.tsx';
import { confirmFirst } from '../parts/dialog.tsx';
import { Changed, Diff } from '../parts/diff.tsx';
import { Pending, Section, Table } from '../parts/layout.tsx';
import { Score } from '../parts/marks.tsx';

/** What waits on the integration branch. Its costs come from the tickets. */
export function Landed({ project }: { project?: string }) {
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
  const merge = async () => {
    await change('ui_accept', { tip });
    toast(t('Merged into your branch. Nothing was pushed.'));
  };
  const summary = t('Tickets: {tickets}. Files: {files}. Nothing is pushed.', {
    tickets: tickets.length,
    files: files.length,
  });
  const aside = (
    <>
      <span class="id">{branch}</span>
      <Changed {...report} />
      <Button
        kind="primary"
        icon="check"
        onClick={() => confirmFirst(t('Merge {branch} into your branch?', { branch }), t('Merge'), summary, merge)}
      >
        {t('Accept')}
      </Button>
    </>
  );
  return (
    <Section title={t('Ready to accept')} total={tickets.length} aside={aside}>
      <Table columns={[t('Change'), t('Checks'), t('Score'), t('Cost')]}>
        {tickets.map((ticket) => (
          <tr key={ticket.commit}>
            <td class="wide">
              <span class="row">
                <span class="id">{ticket.commit.slice(0, 7)}</span>
                <span class="clipped">{ticket.subject}</span>
              </span>
            </td>
            <td>
              <span class={`badge ${ticket.verified ? 'good' : 'warn'}`}>
                {t(ticket.verified ? 'Green' : 'Unverified')}
              </span>
            </td>
            <td>
              <Score score={ticket.score} />
            </td>
            <td class="muted">{cost(ticket)}</td>
          </tr>
        ))}
      </Table>
      <Diff patch={patch} />
    </Section>
  );
}
