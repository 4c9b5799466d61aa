import { useRef } from 'preact/hooks';

/** How long a finger must rest to pick an item up. One that moves sooner is scrolling. */
const HOLD_MS = 350;

interface Handlers<Item> {
  onLift(item: Item): void;
  /** `onOver` and `onDrop` get the `data-column` under the finger. */
  onOver(column: string | null): void;
  onDrop(column: string | null): void;
}

/** Dragging by touch, which not every browser's own drag and drop supports. */
export function useTouchDrag<Item>({ onLift, onOver, onDrop }: Handlers<Item>) {
  const touch = useRef<{ timer?: ReturnType<typeof setTimeout>; isLifted?: boolean }>({});
  const end = (event: TouchEvent, column: string | null) => {
    clearTimeout(touch.current.timer);
    if (!touch.current.isLifted) return;
    touch.current = {};
    // Otherwise the touch would also open the card.
    if (event.cancelable) event.preventDefault();
    onDrop(column);
  };
  return (item: Item) => ({
    onTouchStart() {
      const lift = () => {
        touch.current.isLifted = true;
        onLift(item);
      };
      touch.current = { timer: setTimeout(lift, HOLD_MS) };
    },
    onTouchMove(event: TouchEvent) {
      if (!touch.current.isLifted) return clearTimeout(touch.current.timer);
      event.preventDefault();
      onOver(columnUnder(event));
    },
    onTouchEnd: (event: TouchEvent) => end(event, columnUnder(event)),
    onTouchCancel: (event: TouchEvent) => end(event, null),
    onContextMenu: (event: Event) => touch.current.isLifted && event.preventDefault(),
  });
}

function columnUnder({ changedTouches }: TouchEvent): string | null {
  const finger = changedTouches[0];
  const element = finger && document.elementFromPoint(finger.clientX, finger.clientY);
  return element?.closest<HTMLElement>('[data-column]')?.dataset.column ?? null;
}
