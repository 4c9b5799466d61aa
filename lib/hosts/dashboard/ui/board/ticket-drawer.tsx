import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { fromSpendFields } from '../../../../runs/spend.ts';
import type { Stage } from '../../../../tickets/stages.ts';
import { PRIORITIES, STATUSES } from '../../../../tickets/ticket.ts';
import { change, inOrder, orToast, toast } from '../core/actions.ts';
import { BY } from '../core/api.ts';
import { cost } from '../core/format.ts';
import { type Phrase, t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, setParams } from '../core/route.ts';
import { isDocument } from '../documents/paths.ts';
import { Button, Field, Select } from '../parts/controls.tsx';
import { confirmFirst, Dialog, FormDialog, modal } from '../parts/dialog.tsx';
import { Badge, TicketChip, toneOfStage } from '../parts/indicators.tsx';
import { Message, Notice, Pending, Section, Spacer } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { editorOf } from './editing.ts';
import { TicketForm } from './ticket-form.tsx';
import { Activity, Artifacts, Todos } from './ticket-records.tsx';
import type { TicketProps } from './types.ts';

export function TicketDrawer({ id, project }: { id: string; project?: string }) {
  const query = useQuery('ui_ticket', { project, ticket_id: id }, ['tickets', 'runs']);
  const ticket = query.data;
  const close = () => setParams({ ticket: undefined });
  const about = { project, ticket_id: id, by: BY };
  const shown = useMemo(
    (): TicketProps | undefined =>
      ticket && {
        ticket,
        project,
        edit: editorOf(project, ticket),
        run: (operation, input) => inOrder(() => change(operation, { ...about, ...input })),
      },
    [ticket],
  );
  const dispatch = async () => {
    await shown?.run('fleet_dispatch');
    toast(t('The fleet has taken {id}.', { id }));
  };
  return (
    <Dialog label={id} kind="drawer" onClose={close}>
      <div tabIndex={-1}>
        <header class="page-header">
          <Button kind="quiet" icon="close" label={t('Close')} onClick={close} />
          <span class="id">{id}</span>
          {ticket?.archived && <span class="badge plain">{t('Archived')}</span>}
          <Spacer />
          <Button
            icon="edit"
            disabled={!ticket}
            onClick={() => modal.set(<TicketForm project={project} ticket={ticket} />)}
          >
            {t('Edit')}
          </Button>
          <Button kind="primary" icon="play" disabled={!ticket || ticket.status === 'done'} onClick={dispatch}>
            {t('Dispatch')}
          </Button>
        </header>
        {shown ? (
          <div class="ticket">
            <TicketBody {...shown} />
            <aside>
              <TicketFields {...shown} />
              <TicketActions {...shown} />
            </aside>
          </div>
        ) : (
          <Pending query={query} />
        )}
      </div>
    </Dialog>
  );
}

function TicketBody(shown: TicketProps) {
  const { ticket, edit } = shown;
  const reached = ticket.status === 'done' ? Infinity : ticket.stages.indexOf(ticket.stage as Stage);
  return (
    <article>
      <h2>{ticket.title}</h2>
      {ticket.stages.length > 0 && (
        <div class="stage-progress">
          {ticket.stages.map((stage, index) => (
            <span
              key={stage}
              class={`${toneOfStage(stage)} ${index <= reached ? 'reached' : ''}`}
              title={word(stage)}
            />
          ))}
          {word(ticket.stage ?? '')}
        </div>
      )}
      {ticket.blocked && (
        <Notice tone="warn">
          <Message text={ticket.blocker ?? t('Blocked')} />
          <Button onClick={() => edit({ unblock: true })}>{t('Unblock')}</Button>
        </Notice>
      )}
      {ticket.stale && <Notice tone="warn">{ticket.stale}</Notice>}
      {ticket.description ? <Markdown text={ticket.description} /> : <p class="faint">{t('No description.')}</p>}
      {ticket.acceptance_criteria.length > 0 && (
        <Section title={t('Acceptance criteria')}>
          <Markdown text={ticket.acceptance_criteria.map((criterion) => `- ${criterion}`).join('\n')} />
        </Section>
      )}
      {ticket.sections.map(({ title, text }) => (
        <Section key={title} title={title}>
          <Markdown text={text} />
        </Section>
      ))}
      <Todos {...shown} />
      <Artifacts {...shown} />
      <Activity {...shown} />
    </article>
  );
}

