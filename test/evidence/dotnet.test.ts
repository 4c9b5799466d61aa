import { expect, test } from 'vitest';
import { collectResults } from '../../lib/evidence/reports/collector.ts';
import { sandbox } from '../support/index.ts';

function resultsOf(output, trx) {
  const { root } = sandbox();
  const reports = sandbox();
  const collector = collectResults({ root, command: 'dotnet test', folder: reports.root, env: {}, only: [] });
  expect(collector.env.VSTestResultsDirectory).toBe(reports.root);
  if (trx !== undefined) reports.write({ 'run.trx': `\uFEFF<?xml version="1.0"?><TestRun>${trx}</TestRun>` });
  return collector.read(output).results;
}

const TRX = `<Results>
  <UnitTestResult testId="1" testName="Calc.AddTests.Adds" outcome="Passed" />
  <UnitTestResult testId="2" testName="Halves (4)" outcome="Failed" />
  <UnitTestResult testId="3" testName="Later" outcome="NotExecuted" />
</Results><TestDefinitions>
  <UnitTest id="1"><TestMethod className="Calc.AddTests" /></UnitTest>
  <UnitTest id="2"><TestMethod className="Calc.HalfTests" /></UnitTest>
</TestDefinitions>`;

test('TRX gives results per test, which explain the exit code unless a project did not build', () => {
  expect(resultsOf('', TRX)).toMatchObject({
    accountsForExit: true,
    cases: [
      { id: 'Calc.AddTests.Adds', status: 'passed' },
      { id: 'Calc.HalfTests > Halves (4)', status: 'failed' },
      { id: 'Later', status: 'skipped' },
    ],
  });
  expect(resultsOf('B.cs(1,1): error CS1002: ; expected\n', TRX).accountsForExit).toBe(false);
});

test('dotnet exits with 0 when it finds no test, or no test project, and both are seen', () => {
  const restore = '  Determining projects to restore...\n  All projects are up-to-date for restore.\n';
  expect(resultsOf(restore, '').cases).toEqual([]);
  expect(resultsOf(restore).cases).toEqual([]);
  expect(resultsOf(`${restore}Test run summary: Passed!\n`)).toBeUndefined();
});
