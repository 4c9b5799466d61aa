import { LemnosError, UsageError } from '../base/errors.ts';
import { withSection } from '../base/marked-section.ts';
import type { Project } from '../base/project.ts';
import { oneLine, plural, truncate } from '../base/text.ts';
import { fenced } from '../documents/markdown.ts';
import { assuranceOf, type IntegrationReport, integrationReport } from '../fleet/merge-queue/report.ts';
import { git, tryGit } from '../repo/git.ts';
import { formatScore, formatUsage } from '../runs/describe.ts';
import { openStore } from '../tickets/store.ts';
import { connectForge } from '../toolpacks/forges/connect.ts';
import { issueNumberOf } from './issues.ts';

/** Forges refuse a description of over 65,536 characters. */
const MAX_REPORTS_CHARS = 40_000;

const MARKERS = { start: 'lemnos:start', end: 'lemnos:end' };

export interface PullRequestInput {
  project?: string;
  base?: string;
  branch?: string;
  title?: string;
  draft: boolean;
  dry_run: boolean;
}

/** Pushes the integration branch, then opens its pull request or renews the report in the open one. */
export async function publishIntegration(
  input: PullRequestInput,
  { project, signal, warn }: { project: Project; signal: AbortSignal; warn(message: string): void },
) {
  const { root, config } = project;
  const { remote } = config.forge;
  const report = await integrationReport(project, input.project);
  const { tip, tickets } = report;
  if (!tip || tickets.length === 0) {
    throw new UsageError(
      'nothing-landed',
      `${report.branch} holds no ticket that your branch lacks. Run the fleet first; after \`fleet accept\`, push your own branch instead.`,
    );
  }
  if (report.isStale) {
    throw new UsageError(
      'stale-branch',
      `${report.branch} also holds commits that you have taken or rewritten. \`lemnos fleet run\` makes it anew from your last commit, even with no ticket ready.`,
    );
  }
  const forge = await connectForge(project, signal);
  const head = input.branch ?? report.branch;
  const base = input.base ?? (await upstreamBranch(root, remote)) ?? forge.defaultBranch;
  if (head === base || head === forge.defaultBranch) {
    throw new UsageError('bad-arguments', `Pushing to ${head} would skip the review. Give --branch another name.`);
  }
  const fork = await git(root, ['merge-base', 'HEAD', tip]);
  const unpushed = Number(await git(root, ['rev-list', '--count', fork, '--not', `--remotes=${remote}`]));
  if (unpushed) warn(`The branch also holds ${plural(unpushed, 'commit')} of yours that ${remote} does not have yet.`);

  const closes = tickets.flatMap(
    ({ id, project: name }) => issueNumberOf(openStore(project, { name }).find(id)?.mapped_from, forge) ?? [],
  );
  const [only] = tickets.length === 1 ? tickets : [];
  const title = input.title ?? only?.subject ?? `${plural(tickets.length, 'ticket')} from the Lemnos fleet`;
  const section = `\n${describe(report, [...new Set(closes)])}\n\n`;
  const withReport = (text: string) => withSection(text, MARKERS, section).trimEnd();
  const open = await forge.findPullRequest({ head, base });
  const result = { head, base, title, body: withReport('') };
  if (input.dry_run) return { action: 'none', url: open?.url ?? null, ...result };

  const pushed = await tryGit(root, ['push', '--quiet', '--', remote, `${tip}:refs/heads/${head}`], { asUser: true });
  if (!pushed.ok) {
    throw new LemnosError(
      'push-failed',
      `The push to ${remote} failed: ${oneLine(pushed.stderr)} Lemnos never forces one: if ${head} holds other work there, give --branch another name.`,
    );
  }
  if (!open)
    return { action: 'opened', url: (await forge.openPullRequest({ ...result, draft: input.draft })).url, ...result };
  await forge.editPullRequest(open.number, withReport(open.body));
  return { action: 'updated', url: open.url, ...result };
}

/** The branch of `remote` that the user's own follows, since the fleet forked from that. */
async function upstreamBranch(root: string, remote: string): Promise<string | undefined> {
  const { stdout } = await tryGit(root, ['rev-parse', '--symbolic-full-name', '@{upstream}']);
  const prefix = `refs/remotes/${remote}/`;
  return stdout.startsWith(prefix) ? stdout.slice(prefix.length) : undefined;
}

function describe(
  { tickets, files, insertions, deletions, checks, ...usage }: IntegrationReport,
  closes: number[],
): string {
  const rows = tickets.map((ticket) => [
    ticket.commit.slice(0, 8),
    code(ticket.subject).replace(/\\*\|/g, '\\|'),
    ticket.score === null ? '-' : formatScore(ticket.score),
    assuranceOf(ticket),
    formatUsage(ticket),
    ticket.evidence ?? '-',
  ]);
  const table = [['Commit', 'Change', 'Score', 'Checks', 'Cost', 'Evidence'], Array(6).fill('---'), ...rows];
  return [
    table.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    `${plural(files.length, 'file')}, +${insertions} -${deletions}, for ${formatUsage(usage)}. Models wrote and scored these changes.`,
    ...reportsOf(tickets),
    checks.length ? `Checks: ${checks.map(code).join(', ')}` : 'The project has no checks.',
    ...closes.map((number) => `Closes #${number}`),
  ].join('\n\n');
}

/** The jobs' reports, in code blocks, where a model's words mention nobody and close no issue. */
function reportsOf(tickets: IntegrationReport['tickets']): string[] {
  const share = Math.floor(MAX_REPORTS_CHARS / tickets.length);
  return tickets.flatMap(({ id, report }) => (report ? `${code(id)}\n${fenced(truncate(report, share))}` : []));
}

/** Puts text in a code span, where a stranger's title mentions nobody and links nowhere. */
function code(text: string): string {
  return `\`${oneLine(text).replaceAll('`', "'")}\``;
}
