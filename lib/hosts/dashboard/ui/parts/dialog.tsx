import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { explain } from '../core/actions.ts';
import { t } from '../core/i18n.ts';
import { Store } from '../core/store.ts';
import { Button } from './controls.tsx';
import { Notice } from './layout.tsx';

/** The dialog that is open. It keeps the props that it was opened with, a ticket's revision among them. */
export const modal = new Store<ComponentChildren>(null);

interface DialogProps {
  label: string;
  kind?: 'modal' | 'drawer';
  onClose?(): void;
  children: ComponentChildren;
}

/** The browser's own dialog, which keeps the focus inside, gives it back, and closes on Esc. */
export function Dialog({ label, kind = 'modal', onClose = () => modal.set(null), children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={kind}
      aria-label={label}
      onCancel={onClose}
      // The browser lets a page refuse only the first `cancel`, but any number of keys.
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || event.isComposing) return;
        event.preventDefault();
        onClose();
      }}
      // A click outside closes only the drawer, so that a stray one throws no form away.
      onMouseDown={({ target }) => kind === 'drawer' && target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

interface FormDialogProps {
  title: string;
  submit: string;
  danger?: boolean;
  /** The dialog closes when this succeeds. When it fails, the dialog says why and keeps what was typed. */
  onSubmit(values: FormValues): Promise<unknown>;
  children: ComponentChildren;
}

export class FormValues extends FormData {
  text(name: string): string {
    return String(this.get(name) ?? '').trim();
  }

  list(name: string, separator: RegExp): string[] {
    return this.text(name)
      .split(separator)
      .flatMap((item) => item.trim() || []);
  }

  number(name: string): number | undefined {
    return this.text(name) ? Number(this.text(name)) : undefined;
  }
}

export function FormDialog({ title, submit, danger, onSubmit, children }: FormDialogProps) {
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const isEdited = useRef(false);
  const send = async (form: HTMLFormElement) => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await onSubmit(new FormValues(form));
      modal.set(null);
    } catch (error) {
      setState({ problem: explain(error) });
    }
  };
  const leave = () => (!isEdited.current || confirm(t('Discard what you typed?'))) && modal.set(null);
  return (
    <Dialog label={title} onClose={leave}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send(event.currentTarget);
        }}
        onInput={() => {
          isEdited.current = true;
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.requestSubmit();
        }}
      >
        <h2>{title}</h2>
        {children}
        {state.problem && <Notice tone="bad">{state.problem}</Notice>}
        <footer>
          <Button onClick={() => modal.set(null)}>{t('Cancel')}</Button>
          <button type="submit" class={`button primary ${danger ? 'danger' : ''}`} aria-busy={state.busy}>
            {submit}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Runs `act` once the user has confirmed it in a dialog. */
export function confirmFirst(title: string, submit: string, text: string, act: () => Promise<unknown>, danger = false) {
  modal.set(
    <FormDialog title={title} submit={submit} danger={danger} onSubmit={act}>
      <p class="muted">{text}</p>
    </FormDialog>,
  );
}
