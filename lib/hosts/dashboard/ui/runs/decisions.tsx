// What a person can do about a run: answer, resume, steer, accept or undo.
import type { Question } from '../../../../runs/events.ts';
import { change, toast } from '../core/actions.ts';
import { dollars } from '../core/format.ts';
import { label, t } from '../core/i18n.ts';
import { Button, Field } from '../parts/controls.tsx';
import { confirmFirst, FormDialog, modal } from '../parts/dialog.tsx';
import { DraftField } from '../parts/draft-field.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { BudgetField, startWorkflow } from './start-form.tsx';
import type { Run, RunRow } from './types.ts';

export function canResume({ workflow, status, decision }: RunRow): boolean {
  return workflow !== 'job' && !decision && ['stopped', 'interrupted', 'failed'].includes(status);
}

export function Resume({ runId, budgetUsd }: { runId: string; budgetUsd?: number | null }) {
  const ask = () =>
    modal.set(
      <FormDialog
        title={t('Resume the run')}
        submit={t('Resume')}
        onSubmit={(values) => startWorkflow({ workflow: 'resume', target: runId, budget: values.number('budget') })}
      >
        <p class="muted">{t('No finished turn is paid for again.')}</p>
        <BudgetField placeholder={typeof budgetUsd === 'number' ? dollars(budgetUsd) : undefined} />
      </FormDialog>,
    );
  return (
    <Button icon="play" onClick={ask}>
      {t('Resume')}
    </Button>
  );
}

/** The first open question. The run asks the next one when it has this answer. */
export function Answer({ runId, questions: [question] }: { runId: string; questions: Question[] }) {
  if (!question) return null;
  // An approval is asked in fixed words. Any other question is in an agent's.
  const show = question.id === 'approval' ? label : String;
  const send = async (target: string) => {
    await change('workflow_start', { workflow: 'answer', target, run: runId });
    toast(t('The run has your answer.'));
  };
  return (
    <div class="stack">
      <Markdown text={show(question.text)} />
      {question.options && (
        <div class="row wraps">
          {question.options.map((option) => (
            <Button key={option} onClick={() => send(option)}>
              {show(option)}
            </Button>
          ))}
        </div>
      )}
      <DraftField name={`answer ${runId}`} label={t('Your answer')} submit={t('Answer')} onSend={send} />
    </div>
  );
}

export function Decisions({ run: { runId, subject, can, hasPlan } }: { run: Run }) {
  const steer = () =>
    modal.set(
      <FormDialog
        title={t('Steer')}
        submit={t('Start')}
        onSubmit={(values) =>
          startWorkflow({ workflow: 'orch', target: subject, revise: values.text('revise'), no_plan: !hasPlan })
        }
      >
        <Field label={t('What should change?')}>{(id) => <textarea id={id} name="revise" rows={4} required />}</Field>
      </FormDialog>,
    );
  const undo = () =>
    confirmFirst(t('Undo this run?'), t('Undo'), t('Its changes are taken back, and your own edits stay.'), () =>
      change('workflow_undo', { run: runId }),
    );
  return (
    <>
      {can.steer && <Button onClick={steer}>{t('Steer')}</Button>}
      {can.accept && <AcceptAsItIs task={subject} />}
      {can.undo && <Button onClick={undo}>{t('Undo')}</Button>}
      {can.redo && <Button onClick={() => change('workflow_undo', { run: `undo-${runId}` })}>{t('Redo')}</Button>}
    </>
  );
}

/** `task` is a task's path or a ticket's id. */
export function AcceptAsItIs({ task, project }: { task: string; project?: string }) {
  const ask = () =>
    confirmFirst(t('Accept as it is'), t('Accept'), t('This is recorded as your decision, and not as a pass.'), () =>
      change('workflow_accept', { task, project }),
    );
  return <Button onClick={ask}>{t('Accept as it is')}</Button>;
}
