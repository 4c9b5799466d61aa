import { useState } from 'preact/hooks';
import { hasCode } from '../../../../base/errors.ts';
import { change } from '../core/actions.ts';
import { t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { setParams } from '../core/route.ts';
import { Field, Select } from '../parts/controls.tsx';
import { confirmFirst, FormDialog, type FormValues } from '../parts/dialog.tsx';
import { Priority } from '../parts/indicators.tsx';
import type { Board } from './types.ts';

const TICKETS_SHOWN = 100;

export function SprintForm({ board: { project, sprints } }: { board: Board }) {
  const [search, setSearch] = useState('');
  const [chosen, setChosen] = useState<Record<string, string>>({});
  const { data } = useQuery('ui_board', { project, search, status: 'product-backlog', limit: TICKETS_SHOWN }, [
    'tickets',
  ]);
  const cards = data?.columns.flatMap(({ cards }) => cards);
  const toggle = (id: string, revision: string) => {
    const { [id]: wasChosen, ...others } = chosen;
    setChosen(wasChosen ? others : { ...others, [id]: revision });
  };
  const plan = async (values: FormValues) => {
    const [sprint_id, goal] = [values.text('sprint') || undefined, values.text('goal') || undefined];
    if (!sprint_id && Object.keys(chosen).length === 0) throw new Error(t('Choose at least one ticket.'));
    const listed = Object.fromEntries(
      (cards ?? []).flatMap(({ id, revision }) => (chosen[id] ? [[id, revision]] : [])),
    );
    try {
      const { id } = await change('ui_plan_sprint', { project, sprint_id, goal, tickets: { ...chosen, ...listed } });
      setParams({ sprint: id });
    } catch (error) {
      // A ticket that has left the backlog is no longer listed, so the user could not untick it.
      if (hasCode(error, 'stale')) setChosen(listed);
      throw error;
    }
  };
  const active = sprints.filter(({ status }) => status === 'active').map(({ id }) => id);
  return (
    <FormDialog title={t('Plan a sprint')} submit={t('Plan ({n})', { n: Object.keys(chosen).length })} onSubmit={plan}>
      <Field label={t('Goal')}>{(id) => <input id={id} name="goal" />}</Field>
      <Field label={t('Sprint')}>
        {(id) => <Select id={id} name="sprint" options={active} none={t('A new sprint')} show={String} />}
      </Field>
      <Field label={t('Tickets from the backlog')}>
        {(id) => (
          <input
            id={id}
            type="search"
            placeholder={t('Search tickets')}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        )}
      </Field>
      <div class="panel choices">
        {cards?.map(({ id, revision, title, priority }) => (
          <label key={id}>
            <input type="checkbox" checked={Object.hasOwn(chosen, id)} onChange={() => toggle(id, revision)} />
            <Priority priority={priority} />
            <span class="id">{id}</span>
            <span class="clipped">{title}</span>
          </label>
        ))}
        {cards?.length === 0 && <p class="blank">{t('Nothing here.')}</p>}
      </div>
    </FormDialog>
  );
}

export function confirmClosing(project: string, id: string): void {
  confirmFirst(
    t('Close {id}?', { id }),
    t('Close the sprint'),
    t('Its unfinished tickets return to the backlog.'),
    () => change('task_close_sprint', { project, sprint_id: id }),
  );
}
