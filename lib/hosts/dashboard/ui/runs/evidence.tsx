// What stands behind a run's result: the coder's account, the requirements, the findings and the screenshots.
import { cost } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { Section, Table } from '../parts/layout.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Badge, Meter } from '../parts/marks.tsx';
import type { Run } from './types.ts';

export function Evidence({ run }: { run: Run }) {
  const { evidence, summary, report, requirements } = run;
  if (run.arms) return <EvalReport arms={run.arms} report={report} />;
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
          ...{ id, text, detail: evidence },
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

function EvalReport({ arms, report }: { arms: NonNullable<Run['arms']>; report?: string }) {
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  return (
    <Section title={t('Report')}>
      <Table columns={[t('Arm'), t('Solved'), t('95% interval'), t('Turns'), t('Cost')]}>
        {Object.entries(arms).map(([name, arm]) => (
          <tr key={name}>
            <td class="wide">{name}</td>
            <td>
              <span class="fact">
                <Meter value={arm.solved} max={arm.cases} tone="good" />
                {t('{shown} of {total}', { shown: arm.solved, total: arm.cases })}
              </span>
            </td>
            <td class="muted">{arm.interval.map(percent).join('–')}</td>
            <td class="muted">{arm.turns}</td>
            <td class="muted">{cost(arm)}</td>
          </tr>
        ))}
      </Table>
      <pre class="output">{report}</pre>
    </Section>
  );
}
