import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Handlebars from 'handlebars';
import { packageRoot } from '../../base/package.ts';
import { dollars, plural } from '../../base/text.ts';
import { hasUnknownCost } from '../../runs/spend.ts';
import type { Report } from './report.ts';
import { armRows, caveats, percent, resultOf, subjectLine, verdictOf, verdictRows } from './tables.ts';

export interface About {
  runId: string;
  /** The project's root. */
  project: string;
  startedAt: string;
}

/** The report as one HTML file that loads nothing and runs no script. Handlebars escapes every value. */
export function reportPage(report: Report, { runId, project, startedAt }: About): string {
  const template = readFileSync(join(packageRoot, 'templates/eval-report.hbs'), 'utf8');
  const names = Object.keys(report.arms);
  const asTable = ([head, ...rows]: string[][]) => ({ head, rows });
  return Handlebars.compile(template)({
    runId,
    project: basename(project),
    date: startedAt.slice(0, 10),
    size: `${plural(report.cases.length, 'case')}, ${plural(names.length, 'arm')}`,
    caveats: caveats(report),
    plot: plotOf(report),
    arms: asTable(armRows(report)),
    verdicts: asTable(verdictRows(report)),
    names,
    cases: report.cases.map(({ id, request, failToPass, passToPass, attempts }) => ({
      id,
      request,
      subject: subjectLine(request),
      tests: `${plural(failToPass.length, 'test')} to make pass, and ${passToPass} to keep passing`,
      attempts: names.map((name) => {
        const attempt = attempts[name];
        return { ...attempt, result: resultOf(attempt), verdict: attempt && verdictOf(attempt) };
      }),
    })),
    skipped: report.skipped,
  });
}

/** A row for each arm: its share of solved cases within its interval, and a bar for the price of one. */
function plotOf({ arms }: Report) {
  const tried = Object.entries(arms).filter(([, { cases }]) => cases > 0);
  const inDollars = !tried.some(([, arm]) => hasUnknownCost(arm));
  const prices = tried.map(([, arm]) => (inDollars ? arm.costPerSolvedUsd : arm.turnsPerSolved) ?? 0);
  const rows = tried.map(([name, { solved, cases, interval }], at) => {
    const price = prices[at] ?? 0;
    return {
      name,
      count: `${solved} of ${cases}`,
      share: percent(solved / cases),
      low: percent(interval[0]),
      high: percent(interval[1]),
      bar: percent(price && price / Math.max(...prices)),
      price: solved ? (inDollars ? dollars(price) : price.toFixed(1)) : 'none solved',
    };
  });
  return { rows, unit: inDollars ? 'Dollars' : 'Turns' };
}
