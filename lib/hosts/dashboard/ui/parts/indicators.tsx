import { isStage, isVerification } from '../../../../tickets/stages.ts';
import { formatScore } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { hrefWith } from '../core/route.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'info' | 'idle' | 'plain';

const STATES: Record<Exclude<Tone, 'plain'>, string[]> = {
  good: ['done', 'proven', 'met', 'passed', 'MERGED', 'ok'],
  bad: ['blocked', 'not-met', 'stands', 'failed', 'FAILED', 'error'],
  warn: [
    'waiting',
    'WAITING',
    'below-threshold',
    'plan-short',
    'code-short',
    'interrupted',
    'INTERRUPTED',
    'paused',
    'warning',
    'unchecked',
    'unconfirmed',
  ],
  busy: ['running', 'RUNNING', 'in-progress'],
  info: ['landed', 'checked', 'accepted', 'in-review', 'COMPLETED', 'planned', 'decomposed'],
  idle: ['sprint-backlog', 'ready', 'nothing-ready', 'undone', 'stopped', 'STOPPED'],
};

/** A state's colour. One meaning has one colour, whether the state is a ticket's, a task's, a run's or a job's. */
export function toneOf(state: string): Tone {
  return (Object.keys(STATES) as (keyof typeof STATES)[]).find((tone) => STATES[tone].includes(state)) ?? 'plain';
}

/** A stage's colour, by its side of the V. */
export function toneOfStage(stage: string): 'defines' | 'verifies' {
  return isStage(stage) && isVerification(stage) ? 'verifies' : 'defines';
}

export function Dot({ state }: { state: string }) {
  const pulses = state.toLowerCase() === 'running';
  return <span class={`dot ${toneOf(state)} ${pulses ? 'pulses' : ''}`} title={word(state)} />;
}

export function Badge({ state }: { state: string }) {
  return (
    <span class={`badge ${toneOf(state)}`}>
      <Dot state={state} />
      {word(state)}
    </span>
  );
}

export function Priority({ priority }: { priority: string }) {
  const bars = ['low', 'medium', 'high'].indexOf(priority) + 1;
  return (
    <svg class="priority" viewBox="0 0 14 14" role="img" aria-label={word(priority)}>
      <title>{word(priority)}</title>
      {priority === 'critical' ? (
        <>
          <rect class="critical" x="1" y="1" width="12" height="12" rx="3" />
          <path d="M7 4v3.4M7 10v.1" />
        </>
      ) : (
        [1, 2, 3].map((bar) => (
          <rect
            key={bar}
            x={bar * 4 - 2.5}
            y={10 - bar * 3}
            width="3"
            height={bar * 3 + 3}
            rx="1"
            opacity={bar > bars ? 0.25 : 1}
          />
        ))
      )}
    </svg>
  );
}

/** `passed` is how the score was judged at the time, since the pass mark may have changed. */
export function Score({ score, passed }: { score: number | null; passed?: boolean }) {
  if (score === null) return <span class="faint">–</span>;
  const tone = passed === undefined ? '' : passed ? 'good' : 'warn';
  return <span class={`score ${tone}`}>{formatScore(score)}</span>;
}

export function Meter({ value, max, tone = 'busy' }: { value: number; max: number; tone?: Tone }) {
  return (
    <span class={`meter ${tone}`}>
      <span style={{ width: `${max > 0 ? Math.min(100, (100 * value) / max) : 0}%` }} />
    </span>
  );
}

/** Opens the ticket's drawer over the present view. */
export function TicketChip({ id, ...within }: { id: string; project?: string }) {
  return (
    <a class="chip" href={hrefWith({ ticket: id, ...within })}>
      {id}
    </a>
  );
}

export function WorkerChip({ name }: { name: string }) {
  return <span class="chip">{t('on {worker}', { worker: name })}</span>;
}
