import type { TargetedDragEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Card } from '../../../../queries/board.ts';
import { change, orToast } from '../core/actions.ts';
import { BY } from '../core/api.ts';
import { useKeys } from '../core/keys.ts';
import { useTouchDrag } from './touch-drag.ts';
import type { Board } from './types.ts';

export type Moving = ReturnType<typeof useMoving>;

/** Moves tickets between the board's columns, by mouse, by touch and by keys. */
export function useMoving({ project, by, columns }: Board) {
  // The card is kept as it was when picked up, so that a change during the drag is noticed.
  const dragged = useRef<Card | null>(null);
  const followed = useRef<{ id: string; column: string } | null>(null);
  const [hovered, setHovered] = useState<string | null>(null);
  const [saving, setSaving] = useState<string | null>(null);

  const move = async ({ id, revision, ...card }: Card, column: string) => {
    if (column === (card[by] ?? '')) return;
    setSaving(id);
    await orToast(() =>
      change('ui_edit_ticket', {
        project,
        ticket_id: id,
        revision,
        seen: { [by]: card[by] },
        by: BY,
        [by]: column || null,
      }),
    );
    setSaving(null);
  };

  const focused = () => {
    const id = (document.activeElement as HTMLElement | null)?.dataset.ticket;
    const column = columns.findIndex(({ cards }) => cards.some((card) => card.id === id));
    const cards = columns[column]?.cards ?? [];
    const row = cards.findIndex((card) => card.id === id);
    return { column, row, cards, card: cards[row] };
  };
  const moveFocus = (across: number, down: number) => () => {
    const { column, row, cards, card } = focused();
    if (!card) return focus(columns.flatMap(({ cards }) => cards)[0]?.id);
    const beyond = across < 0 ? columns.slice(0, column).reverse() : columns.slice(column + 1);
    const target = across ? (beyond.find(({ cards }) => cards.length > 0)?.cards ?? []) : cards;
    focus(target[Math.min(row + down, target.length - 1)]?.id);
  };
  const moveCard = (across: number) => () => {
    const { column, card } = focused();
    const target = columns[column + across];
    if (!card || !target || saving) return;
    followed.current = { id: card.id, column: target.name };
    move(card, target.name);
  };
  useKeys({
    ArrowUp: moveFocus(0, -1),
    ArrowDown: moveFocus(0, 1),
    ArrowLeft: moveFocus(-1, 0),
    ArrowRight: moveFocus(1, 0),
    'Shift+ArrowLeft': moveCard(-1),
    'Shift+ArrowRight': moveCard(1),
  });

  // A card in another column is a new element, which the focus must follow.
  useLayoutEffect(() => {
    const { id, column } = followed.current ?? {};
    if (!columns.some(({ name, cards }) => name === column && cards.some((card) => card.id === id))) return;
    followed.current = null;
    focus(id);
  }, [columns]);

  const drop = (column: string | null) => {
    const card = dragged.current;
    dragged.current = null;
    setHovered(null);
    if (card && column !== null) move(card, column);
  };
  const touchProps = useTouchDrag<Card>({
    onLift(card) {
      dragged.current = card;
      setHovered(card[by] ?? null);
    },
    onOver: setHovered,
    onDrop: drop,
  });

  return {
    cardProps: (card: Card) => ({
      'data-ticket': card.id,
      'aria-busy': saving === card.id,
      draggable: true,
      onDragStart() {
        dragged.current = card;
      },
      onDragEnd: () => drop(null),
      ...touchProps(card),
    }),
    columnProps: (column: string) => ({
      'data-column': column,
      'data-hovered': hovered === column,
      onDragOver(event: TargetedDragEvent<HTMLElement>) {
        if (!dragged.current) return;
        event.preventDefault();
        setHovered(column);
      },
      onDrop(event: TargetedDragEvent<HTMLElement>) {
        event.preventDefault();
        drop(column);
      },
    }),
  };
}

function focus(id: string | undefined): void {
  if (id) document.querySelector<HTMLElement>(`[data-ticket="${CSS.escape(id)}"]`)?.focus();
}
