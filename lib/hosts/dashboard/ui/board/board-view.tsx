import { useRef, useState } from 'preact/hooks';
import { PRIORITIES, TYPES } from '../../../../tickets/ticket.ts';
import { t, word } from '../core/i18n.ts';
import { useKeys } from '../core/keys.ts';
import { useQuery } from '../core/live.ts';
import { go, href, hrefWith, type Params, setParams, useRoute } from '../core/route.ts';
import { Button, Select, Tabs } from '../parts/controls.tsx';
import { modal } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { Empty, PageHeader, Pending, Spacer, Warnings } from '../parts/layout.tsx';
import { ProjectSwitch } from '../parts/projects.tsx';
import { Welcome } from '../welcome.tsx';
import { Kanban } from './kanban.tsx';
import { Pipeline } from './pipeline.tsx';
import { confirmClosing, SprintForm } from './sprint-form.tsx';
import { TicketForm } from './ticket-form.tsx';
import type { Board } from './types.ts';

const PAGE = 25;
const FILTERS = ['search', 'sprint', 'stage', 'priority', 'type', 'role', 'label', 'attention'];

export function BoardView() {
  const { params, project } = useRoute();
  const { mode, search, sprint, stage, priority, type, role, label, attention } = params;
  const [limit, setLimit] = useState(PAGE);
  const filters = { search, sprint, stage, priority, type, role, label, attention: Boolean(attention) };
  const archived = mode === 'archive';
  const query = useQuery(
    'ui_board',
    { project, ...filters, columns: mode === 'v' ? 'stage' : 'status', archived, limit },
    ['tickets'],
  );
  const board = query.data;
  const create = () => modal.set(<TicketForm project={board?.project} />);
  useKeys({ KeyC: create, KeyV: () => setParams({ mode: mode === 'v' ? undefined : 'v' }) });

  return (
    <>
      <PageHeader title={t('Board')}>
        {board && <ProjectSwitch of={board} onChange={(project) => go(href('board', { project, mode }))} />}
        <Tabs
          tabs={[
            { label: t('Kanban'), icon: 'board', href: hrefWith({ mode: undefined }), current: !mode },
            { label: t('Pipeline'), icon: 'pipeline', href: hrefWith({ mode: 'v' }), current: mode === 'v' },
            { label: t('Archived'), icon: 'archive', href: hrefWith({ mode: 'archive' }), current: archived },
          ]}
        />
        <Spacer />
        <Button icon="sprint" disabled={!board?.total} onClick={() => board && modal.set(<SprintForm board={board} />)}>
          {t('Plan a sprint')}
        </Button>
        <Button kind="primary" icon="plus" onClick={create}>
          {t('New ticket')}
        </Button>
      </PageHeader>
      {!board ? (
        <Pending query={query} />
      ) : (
        <>
          <Warnings warnings={board.warnings} />
          {board.total === 0 && !archived ? (
            <NoTickets />
          ) : (
            <>
              <Filters board={board} params={params} />
              <Attention board={board} />
              {board.by === 'stage' ? (
                <Pipeline board={board} />
              ) : (
                <Kanban board={board} onMore={() => setLimit(limit * 2)} />
              )}
            </>
          )}
        </>
      )}
    </>
  );
}

function Filters({ board, params }: { board: Board; params: Params }) {
  const searchBox = useRef<HTMLInputElement>(null);
  const focusSearch = () => searchBox.current?.select();
  useKeys({ '/': focusSearch, Slash: focusSearch });
  const sprint = board.sprints.find(({ id }) => id === params.sprint);
  const filter = (key: string, label: string, options: readonly string[], show = word) =>
    (options.length > 0 || params[key]) && (
      <Select
        label={label}
        none={label}
        value={params[key]}
        options={options}
        show={show}
        onChange={(value) => setParams({ [key]: value })}
      />
    );
  return (
    <div class="toolbar">
      <label class="search">
        <Icon name="search" />
        <input
          ref={searchBox}
          type="search"
          placeholder={t('Search tickets')}
          aria-label={t('Search tickets')}
          value={params.search ?? ''}
          onInput={({ currentTarget }) => setParams({ search: currentTarget.value })}
          onKeyDown={({ key }) => key === 'Enter' && document.querySelector<HTMLElement>('[data-ticket]')?.focus()}
        />
        <kbd>/</kbd>
      </label>
      {filter(
        'sprint',
        t('Sprint'),
        board.sprints.map(({ id }) => id),
        String,
      )}
      {filter('priority', t('Priority'), PRIORITIES)}
      {filter('type', t('Type'), TYPES)}
      {filter('role', t('Role'), board.roles)}
      {filter('label', t('Label'), board.labels, String)}
      {filter('stage', t('Stage'), [])}
      {FILTERS.some((key) => params[key]) && (
        <Button
          kind="quiet"
          icon="close"
          onClick={() => setParams(Object.fromEntries(FILTERS.map((key) => [key, ''])))}
        >
          {t('Clear')}
        </Button>
      )}
      <Spacer />
      {sprint?.goal && <span class="clipped muted">{sprint.goal}</span>}
      {sprint?.status === 'active' && (
        <Button onClick={() => confirmClosing(board.project, sprint.id)}>{t('Close the sprint')}</Button>
      )}
      <span class="faint nowrap">{t('{shown} of {total}', { shown: board.matching, total: board.total })}</span>
    </div>
  );
}

function Attention({ board: { attention } }: { board: Board }) {
  if (attention.total === 0) return null;
  return (
    <section class="attention" aria-label={t('Needs you')}>
      <a class="heading" href={hrefWith({ attention: 'yes' })}>
        <Icon name="alert" />
        {t('Needs you')}
        <span class="badge warn">{attention.total}</span>
      </a>
      <div>
        {attention.cards.map(({ id, title, trouble }) => (
          <a key={id} href={hrefWith({ ticket: id })}>
            <span class="id">{id}</span>
            <strong class="clipped">{title}</strong>
            <span class="clipped muted">{trouble}</span>
          </a>
        ))}
      </div>
    </section>
  );
}

function NoTickets() {
  const { data } = useQuery('ui_summary', {}, ['documents']);
  if (!data) return null;
  if (data.documents === 0) return <Welcome />;
  return (
    <Empty
      icon="board"
      title={t('No tickets yet')}
      text={t('Turn a task or a feature into tickets, or create one by hand.')}
    >
      <a class="button" href={href('documents')}>
        {t('Open the documents')}
      </a>
    </Empty>
  );
}
