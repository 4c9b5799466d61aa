import { useLayoutEffect } from 'preact/hooks';

/** Binds single keys by their place on the keyboard, so that they work in a Russian layout too. */
export function useKeys(handlers: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).closest('input, textarea, select');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
      const handler = handlers[(event.shiftKey ? 'Shift+' : '') + event.code] ?? handlers[event.key];
      if (!handler) return;
      event.preventDefault();
      handler();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}
