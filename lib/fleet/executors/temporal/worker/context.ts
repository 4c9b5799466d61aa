import { ApplicationFailure } from '@temporalio/client';
import { LemnosError } from '../../../../base/errors.ts';
import { packageVersion } from '../../../../base/package.ts';
import type { Engine } from '../../../../engines/engine.ts';
import type { Repository } from '../../../repository.ts';
import type { Temporal } from '../connection.ts';
import { contentOf } from '../payload.ts';
import { type Assignment, OTHER_VERSION, type Payload } from '../protocol.ts';
import type { Remote } from '../remote.ts';
import { applySharedSettings } from '../shared-settings.ts';

/** What the activities of one worker share. */
export interface WorkerContext {
  name: string;
  repository: Repository;
  remote: Remote;
  temporal: Temporal;
  engine: Engine;
  /** Holds the copies of the jobs' journals. */
  scratch: string;
  log(text: string): void;
}

/** Fetches an assignment's payload. `here` is the worker's repository under the coordinator's settings. */
export async function fetchPayload<Content extends Payload>(
  { remote, repository }: WorkerContext,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<{ payload: Content; here: Repository }> {
  await remote.fetch(assignment.ref, signal);
  const payload = await contentOf<Content>(repository, assignment.payload);
  const { version, prefix, rules } = payload;
  if (version !== packageVersion())
    throw ApplicationFailure.nonRetryable(`The coordinator runs Lemnos ${version}.`, OTHER_VERSION[0]);
  if (prefix !== repository.checkout.prefix)
    throw new LemnosError('other-project', `The job is for ./${prefix} of the repository. Start the worker there.`);
  const config = applySharedSettings(repository.project.config, rules);
  return { payload, here: { ...repository, project: { ...repository.project, config } } };
}
