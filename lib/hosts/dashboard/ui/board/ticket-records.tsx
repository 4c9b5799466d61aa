import { orToast } from '../core/actions.ts';
import { ago } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { Button } from '../parts/controls.tsx';
import { Section } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import type { TicketProps } from './types.ts';

export function Todos({ ticket: { todos }, edit, run }: TicketProps) {
  return (
    <Section title={t('Todos')} total={todos.length}>
      {todos.map(({ text, done }, index) => (
        <div key={index} class="todo">
          <label>
            <input
              type="checkbox"
              checked={done}
              onClick={(event) => {
                // The box shows what the file says.
                event.preventDefault();
                orToast(() => edit({ toggle_todo: index }));
              }}
            />
            <span>{text}</span>
          </label>
          <Button kind="quiet" icon="close" label={t('Remove')} onClick={() => edit({ remove_todo: index })} />
        </div>
      ))}
      <AddField label={t('Add a todo')} onAdd={(text) => run('task_add_todo', { text })} />
    </Section>
  );
}

export function Artifacts({ ticket: { artifacts } }: TicketProps) {
  if (artifacts.length === 0) return null;
  return (
    <Section title={t('Artifacts')} total={artifacts.length}>
      {artifacts.map(({ kind, ref, note }, index) => (
        <div key={index} class="row">
          <span class="chip">{kind}</span>
          <span class="mono clipped" title={ref}>
            {ref}
          </span>
          <span class="clipped faint">{note}</span>
        </div>
      ))}
    </Section>
  );
}

/** History and comments together, newest first. */
export function Activity({ ticket: { history, comments }, run }: TicketProps) {
  const entries = [...history, ...comments].sort((a, b) => (a.ts ?? '').localeCompare(b.ts ?? '')).reverse();
  return (
    <Section title={t('History')}>
      <AddField label={t('Add a comment')} onAdd={(comment) => run('task_add_comment', { comment })} />
      <ol class="activity">
        {entries.map((entry, index) => (
          <li key={entries.length - index}>
            {'text' in entry ? (
              <div class="panel comment">
                <Markdown text={entry.text} />
              </div>
            ) : (
              <span class="muted">{entry.action}</span>
            )}
            <span class="faint nowrap" title={entry.ts ?? ''}>
              {[entry.by, ago(entry.ts)].filter(Boolean).join(' · ')}
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

function AddField({ label, onAdd }: { label: string; onAdd(text: string): Promise<unknown> }) {
  const add = async (input: HTMLInputElement) => {
    await onAdd(input.value);
    input.value = '';
  };
  return (
    <input
      placeholder={label}
      aria-label={label}
      onKeyDown={({ key, isComposing, currentTarget: input }) => {
        if (key === 'Enter' && !isComposing && input.value.trim()) orToast(() => add(input));
      }}
    />
  );
}
