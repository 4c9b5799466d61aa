// The evidence for a run's result: the coder's summary, the requirements, the findings and the screenshots.
import { t } from '../core/i18n.ts';
import { Badge } from '../parts/indicators.tsx';
import { Section } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { EvalReport } from './eval-report.tsx';
import type { Run } from './types.ts';

export function Evidence({ run }: { run: Run }) {
  const { evidence, summary, report, requirements } = run;
  if (run.arms) return <EvalReport report={{ ...run, arms: run.arms }} />;
  if (!evidence)
    return report ? (
      <Section title={t('Report')}>
        <div class="panel padded">
          <Markdown text={report} />
        </div>
      </Section>
    ) : null;
  const { level, reason, provingTests, findings } = evidence;
  return (
    <>
      <Section title={t('Evidence')} aside={<Badge state={level} />}>
        <div class="panel padded stack">
          {reason && <Markdown text={reason} />}
          {provingTests.length > 0 && (
            <p>{t('These tests fail without the change: {tests}', { tests: provingTests.join(', ') })}</p>
          )}
          {summary && <h4 class="faint">{t('The coder says')}</h4>}
          {summary && <Markdown text={summary} />}
        </div>
      </Section>
      <Verdicts
        title={t('Requirements')}
        rows={requirements.map(({ id, text, met, evidence }) => ({
          id,
          text,
          detail: evidence,
          state: met ? 'met' : met === null ? 'unconfirmed' : 'not-met',
        }))}
      />
      <Verdicts
        title={t('Findings')}
        rows={findings.map(({ id, text, accepted, reason }) => ({
          id,
          text,
          detail: reason,
          state: accepted ? 'excused' : 'stands',
        }))}
      />
      <Screenshots run={run} />
    </>
  );
}

function Verdicts({
  title,
  rows,
}: {
  title: string;
  rows: { id: string; state: string; text: string; detail?: string }[];
}) {
  if (rows.length === 0) return null;
  return (
    <Section title={title} total={rows.length}>
      <ul class="panel verdicts">
        {rows.map(({ id, state, text, detail }) => (
          <li key={id}>
            <span class="id">{id}</span>
            <div>
              <Markdown text={text} />
              {detail && <p class="faint">{detail}</p>}
            </div>
            <Badge state={state} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Screenshots({ run: { runId, screenshots } }: { run: Run }) {
  if (screenshots.length === 0) return null;
  const figure = (path: string, caption: string) => (
    <figure key={caption}>
      <a href={`/runs/${runId}/${path}`} target="_blank" rel="noreferrer">
        <img src={`/runs/${runId}/${path}`} alt={caption} />
      </a>
      <figcaption class="faint">{caption}</figcaption>
    </figure>
  );
  return (
    <Section title={t('Screenshots')} total={screenshots.length}>
      {screenshots.map(({ scene, before, after }) => (
        <div key={scene} class="halves">
          {before && figure(before, t('Before: {scene}', { scene }))}
          {figure(after, t('After: {scene}', { scene }))}
        </div>
      ))}
    </Section>
  );
}
