import type { FleetRepository } from '../../../repository.ts';
import type { Temporal } from '../connection.ts';
import type { Dispatch } from '../protocol.ts';
import type { Remote } from '../remote.ts';

/** What the jobs and the checks of one coordinator share. */
export interface CoordinatorContext {
  repository: FleetRepository;
  remote: Remote;
  temporal: Temporal;
  /** The coordinator's name, which is also that of its task queue and the prefix of its refs. */
  name: string;
  dispatch: Dispatch;
  /** Settles only when the coordinator can no longer run its workflows. */
  serving: Promise<void>;
}
