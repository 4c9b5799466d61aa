import { t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, useRoute } from '../core/route.ts';
import { Button, Tabs } from '../parts/controls.tsx';
import { Dot } from '../parts/indicators.tsx';
import { PageHeader, Pending, Spacer, Warnings } from '../parts/layout.tsx';
import { openStartForm } from '../runs/start-form.tsx';
import { Welcome } from '../welcome.tsx';
import { DependencyGraph } from './dependency-graph.tsx';
import { Reader } from './reader.tsx';
import { Traceability } from './traceability.tsx';
import type { Entry } from './types.ts';

export function DocumentsView() {
  const { mode, path } = useRoute().params;
  return (
    <>
      <PageHeader title={t('Documents')}>
        <Tabs
          tabs={[
            { label: t('Read'), icon: 'document', href: href('documents'), current: !mode },
            {
              label: t('Dependencies'),
              icon: 'graph',
              href: href('documents', { mode: 'graph' }),
              current: mode === 'graph',
            },
            {
              label: t('Traceability'),
              icon: 'table',
              href: href('documents', { mode: 'trace' }),
              current: mode === 'trace',
            },
          ]}
        />
        <Spacer />
        <Button kind="primary" icon="plus" onClick={() => openStartForm('task')}>
          {t('New task')}
        </Button>
      </PageHeader>
      {mode === 'trace' ? <Traceability /> : <DocumentBrowser asGraph={mode === 'graph'} path={path} />}
    </>
  );
}

function DocumentBrowser({ asGraph, path }: { asGraph: boolean; path?: string }) {
  const query = useQuery('ui_documents', {}, ['documents', 'tickets', 'runs']);
  const documents = query.data;
  if (!documents) return <Pending query={query} />;
  if (documents.paths.length === 0) return <Welcome />;
  if (asGraph) return <DependencyGraph tasks={documents.tasks} />;

  const { features, tasks, paths } = documents;
  const entries = [...features, ...tasks];
  const owners = new Map(entries.flatMap((entry) => [entry.path, ...entry.companions].map((each) => [each, entry])));
  const open = path ?? entries[0]?.path ?? paths[0] ?? '';
  const owner = owners.get(open);
  const standalone = tasks.filter(({ feature }) => !feature);
  const others = paths.filter((each) => !owners.has(each));
  const row = (entry: Entry, nested = false) => (
    <a
      key={entry.path}
      class={`item ${nested ? 'nested' : ''}`}
      href={href('documents', { path: entry.path })}
      aria-current={entry === owner}
    >
      <Dot state={entry.attention ?? entry.state} />
      <span class="clipped">{entry.title}</span>
      <Spacer />
      <span class="id">{entry.id}</span>
    </a>
  );
  return (
    <>
      <Warnings warnings={documents.warnings} />
      <div class="split">
        <nav class="list" aria-label={t('Documents')}>
          {features.length > 0 && <h2>{t('Features')}</h2>}
          {features.map((feature) => [
            row(feature),
            tasks.filter((task) => task.feature === feature.path).map((task) => row(task, true)),
          ])}
          {standalone.length > 0 && <h2>{t('Tasks')}</h2>}
          {standalone.map((task) => row(task))}
          {others.length > 0 && <h2>{t('Other')}</h2>}
          {others.map((each) => (
            <a key={each} class="item" href={href('documents', { path: each })} aria-current={each === open}>
              <span class="clipped muted" title={each}>
                {each.split('/')[1]}
              </span>
            </a>
          ))}
        </nav>
        <Reader key={open} path={open} owner={owner} />
      </div>
    </>
  );
}
