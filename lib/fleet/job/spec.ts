import { posix } from 'node:path';
import { portablePath } from '../../base/files.ts';
import { DOCUMENT_FOLDERS, slugify, TASK_FOLDER } from '../../documents/names.ts';
import { render } from '../../documents/templates.ts';
import type { Roles } from '../../engines/agent-resolver.ts';
import type { Check } from '../../evidence/checks.ts';
import { taskDocumentOf } from '../../tickets/sources.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { JobSpec } from '../executors/executor.ts';
import { branchOf, FLEET, type FleetRepository } from '../repository.ts';
import { reportOn } from './report-comment.ts';
import { uncommittedFiles } from './uncommitted.ts';

/** What all jobs of one fleet have in common. */
export interface JobDefaults {
  checks: Check[];
  byproducts: string[];
  /** Uncommitted settings. */
  settings: string[];
  roles: Roles;
  currentModel?: string;
  /** Wins even over a ticket's own. */
  model?: string;
  /** The jobs go to workers. */
  remote?: boolean;
}

export async function specify(
  repository: FleetRepository,
  ticket: Ticket,
  base: string,
  defaults: JobDefaults,
  earlierFailure?: string,
): Promise<JobSpec> {
  const { project, store } = repository;
  const fromRoot = (ref: string) => posix.relative(`/${store.folder.location.subfolder}`, `/${ref}`);
  const documents = ticket.artifacts.filter(({ kind }) => kind === 'doc').map(({ ref }) => fromRoot(ref));
  const elsewhere = documents.filter((path) => !DOCUMENT_FOLDERS.includes(posix.dirname(path)));
  const source = taskDocumentOf(store, ticket);
  const task = source
    ? { path: fromRoot(portablePath(store.root, source)) }
    : {
        path: `${TASK_FOLDER}/${ticket.id}-${slugify(ticket.title, 'ticket')}.md`,
        text: render(project.root, 'templates/ticket-task', { ...ticket, documents }),
      };
  const model = defaults.model ?? ticket.model ?? undefined;
  return {
    ticket,
    task,
    branch: branchOf(repository, ticket.id),
    base,
    checks: defaults.checks,
    byproducts: defaults.byproducts,
    notes: notesOn(repository, ticket),
    bring: [...DOCUMENT_FOLDERS, ...defaults.settings, ...(await uncommittedFiles(repository, elsewhere))],
    roles: Object.fromEntries(Object.entries(defaults.roles).map(([name, role]) => [name, { ...role, model }])),
    currentModel: defaults.currentModel,
    earlierFailure,
    remote: defaults.remote,
  };
}

/** What people added to the ticket, such as the steps to reproduce a bug, and the reports on those it depends on. */
function notesOn(
  { project, store }: FleetRepository,
  { id, sections, comments, depends_on }: Ticket,
): string | undefined {
  const theirs = comments.filter(({ by }) => by !== FLEET);
  const dependencies = depends_on.flatMap((other) => {
    const ticket = store.find(other);
    const report = ticket && reportOn(ticket);
    return report ? { id: other, title: ticket.title, report } : [];
  });
  const data = { id, sections, comments: theirs, dependencies, hasNotes: sections.length + theirs.length > 0 };
  if (!data.hasNotes && dependencies.length === 0) return undefined;
  return render(project.root, 'templates/ticket-notes', data, { requiredParts: ['dependency-reports'] });
}
