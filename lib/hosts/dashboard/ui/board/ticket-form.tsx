import { useMemo } from 'preact/hooks';
import { isStage, roleOf, STAGES } from '../../../../tickets/stages.ts';
import { blankTicket, PRIORITIES, TYPES } from '../../../../tickets/ticket.ts';
import { change, toast } from '../core/actions.ts';
import { BY } from '../core/api.ts';
import { t } from '../core/i18n.ts';
import { Field, Select } from '../parts/controls.tsx';
import { FormDialog, type FormValues } from '../parts/dialog.tsx';
import { editorOf } from './editing.ts';
import type { Ticket } from './types.ts';

/** Creates a ticket, or edits the given one as it was when the form opened. */
export function TicketForm({ project, ticket }: { project?: string; ticket?: Ticket }) {
  const edit = useMemo(() => ticket && editorOf(project, ticket), [ticket]);
  const start = ticket ?? blankTicket();
  const shown = {
    ...start,
    stage: start.stage ?? '',
    story_points: String(start.story_points || ''),
    labels: start.labels.join(', '),
    depends_on: start.depends_on.join(', '),
    acceptance_criteria: start.acceptance_criteria.join('\n'),
  };
  const save = async (values: FormValues) => {
    const typed = {
      title: values.text('title'),
      description: values.text('description'),
      type: values.text('type'),
      priority: values.text('priority'),
      stage: values.text('stage') || null,
      story_points: values.number('story_points') ?? 0,
      labels: values.list('labels', /,/),
      depends_on: values.list('depends_on', /[\s,]/),
      acceptance_criteria: values.list('acceptance_criteria', /\n/),
    };
    // Changes are judged against what the form showed, so that a field that was left alone is not rewritten.
    const isChanged = ([key]: [string, unknown]) => values.text(key) !== shown[key as keyof typeof typed].trim();
    const fields = Object.fromEntries(Object.entries(typed).filter(isChanged));
    if (edit) return edit(fields);
    const { id = '' } = await change('task_create', {
      ...fields,
      project,
      by: BY,
      role: isStage(typed.stage) ? roleOf(typed.stage) : undefined,
    });
    toast(t('Created {id}.', { id }));
  };
  return (
    <FormDialog
      title={ticket ? t('Edit {id}', { id: ticket.id }) : t('New ticket')}
      submit={t(ticket ? 'Save' : 'Create')}
      onSubmit={save}
    >
      <Field label={t('Title')}>{(id) => <input id={id} name="title" defaultValue={shown.title} required />}</Field>
      <Field label={t('Description')}>
        {(id) => (
          <textarea id={id} name="description" rows={5} defaultValue={shown.description} placeholder="Markdown" />
        )}
      </Field>
      <Field label={t('Acceptance criteria')}>
        {(id) => (
          <textarea
            id={id}
            name="acceptance_criteria"
            rows={3}
            defaultValue={shown.acceptance_criteria}
            placeholder={t('One to a line')}
          />
        )}
      </Field>
      <div class="fields">
        <Field label={t('Type')}>{(id) => <Select id={id} name="type" value={shown.type} options={TYPES} />}</Field>
        <Field label={t('Priority')}>
          {(id) => <Select id={id} name="priority" value={shown.priority} options={PRIORITIES} />}
        </Field>
        <Field label={t('Stage')}>
          {(id) => <Select id={id} name="stage" value={shown.stage} options={STAGES} none="–" />}
        </Field>
        <Field label={t('Labels')}>{(id) => <input id={id} name="labels" defaultValue={shown.labels} />}</Field>
        <Field label={t('Depends on')}>
          {(id) => <input id={id} name="depends_on" defaultValue={shown.depends_on} />}
        </Field>
        <Field label={t('Points')}>
          {(id) => <input id={id} name="story_points" type="number" min="0" defaultValue={shown.story_points} />}
        </Field>
      </div>
    </FormDialog>
  );
}
