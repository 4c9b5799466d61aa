import { change } from '../core/actions.ts';
import { count, duration, useNow } from '../core/format.ts';
import { label, t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, hrefWith } from '../core/route.ts';
import { isDocument } from '../documents/paths.ts';
import { JobTable } from '../fleet/job-table.tsx';
import { Button } from '../parts/controls.tsx';
import { Diff } from '../parts/diff.tsx';
import { Badge, Score, toneOf } from '../parts/indicators.tsx';
import { Message, Notice, Pending, Section, Sheet, Spacer, Stat } from '../parts/layout.tsx';
import { SpendStat } from '../parts/spend.tsx';
import { Answer, canResume, Decisions, Resume } from './decisions.tsx';
import { stateOf, titleOf } from './describe.ts';
import { Evidence } from './evidence.tsx';
import { Gates } from './gates.tsx';
import { Timeline } from './timeline.tsx';
import type { Run } from './types.ts';
import { workingTime } from './working-time.ts';

export function RunDetail({ id }: { id: string }) {
  const query = useQuery('ui_run', { run: id }, ['runs', 'tickets']);
  const run = query.data;
  const now = useNow(run?.status === 'running' ? 1000 : 60_000);
  if (!run) return <Pending query={query} />;
  const isRunning = run.status === 'running';
  const scored = run.rounds.findLast(({ score }) => score !== null && score === (run.score ?? score));
  return (
    <Sheet>
      <header>
        <div class="row wraps">
          <h2 class="clipped">{titleOf(run)}</h2>
          <Badge state={stateOf(run)} />
          <Spacer />
          {isRunning && (
            <Button kind="danger" icon="stop" onClick={() => stop(run)}>
              {t('Stop')}
            </Button>
          )}
          {canResume(run) && run.questions.length === 0 && <Resume runId={id} budgetUsd={run.budgetUsd} />}
          <Decisions run={run} />
        </div>
        <p class="faint">
          {word(run.workflow)} <Subject run={run} /> · <span class="id">{id}</span>
          {isRunning && ` · ${label(run.phase)}`}
        </p>
      </header>
      <Outcome run={run} />
      {run.questions.length > 0 && (
        <Section title={t('Questions')}>
          <div class="panel padded">
            <Answer runId={id} questions={run.questions} />
          </div>
        </Section>
      )}
      <div class="panel stats">
        <Stat label={t('Score')}>
          <Score score={run.score ?? scored?.score ?? null} passed={scored?.passed} />
        </Stat>
        <SpendStat usage={run} budgetUsd={run.budgetUsd} />
        <Stat label={t('Tokens')}>{count(run.tokens)}</Stat>
        <Stat label={t('Time')}>{duration(workingTime(run, now)(now))}</Stat>
      </div>
      <Evidence run={run} />
      <Gates rounds={run.rounds} />
      {run.jobs.length > 0 && (
        <Section title={t('Jobs')} total={run.jobs.length}>
          <JobTable jobs={run.jobs} />
        </Section>
      )}
      <Timeline run={run} now={now} />
      {run.work && <Changes key={run.work} run={run} />}
      {run.log.length > 0 && (
        <Section title={t('Log')}>
          <pre class="output">
            {run.log.map(({ at, text }) => `${new Date(at).toTimeString().slice(0, 8)}  ${text}`).join('\n')}
          </pre>
        </Section>
      )}
    </Sheet>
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

function Outcome({ run }: { run: Run }) {
  const { message, notes, files, issues, rounds } = run;
  // A gate shows its own issues.
  const reasons = rounds.length ? [] : issues.map(({ text }) => text);
  const documents = files.filter(isDocument);
  if (!message && notes.length === 0) return null;
  return (
    <Notice tone={message ? toneOf(stateOf(run)) : 'plain'}>
      <Message text={[message ?? [], reasons, notes].flat().join('\n')} />
      {documents.map((path) => (
        <a key={path} class="chip" href={href('documents', { path })}>
          {path}
        </a>
      ))}
    </Notice>
  );
}

function Changes({ run: { runId, isDiffBehind, status } }: { run: Run }) {
  const query = useQuery('ui_run_diff', { run: runId }, []);
  const why =
    status === 'running'
      ? "The coder's turn is going on, so its latest edits are not shown yet."
      : "The coder's last turn was cut short. Its edits are in the files, and not shown here.";
  return (
    <Section title={t('Diff')}>
      {isDiffBehind && <Notice tone="warn">{t(why)}</Notice>}
      {query.data ? <Diff patch={query.data.patch} /> : <Pending query={query} />}
    </Section>
  );
}

/** A job's journal may be in another checkout, where only the fleet looks. */
function stop({ runId, job }: Run): Promise<unknown> {
  return job
    ? change('fleet_stop', { ticket_id: job.ticket_id, project: job.project })
    : change('workflow_stop', { run: runId });
}
