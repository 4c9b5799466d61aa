import { fromSpendFields } from '../../../../runs/spend.ts';
import { change } from '../core/actions.ts';
import { BY, type Output } from '../core/api.ts';
import { cost } from '../core/format.ts';
import { label, t, word } from '../core/i18n.ts';
import { href, hrefWith } from '../core/route.ts';
import { Button } from '../parts/controls.tsx';
import { confirmFirst } from '../parts/dialog.tsx';
import { Badge, Score, WorkerChip } from '../parts/indicators.tsx';
import { Table } from '../parts/layout.tsx';

type Job = Output<'ui_run'>['jobs'][number];

/** The order of the jobs: those that need a person come first, and finished ones last. */
const ORDER = ['WAITING', 'FAILED', 'INTERRUPTED', 'RUNNING', 'COMPLETED', 'STOPPED', 'MERGED'];

export function JobTable({ jobs }: { jobs: Job[] }) {
  return (
    <Table columns={[t('Ticket'), t('State'), t('Stage'), t('Score'), t('Cost of this try'), '']}>
      {jobs
        .toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state))
        .map((job) => (
          <JobRow key={job.run_id} job={job} />
        ))}
    </Table>
  );
}

function JobRow({ job }: { job: Job }) {
  const { ticket_id, project, state } = job;
  const isLive = state === 'RUNNING' || state === 'COMPLETED';
  const now = isLive
    ? [job.phase, job.activity ?? ''].filter(Boolean).map(label).join(' · ')
    : !job.isReady && job.detail;
  const reset = () =>
    confirmFirst(
      t('Reset {id}?', { id: ticket_id }),
      t('Reset'),
      t('Its branch and worktree are deleted, and the ticket is free to start again.'),
      () => change('fleet_reset', { ticket_id, project }),
      true,
    );
  return (
    <tr>
      <td class="wide">
        <a class="row" href={hrefWith({ ticket: ticket_id, project })}>
          <span class="id">{ticket_id}</span>
          <span class="clipped">{job.title}</span>
          {job.worker && <WorkerChip name={job.worker} />}
        </a>
        {now && (
          <p class="clipped faint" title={now}>
            {now}
          </p>
        )}
      </td>
      <td>
        <Badge state={job.isReady ? 'ready' : state} />
      </td>
      <td class="muted">{job.stage && state !== 'MERGED' ? word(job.stage) : '–'}</td>
      <td>
        <Score score={job.score} />
      </td>
      <td class="muted">{cost(fromSpendFields(job))}</td>
      <td class="actions">
        {isLive && (
          <Button kind="quiet" onClick={() => change('fleet_stop', { ticket_id, project })}>
            {t('Stop')}
          </Button>
        )}
        {state === 'FAILED' && (
          <Button
            kind="quiet"
            onClick={() =>
              change(job.isReady ? 'fleet_dispatch' : 'task_clear_blocked', { ticket_id, project, by: BY })
            }
          >
            {t(job.isReady ? 'Dispatch' : 'Unblock')}
          </Button>
        )}
        {!isLive && state !== 'MERGED' && (
          <Button kind="quiet" onClick={reset}>
            {t('Reset')}
          </Button>
        )}
        <a class="button quiet" href={href('runs', { run: job.run_id })}>
          {t('Details')}
        </a>
      </td>
    </tr>
  );
}
