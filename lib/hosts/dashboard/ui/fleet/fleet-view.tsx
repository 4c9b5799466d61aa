import { change } from '../core/actions.ts';
import type { Output } from '../core/api.ts';
import { dollars } from '../core/format.ts';
import { label, t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href } from '../core/route.ts';
import { Button, Field } from '../parts/controls.tsx';
import { FormDialog, type FormValues, modal } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { Badge, toneOf } from '../parts/indicators.tsx';
import { Empty, Notice, PageHeader, Pending, Section, Sheet, Spacer, Stat } from '../parts/layout.tsx';
import { ProjectField } from '../parts/projects.tsx';
import { SpendStat } from '../parts/spend.tsx';
import { stateOf, titleOf } from '../runs/describe.ts';
import { BudgetField, UnverifiedField } from '../runs/start-form.tsx';
import { JobTable } from './job-table.tsx';
import { Landed } from './landed.tsx';

type Fleet = Output<'ui_fleet'>;
type Jobs = Fleet['jobs'];

export function FleetView() {
  const query = useQuery('ui_fleet', {}, ['runs', 'branches', 'tickets']);
  const fleet = query.data;
  const isRunning = fleet?.fleets.some(({ status }) => status === 'running');
  const toggle = () => change(fleet?.enabled ? 'fleet_disable' : 'fleet_enable', {});
  return (
    <>
      <PageHeader title={t('Fleet')}>
        {fleet && <span class={`badge ${fleet.enabled ? 'good' : 'plain'}`}>{t(fleet.enabled ? 'On' : 'Off')}</span>}
        <Spacer />
        {fleet && (
          <Button kind={fleet.enabled ? 'quiet' : 'primary'} onClick={toggle}>
            {t(fleet.enabled ? 'Disable' : 'Enable the fleet')}
          </Button>
        )}
        {isRunning && (
          <Button kind="danger" icon="stop" onClick={() => change('fleet_stop', {})}>
            {t('Stop the fleet')}
          </Button>
        )}
        {fleet?.enabled && !isRunning && (
          <Button kind="primary" icon="play" onClick={() => modal.set(<RunForm fleet={fleet} />)}>
            {t('Run ready tickets')}
          </Button>
        )}
      </PageHeader>
      {fleet ? <FleetDetails fleet={fleet} /> : <Pending query={query} />}
    </>
  );
}

function FleetDetails({ fleet }: { fleet: Fleet }) {
  const { fleets, jobs, concurrency, shutdown } = fleet;
  if (jobs.length === 0 && shutdown === null && !fleet.hasBranch) {
    const limits = { n: concurrency, budget: dollars(fleet.budgetUsd) };
    return (
      <Empty
        icon="fleet"
        title={t(fleet.enabled ? 'The fleet is ready' : 'The fleet is off')}
        text={t(
          'It works through ready tickets unattended, {n} at once, for up to {budget} a start. Your branch moves only when you accept.',
          limits,
        )}
      />
    );
  }
  // What landed in earlier starts is on the board.
  const current = jobs.filter(
    (job) => job.state !== 'MERGED' || fleets.some(({ runId }) => runId === job.fleet_run_id),
  );
  return (
    <Sheet>
      {shutdown !== null && (
        <Notice tone="warn">
          <p>{t('The fleet is shut down: {reason}', { reason: shutdown })}</p>
          <Button onClick={() => change('fleet_shutdown', { undo: true })}>{t('Allow work again')}</Button>
        </Notice>
      )}
      {fleets.map((run) => (
        <RunSummary key={run.runId} run={run} jobs={jobs.filter(({ fleet_run_id }) => fleet_run_id === run.runId)} />
      ))}
      <Section title={t('Jobs')} total={current.length}>
        {current.length ? <JobTable jobs={current} /> : <p class="panel blank">{t('Nothing here.')}</p>}
      </Section>
      {current.some(({ state }) => state !== 'MERGED') && (
        <div class="halves">
          <MergeQueue jobs={jobs.filter(({ state }) => state === 'COMPLETED')} />
          <Worktrees jobs={jobs.filter(({ hasWorktree }) => hasWorktree)} />
        </div>
      )}
      <Landed project={current.find(({ state }) => state === 'MERGED')?.project} showsDiff />
    </Sheet>
  );
}

function RunSummary({ run, jobs }: { run: Fleet['fleets'][number]; jobs: Jobs }) {
  const total = (wanted: string) => jobs.filter(({ state, isReady }) => state === wanted && !isReady).length;
  return (
    <div class="stack">
      <div class="panel stats">
        <Stat label={titleOf(run)}>
          <a href={href('runs', { run: run.runId })} title={label(run.phase)}>
            <Badge state={stateOf(run)} />
          </a>
        </Stat>
        <SpendStat usage={run} budgetUsd={run.budgetUsd} />
        <Stat label={t('Working')}>{total('RUNNING')}</Stat>
        <Stat label={t('Landed')}>{total('MERGED')}</Stat>
        <Stat label={t('Blocked')}>{total('FAILED')}</Stat>
      </div>
      {run.message && (
        <Notice tone={toneOf(stateOf(run))}>{[run.message, ...run.issues.map(({ text }) => text)].join('\n')}</Notice>
      )}
    </div>
  );
}

function MergeQueue({ jobs }: { jobs: Jobs }) {
  return (
    <Section title={t('Merge queue')} total={jobs.length}>
      <div class="panel lines">
        {jobs.map(({ run_id, ticket_id, title, phase }) => (
          <div key={run_id}>
            <span class="id">{ticket_id}</span>
            <span class="clipped">{title}</span>
            <Spacer />
            <span class="clipped faint">{label(phase)}</span>
          </div>
        ))}
        {jobs.length === 0 && <p class="blank">{t('No job waits to land.')}</p>}
      </div>
    </Section>
  );
}

function Worktrees({ jobs }: { jobs: Jobs }) {
  return (
    <Section title={t('Worktrees')} total={jobs.length}>
      <div class="panel lines">
        {jobs.map(({ branch, worktree }) => (
          <div key={branch}>
            <Icon name="branch" />
            <span class="mono nowrap">{branch}</span>
            <span class="id clipped" title={worktree}>
              {worktree}
            </span>
          </div>
        ))}
        {jobs.length === 0 && <p class="blank">{t('No job has a worktree.')}</p>}
      </div>
    </Section>
  );
}

function RunForm({ fleet }: { fleet: Fleet }) {
  const run = (values: FormValues) =>
    change('fleet_run', {
      project: values.text('project') || undefined,
      budget: values.number('budget'),
      concurrency: values.number('concurrency'),
      allow_unverified: values.has('unverified'),
    });
  return (
    <FormDialog title={t('Run ready tickets')} submit={t('Start')} onSubmit={run}>
      <ProjectField of={fleet} />
      <BudgetField placeholder={dollars(fleet.budgetUsd)} />
      <Field label={t('Jobs at once')}>
        {(id) => <input id={id} name="concurrency" type="number" min="1" placeholder={String(fleet.concurrency)} />}
      </Field>
      <UnverifiedField />
    </FormDialog>
  );
}