function TicketFields({ ticket, project, edit }: TicketProps) {
  const { job, usage, mapped_from: source } = ticket;
  const choice = (key: 'status' | 'priority', label: Phrase, options: readonly string[]) => (
    <Select
      label={t(label)}
      value={ticket[key]}
      options={options}
      onChange={(value) => orToast(() => edit({ [key]: value }))}
    />
  );
  const moveToSprint = (sprint_id: string) =>
    sprint_id
      ? change('task_plan_sprint', { project, sprint_id, ticket_ids: [ticket.id] })
      : edit({ sprint: null, ...(ticket.status === 'sprint-backlog' && { status: 'product-backlog' }) });
  const sprint = (ticket.sprint || ticket.sprints.length > 0) && (
    <Select
      label={t('Sprint')}
      value={ticket.sprint}
      options={ticket.sprints}
      none="–"
      show={String}
      onChange={(id) => orToast(() => moveToSprint(id))}
    />
  );
  const facts: [Phrase, ComponentChildren][] = [
    ['Status', choice('status', 'Status', STATUSES)],
    ['Priority', choice('priority', 'Priority', PRIORITIES)],
    ['Type', word(ticket.type)],
    ['Role', word(ticket.role)],
    ['Assignee', ticket.assignee],
    ['Sprint', sprint],
    ['Points', ticket.story_points],
    ['Epic', ticket.epic],
    ['Labels', ticket.labels.join(', ')],
    ['Depends on', ticket.depends_on.length && ticket.depends_on.map((id) => <TicketChip key={id} id={id} />)],
    ['Model', ticket.model],
    ['Cost of all tries', usage ? cost(usage) : job ? cost(fromSpendFields(job)) : '–'],
    [
      'Job',
      job && (
        <a href={href('runs', { run: job.run_id })}>
          <Badge state={job.state} />
        </a>
      ),
    ],
    [
      'Source',
      source && isDocument(source) ? <a href={href('documents', { path: source })}>{source.split('/')[1]}</a> : source,
    ],
  ];
  return (
    <dl>
      {facts.map(([label, value]) =>
        value ? (
          <div key={label}>
            <dt>{t(label)}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

function TicketActions({ ticket, edit, run }: TicketProps) {
  const withReason = (key: 'block' | 'pass_stage' | 'send_back', title: Phrase) => {
    const ask = () =>
      modal.set(
        <FormDialog
          title={`${t(title)}: ${ticket.id}`}
          submit={t(title)}
          onSubmit={(values) => edit({ [key]: values.text('reason') })}
        >
          <Field label={t('Reason')}>{(id) => <input id={id} name="reason" required />}</Field>
        </FormDialog>,
      );
    return <Button onClick={ask}>{t(title)}</Button>;
  };
  const archive = () =>
    confirmFirst(
      t('Archive {id}?', { id: ticket.id }),
      t('Archive'),
      t('It leaves the board, and still counts as a dependency.'),
      () => run('task_archive'),
    );
  const { stage, stages, status } = ticket;
  const hasNext = stage !== null && stage !== stages.at(-1);
  return (
    <div class="stack">
      {hasNext && ['in-review', 'done'].includes(status) && (
        <Button onClick={() => edit({ advance: true })}>{t('Advance')}</Button>
      )}
      {hasNext && withReason('pass_stage', 'Skip the stage')}
      {stage && stage !== stages[0] && withReason('send_back', 'Send back')}
      {!ticket.blocked && status !== 'done' && withReason('block', 'Block')}
      {ticket.archived ? (
        <Button onClick={() => run('task_restore')}>{t('Restore')}</Button>
      ) : (
        <Button onClick={archive}>{t('Archive')}</Button>
      )}
    </div>
  );
}
