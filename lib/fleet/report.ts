import { simpleGit } from 'simple-git';
import type { Project } from '../base/project.ts';
import type { Usage } from '../engines/engine.ts';
import { detectChecks } from '../repo/detect-checks.ts';
import { sumUsage } from '../runs/state.ts';
import { readActuals } from './actuals.ts';
import { integrationTip } from './landing/integration.ts';
import { INTEGRATION_BRANCH, openSite } from './site.ts';

export interface LandedTicket extends Usage {
  id: string;
  subject: string;
  commit: string;
  score: number | null;
  verified: boolean;
}

/** What the integration branch holds that the user's branch does not. */
export interface IntegrationReport extends Usage {
  branch: string;
  /** Null before the fleet's first start. */
  tip: string | null;
  /** Oldest first. */
  tickets: LandedTicket[];
  /** From the top of the repository. */
  files: string[];
  insertions: number;
  deletions: number;
  checks: string[];
}

/** Read from the commits and the tickets, so a teammate who has both gets the same. */
export async function integrationReport(project: Project, ticketProject?: string): Promise<IntegrationReport> {
  const site = await openSite(project, { name: ticketProject });
  const tip = (await integrationTip(site)) ?? null;
  const git = simpleGit(site.checkout.top);
  const [log, stat] = tip
    ? await Promise.all([git.log([`HEAD..${tip}`, '--reverse']), git.diffSummary(['--no-renames', `HEAD...${tip}`])])
    : [];
  const tickets = (log?.all ?? []).flatMap(({ hash, message, body }) => {
    const trailer = (name: string) => new RegExp(`^Lemnos-${name}: (.+)$`, 'm').exec(body)?.[1];
    const [id, score] = [trailer('Ticket'), trailer('Score')];
    if (!id) return [];
    const usage = readActuals(site.store.find(id)?.comments ?? []) ?? { costUsd: 0, tokens: 0 };
    return {
      id,
      subject: message,
      commit: hash,
      score: score ? Number(score) : null,
      verified: trailer('Verified') === 'yes',
      ...usage,
    };
  });
  return {
    branch: INTEGRATION_BRANCH,
    tip,
    tickets,
    files: stat?.files.map(({ file }) => file) ?? [],
    insertions: stat?.insertions ?? 0,
    deletions: stat?.deletions ?? 0,
    checks: project.config.verify ?? detectChecks(project.root),
    ...sumUsage(tickets),
  };
}
