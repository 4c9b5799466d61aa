import type { ComponentChildren } from 'preact';
import { cost, duration } from '../core/format.ts';
import { label, t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { Disclosure } from '../parts/disclosure.tsx';
import { Dot, toneOf } from '../parts/indicators.tsx';
import { Notice, Pending, Section } from '../parts/layout.tsx';
import type { Run } from './types.ts';
import { workingTime } from './working-time.ts';

interface Step {
  key: string;
  label: ComponentChildren;
  who: string;
  state: string;
  start: number;
  end: number;
  cost?: string;
  body: ComponentChildren;
}

/** Turns and checks in order, each with a bar for when it ran. */
export function Timeline({ run, now }: { run: Run; now: number }) {
  const workedBy = workingTime(run, now);
  const steps = [...run.turns.map((turn) => turnStep(run, turn, now)), ...run.checks.flatMap(checkSteps)].map(
    (step) => ({ ...step, start: workedBy(step.start), end: workedBy(step.end) }),
  );
  if (steps.length === 0) return null;
  const share = (time: number) => `${(100 * time) / Math.max(1, workedBy(now))}%`;
  return (
    <Section title={t('Timeline')} total={steps.length}>
      <div class="panel">
        {steps
          .sort((a, b) => a.start - b.start)
          .map((step) => (
            <StepRow
              key={step.key}
              step={step}
              bar={{ left: share(step.start), width: share(step.end - step.start) }}
            />
          ))}
      </div>
    </Section>
  );
}

function StepRow({ step, bar }: { step: Step; bar: { left: string; width: string } }) {
  const summary = (
    <>
      <Dot state={step.state} />
      <span class="clipped">{step.label}</span>
      <span class="clipped faint">{step.who}</span>
      <span class={`track ${toneOf(step.state)}`}>
        <span style={bar} />
      </span>
      <span class="amount">{duration(step.end - step.start)}</span>
      <span class="amount">{step.cost}</span>
    </>
  );
  return (
    <Disclosure class="expandable step" summary={summary}>
      <div class="stack">{step.body}</div>
    </Disclosure>
  );
}

function turnStep(run: Run, turn: Run['turns'][number], now: number): Step {
  const problem = turn.error ?? turn.problem;
  // A turn without an end is running if the run's present session began it. A review panel has several at once.
  const session = run.sessions.findLast(({ from }) => from <= turn.startedAt);
  const isRunning = !turn.endedAt && run.status === 'running' && session === run.sessions.at(-1);
  const endedAt = turn.endedAt ?? (isRunning ? undefined : session?.to);
  return {
    key: `turn ${turn.turn}`,
    label: label(turn.label) + (turn.attempt > 1 ? ` · ${t('attempt {n}', { n: turn.attempt })}` : ''),
    who: [turn.agent, turn.model].filter(Boolean).join(' · '),
    state: problem ? 'failed' : turn.replied ? 'passed' : isRunning ? 'running' : 'interrupted',
    start: Date.parse(turn.startedAt),
    end: endedAt ? Date.parse(endedAt) : now,
    cost: cost(turn),
    body: (
      <>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <PromptAndReply key={turn.endedAt} run={run.runId} turn={turn.turn} />
      </>
    ),
  };
}

/** Checks run one after another, and are recorded together when the last has ended. */
function checkSteps({ key, endedAt, results }: Run['checks'][number]): Step[] {
  return results.map(({ command, passed, gates, output, durationMs }, index) => {
    const end = Date.parse(endedAt) - results.slice(index + 1).reduce((sum, later) => sum + later.durationMs, 0);
    return {
      key: `${key} ${index}`,
      label: <span class="mono">$ {command}</span>,
      who: t(gates ? 'check' : 'advisory check'),
      state: passed ? 'passed' : 'failed',
      start: end - durationMs,
      end,
      body: <pre class="output">{output || t('No output.')}</pre>,
    };
  });
}

function PromptAndReply({ run, turn }: { run: string; turn: number }) {
  const query = useQuery('ui_turn', { run, turn }, []);
  if (!query.data) return <Pending query={query} />;
  return (
    <div class="prompt-and-reply">
      <h4>{t('Prompt')}</h4>
      <pre class="output">{query.data.prompt ?? '–'}</pre>
      <h4>{t('Reply')}</h4>
      <pre class="output">{query.data.reply ?? '–'}</pre>
    </div>
  );
}
