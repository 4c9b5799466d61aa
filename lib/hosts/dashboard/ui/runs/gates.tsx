import { useState } from 'preact/hooks';
import type { Round } from '../../../../runs/events.ts';
import { formatScore } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { Meter, Score } from '../parts/indicators.tsx';
import { Section } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';

interface GateProps {
  rounds: Round[];
}

/** Each gate's score by round against the pass mark, with the criteria and issues of one round. */
export function Gates({ rounds }: GateProps) {
  return [...new Set(rounds.map(({ gate }) => gate))].map((gate) => (
    <Section key={gate} title={t(gate === 'plan' ? 'Plan review' : 'Code review')}>
      <Gate rounds={rounds.filter((round) => round.gate === gate)} />
    </Section>
  ));
}

function Gate({ rounds }: GateProps) {
  const [picked, pick] = useState<number>();
  const shown = picked ?? rounds.length - 1;
  const { scores, issues, settings } = rounds[shown] as Round;
  // The first release did not record the pass mark, and today's may be another.
  const threshold = settings?.threshold;
  return (
    <div class="panel gate">
      <Chart rounds={rounds} threshold={threshold} shown={shown} onPick={pick} />
      <div class="criteria">
        {Object.entries(scores).map(([criterion, score]) => (
          <div key={criterion}>
            <span class="muted">{word(criterion)}</span>
            <Meter
              value={score}
              max={100}
              tone={threshold === undefined ? 'info' : score >= threshold ? 'good' : 'warn'}
            />
            <Score score={score} />
          </div>
        ))}
        {Object.keys(scores).length === 0 && <p class="faint">{t('This round ended before a review.')}</p>}
      </div>
      {issues.length > 0 && (
        <ul class="issues">
          {issues.map(({ text, blocking, kind }, index) => (
            <li key={index}>
              <span class={`badge ${blocking ? 'bad' : 'plain'}`}>
                {blocking ? t('Blocking') : kind ? word(kind) : t('Issue')}
              </span>
              <Markdown text={text} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Chart({
  rounds,
  threshold,
  shown,
  onPick,
}: GateProps & { threshold?: number; shown: number; onPick(index: number): void }) {
  const floor = Math.max(0, Math.min(threshold ?? 100, ...rounds.map(({ score }) => score ?? 100)) - 12);
  const x = (index: number) => (100 * (index + 0.5)) / rounds.length;
  const y = (score: number | null) => 72 - (62 * ((score ?? floor) - floor)) / (100 - floor);
  const line = rounds.flatMap(({ score }, index) => (score === null ? [] : `${x(index)},${y(score)}`));
  return (
    <div class="chart">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {threshold !== undefined && <path class="threshold" d={`M0 ${y(threshold)}H100`} />}
        <polyline points={line.join(' ')} />
      </svg>
      {threshold !== undefined && (
        <span class="pass-mark" style={{ top: `${y(threshold)}%` }} title={t('Pass mark')}>
          {threshold}
        </span>
      )}
      {rounds.map(({ score, passed }, index) => (
        <button key={index} type="button" aria-pressed={index === shown} onClick={() => onPick(index)}>
          <span class={`point ${passed ? 'good' : score === null ? 'bad' : 'warn'}`} style={{ top: `${y(score)}%` }}>
            {score === null ? '✕' : formatScore(score)}
          </span>
          <span class="clipped">{t('Round {n}', { n: index + 1 })}</span>
        </button>
      ))}
    </div>
  );
}
