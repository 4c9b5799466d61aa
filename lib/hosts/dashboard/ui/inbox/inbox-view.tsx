import type { ComponentChildren } from 'preact';
import { change, toast } from '../core/actions.ts';
import { BY, type Output } from '../core/api.ts';
import { ago, cost } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, hrefWith } from '../core/route.ts';
import { Landed } from '../fleet/landed.tsx';
import { Button } from '../parts/controls.tsx';
import { DraftField } from '../parts/draft-field.tsx';
import { Message, PageHeader, Pending, Section, Sheet, Spacer } from '../parts/layout.tsx';
import { AcceptAsItIs, Answer } from '../runs/decisions.tsx';
import { solvedCount } from '../runs/eval-report.tsx';

type Inbox = Output<'ui_inbox'>;

export const useInbox = () => useQuery('ui_inbox', {}, ['runs', 'tickets']);

/** What waits for a person, then the landed work and the eval reports. `App` shows the permission requests. */
export function InboxView() {
  const query = useInbox();
  return (
    <>
      <PageHeader title={t('Inbox')} />
      <Sheet>
        {query.data ? <Waiting inbox={query.data} /> : <Pending query={query} />}
        <Landed />
        <List title={t('Eval reports')} total={query.data?.evals.length}>
          {query.data?.evals.map((run) => (
            <RunItem key={run.runId} run={run} />
          ))}
        </List>
      </Sheet>
    </>
  );
}

function Waiting({ inbox: { total, questions, blocked, blockedTotal, shortfalls } }: { inbox: Inbox }) {
  if (total === 0) return <p class="panel blank">{t('Nothing waits for your answer.')}</p>;
  return (
    <>
      <List title={t('Questions')} total={questions.length}>
        {questions.map(({ runId, subject, title, questions }) => (
          <Item key={runId} name={subject} title={title} address={href('runs', { run: runId })}>
            <Answer runId={runId} questions={questions} />
          </Item>
        ))}
      </List>
      <List title={t('Blocked tickets')} total={blockedTotal}>
        {blocked.map((ticket) => (
          <BlockedTicket key={`${ticket.project} ${ticket.id}`} ticket={ticket} />
        ))}
        {blockedTotal > blocked.length && (
          <a class="link" href={href('board', { attention: 'yes' })}>
            {t('{n} more', { n: blockedTotal - blocked.length })}
          </a>
        )}
      </List>
      <List title={t('Fell short')} total={shortfalls.length}>
        {shortfalls.map((run) => (
          <RunItem key={run.runId} run={run} />
        ))}
      </List>
    </>
  );
}

function BlockedTicket({ ticket: { project, id, title, trouble, failedRun } }: { ticket: Inbox['blocked'][number] }) {
  const about = { project, ticket_id: id, by: BY };
  const unblock = async (comment?: string) => {
    if (comment) await change('task_add_comment', { ...about, comment });
    await change('task_clear_blocked', about);
    toast(t('{id} is ready for the fleet.', { id }));
  };
  return (
    <Item name={id} title={title} address={hrefWith({ ticket: id, project })}>
      <Message text={trouble ?? ''} />
      <DraftField
        name={`unblock ${project} ${id}`}
        label={t('Tell the next agent what to do')}
        submit={t('Send and unblock')}
        onSend={unblock}
      />
      <div class="row wraps">
        <Button onClick={() => unblock()}>{t('Unblock')}</Button>
        {failedRun && <AcceptAsItIs task={id} project={project} />}
        {failedRun && (
          <a class="button quiet" href={href('runs', { run: failedRun })}>
            {t('Details')}
          </a>
        )}
      </div>
    </Item>
  );
}

function RunItem({ run }: { run: Inbox['evals'][number] }) {
  const aside = `${ago(run.startedAt)} · ${cost(run)}`;
  return (
    <Item name={run.subject} title={run.title} address={href('runs', { run: run.runId })} aside={aside}>
      {run.status !== 'passed' && <Message text={run.message} />}
      {Object.entries(run.arms ?? {}).map(([name, arm]) => (
        <p key={name}>
          <span class="mono">{name}</span> · {t('Solved')} {solvedCount(arm)}
        </p>
      ))}
    </Item>
  );
}

function List({ title, total, children }: { title: string; total?: number; children: ComponentChildren }) {
  return total ? (
    <Section title={title} total={total}>
      {children}
    </Section>
  ) : null;
}

interface ItemProps {
  name: string;
  title: string | null;
  address: string;
  aside?: string;
  children: ComponentChildren;
}

function Item({ name, title, address, aside, children }: ItemProps) {
  return (
    <article class="panel padded stack">
      <a class="row wraps" href={address}>
        <strong class="link">{title ?? name}</strong>
        {title && <span class="id clipped">{name}</span>}
        <Spacer />
        <span class="faint">{aside}</span>
      </a>
      {children}
    </article>
  );
}
