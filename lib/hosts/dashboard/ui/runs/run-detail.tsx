import { change } from '../core/actions.ts';
import { count, dollars, duration, useNow } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, hrefWith } from '../core/route.ts';
import { JobTable } from '../fleet/job-table.tsx';
import { Button } from '../parts/controls.tsx';
import { FormDialog, modal } from '../parts/dialog.tsx';
import { Diff } from '../parts/diff.tsx';
import { Message, Notice, Pending, Section, Spacer, Stat } from '../parts/layout.tsx';

import { Badge, Score, toneOf } from '../parts/marks.tsx';
import { Spend } from '../parts/spend.tsx';
import { Gates } from './gates.tsx';
import { BudgetField, startWorkflow } from './start-form.tsx';
import { Timeline } from './timeline.tsx';
import type { Run } from './types.ts';

export function RunDetail({ id }: { id: string }) {
  const query = useQuery('ui_run', { run: id }, ['runs']);
  const run = query.data;
  const now = useNow(run?.status === 'running' ? 1000 : 60_000);
  if (!run) return <Pending query={query} />;
  const isRunning = run.status === 'running';
  const end = isRunning ? now : Date.parse(run.lastEventAt);
  const score = run.score ?? run.rounds.findLast((round) => round.score !== null)?.score ?? null;
  return (
    <div class="detail">
      <div class="sheet">
        <header>
          <div class="row">
            <h2 class="clipped">{run.title ?? run.subject}</h2>
            <Badge state={run.status} />
            <Spacer />
            {isRunning && (
              <Button kind="danger" icon="stop" onClick={() => stop(run)}>
                {t('Stop')}
              </Button>
            )}
            {run.workflow !== 'job' && ['stopped', 'interrupted', 'failed'].includes(run.status) && (
              <Button icon="play" onClick={() => askToResume(run)}>
                {t('Resume')}
              </Button>
            )}
          </div>
          <p class="faint">
            {word(run.workflow)} <Subject run={run} /> · <span class="id">{id}</span>
            {isRunning && ` · ${run.phase}`}
          </p>
        </header>
        <Outcome run={run} />
        <div class="panel stats">
          <Stat label={t('Score')}>
            <Score score={score} threshold={run.threshold} />
          </Stat>
          <Spend usage={run} budgetUsd={run.budgetUsd} />
          <Stat label={t('Tokens')}>{count(run.tokens)}</Stat>
          <Stat label={t('Time')}>{duration(end - Date.parse(run.startedAt))}</Stat>
        </div>
        <Gates rounds={run.rounds} threshold={run.threshold} />
        {run.jobs.length > 0 && (
          <Section title={t('Jobs')} total={run.jobs.length}>
            <JobTable jobs={run.jobs} />
          </Section>
        )}
        <Timeline run={run} end={end} />
        {run.work && <Changes key={run.work} id={id} />}
        {run.log.length > 0 && (
          <Section title={t('Log')}>
            <pre class="output">
              {run.log.map(({ at, text }) => `${new Date(at).toTimeString().slice(0, 8)}  ${text}`).join('\n')}
            </pre>
          </Section>
        )}
      </div>
    </div>
  );
}

function Subject({ run: { title, subject, workflow, job } }: { run: Run }) {
  if (!title) return null;
  const address =
    workflow === 'job' ? hrefWith({ ticket: subject, project: job?.project }) : href('documents', { path: subject });
  return (
    <a class="mono link" href={address}>
      {subject}
    </a>
  );
}

function Outcome({ run: { status, message, notes, files } }: { run: Run }) {
  const documents = files.filter((path) => /^\.(?:task|plan|feature)\//.test(path));
  if (!message && notes.length === 0) return null;
  return (
    <Notice tone={message ? toneOf(status) : 'plain'}>
      <Message text={[message ?? [], notes].flat().join('\n')} />
      {documents.map((path) => (
        <a key={path} class="chip" href={href('documents', { path })}>
          {path}
        </a>
      ))}
    </Notice>
  );
}

function Changes({ id }: { id: string }) {
  const query = useQuery('ui_run_diff', { run: id }, []);
  return (
    <Section title={t('Diff')}>{query.data ? <Diff patch={query.data.patch} /> : <Pending query={query} />}</Section>
  );
}

/** A job's journal may be in another checkout, where only the fleet looks. */
function stop({ runId, job }: Run): Promise<unknown> {
  return job
    ? change('fleet_stop', { ticket_id: job.ticket_id, project: job.project })
    : change('workflow_stop', { run: runId });
}

function askToResume({ runId, budgetUsd }: Run): void {
  modal.set(
    <FormDialog
      title={t('Resume the run')}
      submit={t('Resume')}
      onSubmit={(values) => startWorkflow('resume', runId, values.number('budget'))}
    >
      <p class="muted">{t('No finished turn is paid for again.')}</p>
      <BudgetField placeholder={budgetUsd === null ? undefined : dollars(budgetUsd)} />
    </FormDialog>,
  );
}
