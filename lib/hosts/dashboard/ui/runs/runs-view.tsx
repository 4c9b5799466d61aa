import { useEffect, useState } from 'preact/hooks';
import { ago, cost, useNow } from '../core/format.ts';
import { label, t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, setParams, useRoute } from '../core/route.ts';
import { Button } from '../parts/controls.tsx';
import { Dot, Score } from '../parts/indicators.tsx';
import { Empty, PageHeader, Pending, Spacer, Warnings } from '../parts/layout.tsx';
import { stateOf, titleOf } from './describe.ts';
import { RunDetail } from './run-detail.tsx';
import { openStartForm } from './start-form.tsx';

export function RunsView() {
  return (
    <>
      <PageHeader title={t('Runs')}>
        <Spacer />
        <Button kind="primary" icon="play" onClick={() => openStartForm()}>
          {t('Start a run')}
        </Button>
      </PageHeader>
      <RunList />
    </>
  );
}

function RunList() {
  const { params } = useRoute();
  const [limit, setLimit] = useState(50);
  const query = useQuery('ui_runs', { limit }, ['runs']);
  const now = useNow(30_000);
  const latest = query.data?.runs[0]?.runId;
  // A run that starts later must not take the place of the one being read.
  useEffect(() => {
    if (latest && !params.run) setParams({ run: latest });
  }, [latest, params.run]);
  if (!query.data) return <Pending query={query} />;
  const { runs, total, warnings } = query.data;
  if (total === 0) {
    return (
      <Empty
        icon="runs"
        title={t('No runs yet')}
        text={t('Every run shows here as it happens, whether it started in a chat, a terminal or this page.')}
      />
    );
  }
  return (
    <>
      <Warnings warnings={warnings} />
      <div class="split">
        <nav class="list" aria-label={t('Runs')}>
          {runs.map((run) => (
            <a
              key={run.runId}
              class="item run"
              href={href('runs', { run: run.runId })}
              aria-current={run.runId === params.run}
            >
              <Dot state={stateOf(run)} />
              <span class="clipped">{titleOf(run)}</span>
              {run.score === null ? <span /> : <Score score={run.score} />}
              <small class="clipped">
                {word(run.workflow)} {run.workflow === 'job' && run.subject} ·{' '}
                {run.status === 'running' ? label(run.phase) : ago(run.startedAt, now)}
              </small>
              <small>{cost(run)}</small>
            </a>
          ))}
          {total > limit && (
            <Button kind="quiet" onClick={() => setLimit(limit * 2)}>
              {t('{n} more', { n: total - limit })}
            </Button>
          )}
        </nav>
        {params.run && <RunDetail key={params.run} id={params.run} />}
      </div>
    </>
  );
}
