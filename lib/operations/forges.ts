import * as z from 'zod';
import { table, truncate } from '../base/text.ts';
import { importIssues, reportStatus } from '../forges/issues.ts';
import { publishIntegration } from '../forges/pull-request.ts';
import { openStore } from '../tickets/store.ts';
import { connectForge } from '../toolpacks/forges/connect.ts';
import { defineOperation, type Operation } from './operation.ts';
import { ticketProject } from './ticket-project.ts';

const word = (description: string) => z.string().trim().min(1).describe(description);
const shared = {
  project: ticketProject,
  dry_run: z.boolean().default(false).describe('show the result, and change nothing'),
};
const unlessDry = (text: string, dryRun: boolean) =>
  dryRun ? `${text}\n\nThis was a dry run. Nothing was changed.` : text;

export const operations: Operation[] = [
  defineOperation({
    name: 'forge_import',
    command: 'forge import',
    description: 'Make a ticket of each open GitHub or GitLab issue that has the label and no ticket yet.',
    input: z.object({
      label: word('the label; with commas, an issue needs them all').default('lemnos'),
      full: z.boolean().default(false).describe('walk all ten stages'),
      ...shared,
    }),
    async handler({ label, full, project: name, dry_run }, { project, signal, warn }) {
      const store = openStore(project, { name, warn });
      const forge = await connectForge(project, signal);
      const issues = await forge.openIssues(label);
      return { tickets: await importIssues(store, forge, issues, { route: full ? 'full' : 'light', dryRun: dry_run }) };
    },
    present({ tickets }, { label, dry_run }) {
      const rows = tickets.map(({ id, issue, created, title }) => [
        id,
        `#${issue}`,
        created ? 'new' : 'known',
        truncate(title, 70),
      ]);
      return rows.length ? unlessDry(table(rows), dry_run) : `No open issue has the label "${label}".`;
    },
  }),
  defineOperation({
    name: 'forge_report',
    command: 'forge report',
    description: "Post each imported ticket's status on its issue, in one comment that is kept up to date.",
    input: z.object(shared),
    async handler({ project: name, dry_run }, { project, signal, warn }) {
      const store = openStore(project, { name, warn });
      const forge = await connectForge(project, signal);
      return { issues: await reportStatus(store, forge, { root: project.root, dryRun: dry_run, signal }) };
    },
    present({ issues }, { dry_run }) {
      const rows = issues.map(({ issue, action, comment, error }) => [`#${issue}`, action, error ?? comment]);
      return rows.length ? unlessDry(table(rows), dry_run) : 'No ticket came from an issue of this repository.';
    },
    exitCode: ({ issues }) => (issues.some(({ error }) => error) ? 1 : 0),
    exitCodeIsError: true,
  }),
  defineOperation({
    name: 'forge_pr',
    command: 'forge pr',
    description: 'Push lemnos/integration, and open a pull request with its scores, checks and cost.',
    input: z.object({
      base: word("the branch to merge into; else the one that yours follows, or the repository's default").optional(),
      branch: word('the name to push it under').optional(),
      title: word('the title of a new pull request').optional(),
      draft: z.boolean().default(false).describe('open it as a draft'),
      ...shared,
    }),
    // Only the user may publish code.
    terminalOnly: true,
    handler: publishIntegration,
    present: ({ action, url, head, base, title, body }, { dry_run }) =>
      dry_run ? unlessDry(`${head} → ${base}: ${title}\n\n${body}`, true) : `Pushed ${head}, and ${action} ${url}`,
  }),
];
