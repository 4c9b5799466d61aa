import type { Card } from '../../../../queries/board.ts';
import { count } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { hrefWith } from '../core/route.ts';
import { Button } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { Dot, Priority, toneOfStage } from '../parts/indicators.tsx';
import { Spacer } from '../parts/layout.tsx';
import { type Moving, useMoving } from './moving.ts';
import type { Board } from './types.ts';

export function Kanban({ board, onMore }: { board: Board; onMore(): void }) {
  const moving = useMoving(board);
  return (
    <div class="kanban">
      {board.columns.map(({ name, total, cards }) => (
        <section
          key={name}
          class={`column ${total ? '' : 'vacant'}`}
          aria-label={word(name)}
          {...moving.columnProps(name)}
        >
          <header>
            <Dot state={name} />
            <h2>{word(name)}</h2>
            <span class="count">{count(total)}</span>
          </header>
          <div class="cards">
            {cards.map((card) => (
              <TicketCard key={card.id} card={card} moving={moving} />
            ))}
            {total > cards.length && (
              <Button kind="quiet" onClick={onMore}>
                {t('{n} more', { n: total - cards.length })}
              </Button>
            )}
          </div>
        </section>
      ))}
    </div>
  );
}

function TicketCard({ card, moving }: { card: Card; moving: Moving }) {
  const { id, title, type, status, stage, priority, labels, assignee, story_points, trouble, todos, sendBacks } = card;
  return (
    <a class={`card ${trouble ? 'troubled' : ''}`} href={hrefWith({ ticket: id })} {...moving.cardProps(card)}>
      <div class="meta">
        <Priority priority={priority} />
        <span class="id">{id}</span>
        <Spacer />
        {sendBacks > 0 && (
          <span class="tinted warn" title={t('Send-backs')}>
            <Icon name="back" />
            {sendBacks}
          </span>
        )}
        {todos.total > 0 && (
          <span title={t('Todos')}>
            <Icon name="todo" />
            {todos.done}/{todos.total}
          </span>
        )}
        {assignee && status !== 'done' ? (
          <span class="clipped">@{assignee}</span>
        ) : (
          story_points > 0 && <span class="clipped">{t('{n} pt', { n: story_points })}</span>
        )}
      </div>
      <p class="title">{title}</p>
      {trouble && <p class="trouble">{trouble}</p>}
      <div class="chips">
        {type === 'bug' && <span class="chip tinted bad">{word(type)}</span>}
        {stage && status !== 'done' && <span class={`chip stage ${toneOfStage(stage)}`}>{word(stage)}</span>}
        {card.depends_on.length > 0 && status !== 'done' && (
          <span class="chip" title={card.depends_on.join(', ')}>
            {t('after {ids}', { ids: card.depends_on.slice(0, 2).join(', ') })}
            {card.depends_on.length > 2 && ` +${card.depends_on.length - 2}`}
          </span>
        )}
        {labels.slice(0, 2).map((label) => (
          <span key={label} class="chip">
            {label}
          </span>
        ))}
      </div>
    </a>
  );
}
