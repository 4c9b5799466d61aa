import { type Phrase, t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { href, hrefWith } from '../core/route.ts';
import { Button, Tabs } from '../parts/controls.tsx';
import { Badge, Meter, Score } from '../parts/indicators.tsx';
import { Notice, Pending, Sheet, Spacer } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { canResume, Resume } from '../runs/decisions.tsx';
import { startWorkflow } from '../runs/start-form.tsx';
import { MakeTickets } from './make-tickets.tsx';
import type { Entry } from './types.ts';

const KINDS: [RegExp, Phrase][] = [
  [/^\.feature\/arch_.*_research\.md$/, 'Research'],
  [/\/arch_/, 'Architecture'],
  [/^\.feature\/\d+-decomposition\.md$/, 'Decomposition'],
  [/^\.plan\/requirements_/, 'Requirements'],
  [/^\.plan\/system_/, 'System'],
  [/^\.plan\//, 'Plan'],
  [/^\.feature\//, 'Feature'],
];

export function Reader({ path, owner }: { path: string; owner?: Entry }) {
  const query = useQuery('ui_document', { path }, ['documents']);
  const tabs = (owner ? [owner.path, ...owner.companions] : []).map((each) => ({
    label: t(KINDS.find(([pattern]) => pattern.test(each))?.[1] ?? 'Task'),
    href: href('documents', { path: each }),
    current: each === path,
  }));
  return (
    <Sheet narrow>
      {owner && <StatusBar entry={owner} />}
      <div class="tab-row">
        <Tabs kind="underlined" tabs={tabs} />
        <span class="id clipped">{path}</span>
      </div>
      {query.data ? <Markdown text={query.data.text} path={path} /> : <Pending query={query} />}
    </Sheet>
  );
}

function StatusBar({ entry }: { entry: Entry }) {
  const { path, state, progress } = entry;
  const task = 'plan' in entry ? entry : undefined;
  const [workflow, label] = nextStep(entry);
  const { data } = useQuery('ui_runs', {}, ['runs']);
  const lastRun = data?.runs.find(({ subject }) => subject === path);
  const stopped = lastRun && canResume(lastRun) ? lastRun : undefined;
  return (
    <>
      <div class="row wraps">
        <Badge state={entry.attention ?? state} />
        {task?.plan && (
          <span class="fact">
            {t('Plan')}{' '}
            {task.score === null ? t('unscored') : <Score score={task.score} passed={state !== 'plan-short'} />}
          </span>
        )}
        {typeof task?.codeScore === 'number' && (
          <span class="fact">
            {t('Code')} <Score score={task.codeScore} />
          </span>
        )}
        {progress.total > 0 && (
          <span class="fact">
            <Meter value={progress.done} max={progress.total} tone="good" />
            {progress.done}/{progress.total}
          </span>
        )}
        <Spacer />
        {task?.ticket ? <TicketLink id={task.ticket} /> : <MakeTickets path={path} />}
        {stopped && <Resume runId={stopped.runId} />}
        {!stopped && state !== 'done' && (task || state === 'new') && (
          <Button icon="play" onClick={() => startWorkflow({ workflow, target: path })}>
            {t(label)}
          </Button>
        )}
      </div>
      {task && task.unresolved.length > 0 && (
        <Notice tone="warn">
          {t('These dependencies match no task: {names}', { names: task.unresolved.join(', ') })}
        </Notice>
      )}
    </>
  );
}

/** A task's ticket is looked up in the default project, whichever project was last chosen. */
function TicketLink({ id }: { id: string }) {
  const { data } = useQuery('ui_summary', {}, ['tickets']);
  if (!data) return null;
  return (
    <a class="button" href={hrefWith({ ticket: id, project: data.project })}>
      {id}
    </a>
  );
}

function nextStep(entry: Entry): [workflow: string, label: Phrase] {
  if (!('plan' in entry)) return ['decompose', 'Split into tasks'];
  return entry.plan && entry.state !== 'plan-short' ? ['orch', 'Build it'] : ['plan', 'Plan it'];
}
