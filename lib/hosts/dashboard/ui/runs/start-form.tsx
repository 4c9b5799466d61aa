import { useState } from 'preact/hooks';
import { change } from '../core/actions.ts';
import { type Phrase, t } from '../core/i18n.ts';
import { go, href } from '../core/route.ts';
import { Field } from '../parts/controls.tsx';
import { FormDialog, type FormValues, modal } from '../parts/dialog.tsx';

const KINDS = {
  goal: ['Goal', 'From an idea to a reviewed branch, unattended.'],
  feature: ['Feature', 'A feature, its architecture and research.'],
  task: ['Task', 'One numbered task, to plan and build.'],
  quick: ['Quick change', 'From one sentence to checked, reviewed code.'],
} satisfies Record<string, [Phrase, Phrase]>;

type Kind = keyof typeof KINDS;

export function openStartForm(kind: Kind = 'goal'): void {
  modal.set(<StartForm first={kind} />);
}

/** Starts a run in a process of its own, and shows it. */
export async function startWorkflow(input: {
  workflow: string;
  target: string;
  [flag: string]: unknown;
}): Promise<void> {
  const { runId } = await change('workflow_start', input);
  go(href('runs', { run: runId }));
}

function StartForm({ first }: { first: Kind }) {
  const [kind, setKind] = useState(first);
  const start = async (values: FormValues) => {
    const [text, budget] = [values.text('text'), values.number('budget')];
    if (kind !== 'goal') return startWorkflow({ workflow: kind, target: text, budget });
    const { runId } = await change('auto_run', { goal: text, budget, allow_unverified: values.has('unverified') });
    go(href('runs', { run: runId }));
  };
  return (
    <FormDialog title={t('Start a run')} submit={t('Start')} onSubmit={start}>
      <Field label={t('What do you want?')}>{(id) => <textarea id={id} name="text" rows={4} required />}</Field>
      <div class="options">
        {(Object.keys(KINDS) as Kind[]).map((each) => (
          <label key={each} class="option">
            <input type="radio" name="kind" checked={each === kind} onChange={() => setKind(each)} />
            <strong>{t(KINDS[each][0])}</strong>
            <span>{t(KINDS[each][1])}</span>
          </label>
        ))}
      </div>
      <BudgetField />
      {kind === 'goal' && <UnverifiedField />}
    </FormDialog>
  );
}

export function BudgetField({ placeholder = t('As configured') }: { placeholder?: string }) {
  return (
    <Field label={t('Budget, in dollars')}>
      {(id) => <input id={id} name="budget" type="number" min="0" step="any" placeholder={placeholder} />}
    </Field>
  );
}

export function UnverifiedField() {
  return (
    <label class="row muted">
      <input type="checkbox" name="unverified" />
      {t('Start even if no check is green')}
    </label>
  );
}
