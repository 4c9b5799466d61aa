import type { FleetRepository } from '../../../repository.ts';
import type { Temporal } from '../connection.ts';
import type { Remote } from '../remote.ts';

/** What the jobs of one coordinator share. */
export interface CoordinatorContext {
  repository: FleetRepository;
  remote: Remote;
  temporal: Temporal;
  /** The coordinator's name, which is also that of its task queue and the prefix of its refs. */
  name: string;
  /** The workers' task queue. */
  queue: string;
  note(text: string): void;
}
