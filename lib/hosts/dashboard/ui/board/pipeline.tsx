import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isStage, isVerification, pairOf, STAGES, type Stage, stageNumber } from '../../../../tickets/stages.ts';
import { count } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { hrefWith } from '../core/route.ts';
import { Arrowhead, Icon } from '../parts/icon.tsx';
import { Dot, toneOfStage } from '../parts/indicators.tsx';
import { Spacer } from '../parts/layout.tsx';
import { useMoving } from './moving.ts';
import type { Board } from './types.ts';

const TICKETS_SHOWN = 3;
const [BOX_HEIGHT, ROW_HEIGHT, MARGIN] = [106, 128, 20];
const HEIGHT = 4 * ROW_HEIGHT + BOX_HEIGHT;

type BoxOf = ReturnType<typeof layoutAt>;

/** The ten stages as a V: definition down the left, and verification up the right. */
export function Pipeline({ board }: { board: Board }) {
  const stages = board.columns.flatMap(({ name, total, cards }) =>
    isStage(name) ? { name, total, cards: cards.slice(0, TICKETS_SHOWN) } : [],
  );
  const unstaged = board.columns.reduce((sum, { name, total }) => sum + (isStage(name) ? 0 : total), 0);
  const moving = useMoving({ ...board, columns: stages });
  const [canvas, width] = useWidth();
  const boxOf = layoutAt(width);
  return (
    <div class="pipeline">
      <div class="legs">
        <span class="tinted defines">{t('Definition')} ↘</span>
        <span class="legend">
          <i class="pair" /> {t('verifies')} <i class="send-back" /> {t('sent back')}
          {unstaged > 0 && <a href={hrefWith({ mode: undefined })}>{t('Without a stage: {n}', { n: unstaged })}</a>}
        </span>
        <span class="tinted verifies">↗ {t('Verification')}</span>
      </div>
      <div ref={canvas} class="canvas" style={{ height: `${HEIGHT}px` }}>
        <Connectors boxOf={boxOf} sendBacks={board.sendBacks} />
        {stages.map(({ name, total, cards }) => {
          const { left, right, top } = boxOf(name);
          const style = { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${BOX_HEIGHT}px` };
          return (
            <section
              key={name}
              class={`stage-box ${toneOfStage(name)} ${total ? '' : 'vacant'}`}
              style={style}
              aria-label={word(name)}
              {...moving.columnProps(name)}
            >
              <a class="heading" href={hrefWith({ mode: undefined, stage: name })}>
                <span class="step-number">{stageNumber(name)}</span>
                <h2 class="clipped">{word(name)}</h2>
                <Spacer />
                <span class="count nowrap">
                  {total > cards.length ? t('{n} more', { n: total - cards.length }) : count(total)}
                </span>
              </a>
              {cards.map((card) => (
                <a
                  key={card.id}
                  class="stage-ticket"
                  href={hrefWith({ ticket: card.id })}
                  title={card.trouble ?? card.title}
                  {...moving.cardProps(card)}
                >
                  {card.trouble ? <Icon name="alert" /> : <Dot state={card.status} />}
                  <span class="id">{card.id}</span>
                  <span class="clipped">{card.title}</span>
                </a>
              ))}
            </section>
          );
        })}
      </div>
    </div>
  );
}

function Connectors({ boxOf, sendBacks }: { boxOf: BoxOf; sendBacks: Board['sendBacks'] }) {
  return (
    <svg class="connectors" role="img" aria-label={t('Send-backs')}>
      <Arrowhead kind="flow" />
      <Arrowhead kind="send-back" />
      {STAGES.slice(0, 5).map((stage) => (
        <path
          key={stage}
          class="pair"
          d={`M${boxOf(stage).right} ${boxOf(stage).middle}H${boxOf(pairOf(stage)).left}`}
        />
      ))}
      {STAGES.slice(1).map((to, index) => (
        <path key={to} class="flow" d={flow(boxOf(STAGES[index] as Stage), boxOf(to))} marker-end="url(#flow)" />
      ))}
      {sendBacks.map(({ from, to, count }) => {
        const { path, x, y } = sendBackCurve(boxOf(from), boxOf(to));
        return (
          <g key={from + to} class="send-back">
            <title>{`${word(from)} → ${word(to)}: ${count}`}</title>
            <path d={path} marker-end="url(#send-back)" />
            <rect x={x - 13} y={y - 9} width="26" height="18" rx="9" />
            <text x={x} y={y + 4}>
              {count > 99 ? '99+' : count}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

type Box = ReturnType<BoxOf>;

function layoutAt(width: number) {
  const [boxWidth, gap] = [width * 0.23, width * 0.07];
  const indent = ((width - gap) / 2 - boxWidth - MARGIN) / 4;
  return (stage: Stage) => {
    const onRight = isVerification(stage);
    const row = stageNumber(onRight ? pairOf(stage) : stage) - 1;
    const left = onRight ? width - MARGIN - row * indent - boxWidth : MARGIN + row * indent;
    const [right, top] = [left + boxWidth, row * ROW_HEIGHT];
    return { onRight, left, right, top, bottom: top + BOX_HEIGHT, middle: top + BOX_HEIGHT / 2 };
  };
}

function flow(from: Box, to: Box): string {
  if (from.top === to.top) return `M${from.right} ${from.bottom - 20}H${to.left}`;
  const x = (from.left + from.right + to.left + to.right) / 4;
  return from.top < to.top ? `M${x} ${from.bottom}V${to.top}` : `M${x} ${from.top}V${to.bottom}`;
}

/** A send-back's curve and the place of its label: across the V between the legs, or round the outside within one. */
function sendBackCurve(from: Box, to: Box) {
  const across = from.onRight !== to.onRight;
  const edge = ({ onRight, left, right }: Box) => (onRight === across ? left : right);
  const lift = across ? -24 : 12;
  const [x1, y1, x2, y2] = [edge(from), from.middle + lift, edge(to), to.middle + lift];
  const outside = from.onRight ? Math.max(x1, x2) + 36 : Math.min(x1, x2) - 36;
  const bend = across ? (x1 + x2) / 2 : outside;
  return {
    path: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`,
    x: (x1 + x2 + 6 * bend) / 8,
    y: (y1 + y2) / 2,
  };
}

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(1000);
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}
