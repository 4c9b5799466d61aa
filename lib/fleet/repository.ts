import { createHash } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { userStateFolder } from '../base/config.ts';
import type { Project } from '../base/project.ts';
import { kebab } from '../documents/names.ts';
import { commitIdentity } from '../repo/commits.ts';
import { type Checkout, OWN_BRANCHES, openCheckout } from '../repo/git.ts';
import { runsFolder } from '../runs/journal.ts';
import { openStore, type StoreOptions, type TicketStore } from '../tickets/store.ts';

export const INTEGRATION_BRANCH = `${OWN_BRANCHES}integration`;

/** How the fleet signs tickets, and their assignee while it works on them. */
export const FLEET = 'fleet';

/** A repository as the fleet uses it. */
export interface Repository {
  project: Project;
  checkout: Checkout;
  /** The environment that git needs to commit. */
  identity: Record<string, string>;
  /** Holds the fleet's worktrees. Outside the checkout, where no test runner or editor comes across them. */
  worktrees: string;
}

/** A repository and the tickets that the fleet works on in it. */
export interface FleetRepository extends Repository {
  store: TicketStore;
}

export async function openRepository(project: Project): Promise<Repository> {
  const checkout = await openCheckout(project.root);
  const folder = resolve(checkout.top, project.config.fleet.worktrees ?? join(userStateFolder(), 'worktrees'));
  const name = `${kebab(basename(checkout.top))}-${createHash('sha256').update(checkout.commonDir).digest('hex').slice(0, 8)}`;
  return { project, checkout, identity: await commitIdentity(checkout), worktrees: join(folder, name) };
}

export async function openFleetRepository(project: Project, options?: StoreOptions): Promise<FleetRepository> {
  return { ...(await openRepository(project)), store: openStore(project, options) };
}

/** The project's folder in the main checkout. What every process must see of the fleet is under it. */
export function homeOf(project: Project): string {
  return openStore(project).root;
}

export function fleetFiles(home: string) {
  const folder = join(runsFolder(home), '.fleet');
  return {
    jobs: join(folder, 'jobs'),
    permissions: join(folder, 'permissions'),
    /** Held while a fleet counts the jobs and takes one. */
    admission: join(folder, 'admission.lock'),
    /** Holds the name under which this checkout gives jobs to Temporal. */
    coordinator: join(folder, 'coordinator'),
    /** Present from a shutdown until it is undone. */
    maintenance: join(folder, 'maintenance'),
  };
}

/** Tickets of two projects, or of two packages in one repository, may have one id. */
export function branchOf({ checkout, store }: FleetRepository, ticketId: string): string {
  return `${OWN_BRANCHES}job/${kebab(`${checkout.prefix} ${store.name}`) || 'project'}/${ticketId}`;
}

export function worktreeOf({ worktrees }: Repository, branch: string): string {
  return join(worktrees, ...branch.split('/').slice(2));
}
