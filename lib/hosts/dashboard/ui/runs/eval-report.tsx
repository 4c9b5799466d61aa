import { type ArmSummary, LEVELS, type Report } from '../../../../eval/report/report.ts';
import { caveats, percent, resultOf, subjectLine } from '../../../../eval/report/tables.ts';
import { cost, dollars, duration } from '../core/format.ts';
import { label, t, word } from '../core/i18n.ts';
import { Meter } from '../parts/indicators.tsx';
import { Section, Table, Warnings } from '../parts/layout.tsx';

export function EvalReport({ report }: { report: Report }) {
  const arms = Object.entries(report.arms);
  return (
    <>
      <Section title={t('Report')}>
        <Table
          columns={[
            t('Arm'),
            t('Solved'),
            t('95% interval'),
            t('Cost'),
            t('Per solved'),
            t('Turns'),
            t('Per solved'),
            t('Time per case'),
          ]}
        >
          {arms.map(([name, arm]) => (
            <ArmRow key={name} name={name} arm={arm} />
          ))}
        </Table>
        <Warnings warnings={caveats(report).map(label)} />
      </Section>
      <Section title={t('Solved, of the attempts with each verdict')}>
        <Table columns={[t('Arm'), t('Passed'), t('Not passed'), ...LEVELS.map(word)]}>
          {arms.map(([name, { cases, solved, passed, passedAndSolved, evidence }]) => (
            <tr key={name}>
              <td class="mono">{name}</td>
              <td class="muted">{solvedCount({ cases: passed, solved: passedAndSolved })}</td>
              <td class="muted">{solvedCount({ cases: cases - passed, solved: solved - passedAndSolved })}</td>
              {LEVELS.map((level) => (
                <td key={level} class="muted">
                  {solvedCount(evidence[level])}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </Section>
      <Section title={t('Cases')} total={report.cases.length}>
        <Table columns={[t('Case'), ...arms.map(([name]) => name)]}>
          {report.cases.map(({ id, request, attempts }) => (
            <tr key={id}>
              <td title={request}>
                <span class="id">{id}</span> {subjectLine(request)}
              </td>
              {arms.map(([name]) => (
                <td key={name} class={attempts[name]?.solved ? 'tinted good' : 'muted'}>
                  {label(resultOf(attempts[name]))}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </Section>
    </>
  );
}

function ArmRow({ name, arm }: { name: string; arm: ArmSummary }) {
  return (
    <tr>
      <td class="mono">{name}</td>
      <td>
        <span class="fact">
          <Meter value={arm.solved} max={arm.cases} tone="good" />
          {solvedCount(arm)}
        </span>
      </td>
      <td class="muted">{arm.cases ? arm.interval.map(percent).join('–') : '–'}</td>
      <td class="muted">{cost(arm)}</td>
      <td class="muted">{arm.costPerSolvedUsd === null ? '–' : dollars(arm.costPerSolvedUsd)}</td>
      <td class="muted">{arm.turns}</td>
      <td class="muted">{arm.turnsPerSolved?.toFixed(1) ?? '–'}</td>
      <td class="muted">{arm.cases ? duration((1000 * arm.seconds) / arm.cases) : '–'}</td>
    </tr>
  );
}

export function solvedCount({ solved, cases }: { solved: number; cases: number }): string {
  return cases ? t('{shown} of {total}', { shown: solved, total: cases }) : '–';
}
