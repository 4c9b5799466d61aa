import { orToast } from '../core/actions.ts';
import { useDraft } from '../core/drafts.ts';
import { Button } from './controls.tsx';

interface DraftFieldProps {
  /** Tells this field's draft from all others. */
  name: string;
  label: string;
  /** The text of a button beside the field. Enter sends it too. */
  submit?: string;
  onSend(text: string): Promise<unknown>;
}

/** A line of text to send. It is cleared at once for the next, and comes back if sending fails. */
export function DraftField({ name, label, submit, onSend }: DraftFieldProps) {
  const draft = useDraft(name);
  const send = async () => {
    const text = draft.value?.trim();
    if (!text) return;
    draft.set(undefined);
    await onSend(text).catch((error) => {
      draft.set([text, draft.value].filter(Boolean).join(' '));
      throw error;
    });
  };
  return (
    <div class="row draft">
      <input
        placeholder={label}
        aria-label={label}
        value={draft.value ?? ''}
        onInput={({ currentTarget }) => draft.set(currentTarget.value)}
        onKeyDown={({ key, isComposing, currentTarget }) => {
          if (key !== 'Enter' || isComposing) return;
          orToast(send);
          // The next key may come before the next render.
          currentTarget.value = '';
        }}
      />
      {submit && <Button onClick={send}>{submit}</Button>}
    </div>
  );
}
