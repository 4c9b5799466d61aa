import { orToast } from '../core/actions.ts';
import { ago } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { Button } from '../parts/controls.tsx';
import { DraftField } from '../parts/draft-field.tsx';
import { Section } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import type { TicketProps } from './types.ts';

export function Todos({ ticket: { id, todos }, project, edit, run }: TicketProps) {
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
                orToast(() => edit({ todo: { text, make: done ? 'open' : 'done' } }));
              }}
            />
            <span>{text}</span>
          </label>
          <Button
            kind="quiet"
            icon="close"
            label={t('Remove')}
            onClick={() => edit({ todo: { text, make: 'gone' } })}
          />
        </div>
      ))}
      <DraftField
        name={`todo ${project} ${id}`}
        label={t('Add a todo')}
        onSend={(text) => run('task_add_todo', { text })}
      />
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
export function Activity({ ticket: { id, history, comments, quarantined }, project, run }: TicketProps) {
  const entries = [...history, ...comments].sort((a, b) => (a.ts ?? '').localeCompare(b.ts ?? '')).reverse();
  return (
    <Section title={t('History')}>
      <DraftField
        name={`comment ${project} ${id}`}
        label={t('Add a comment')}
        onSend={(comment) => run('task_add_comment', { comment })}
      />
      <ol class="activity">
        {quarantined.length > 0 && (
          <li>
            <div class="panel comment">
              <Markdown text={quarantined.map((line) => line.replace(/^Comments: /, '')).join('\n')} />
            </div>
            <span class="faint nowrap">{t('written in the file')}</span>
          </li>
        )}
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
