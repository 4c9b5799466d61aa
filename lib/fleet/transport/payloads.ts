// What a coordinator and its workers send each other through the git remote.
import type { Config } from '../../base/config-schema.ts';
import { LemnosError } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import type { NewEvent, RunEvent } from '../../runs/events.ts';
import type { JobResult, JobSpec } from '../executors/executor.ts';
import type { CheckRequest } from '../merge-queue/checker.ts';
import type { Repository } from '../repository.ts';
import type { Ending } from './ending.ts';
import type { Payload, Remote } from './remote.ts';
import { findSecrets } from './secrets.ts';
import { applySharedSettings, type SharedSettings, sharedSettingsOf } from './shared-settings.ts';

/** The code of the error with which a worker refuses the work of another version. */
export const VERSION_MISMATCH = 'other-version';

/** What comes with every job and check. */
interface Header {
  version: string;
  /** The path from the top of the repository to the project. */
  prefix: string;
  rules: SharedSettings;
}

/** Everything that a worker needs to start or continue a job. */
export interface JobPayload {
  /** The id of the job's run. */
  job: string;
  spec: JobSpec;
  journal: RunEvent[];
  /** The commit with the job's code so far. */
  work: string;
}

/** A call to one of the methods of a `Checker`. */
export interface CheckPayload {
  /** The id of the fleet's run, or of the command. Its checks share their worktrees. */
  caller: string;
  commit: string;
  /** Absent when the checks are to be found and tried. */
  request?: CheckRequest;
}

/** An attempt's events so far, and the code as they left it. The first release wrote no `ref` and no `worker`. */
export interface Checkpoint {
  ref?: string;
  worker?: string;
  events: NewEvent[];
  work: string;
  ending?: Ending<JobResult>;
}

/** Puts a job or a check at `ref`, to be judged under `config`. Returns the payload's commit. */
export function sendWork(
  { repository: { checkout, project }, remote }: { repository: Repository; remote: Remote },
  ref: string,
  payload: Payload<JobPayload | CheckPayload>,
  { config, signal }: { config: Config; signal: AbortSignal },
): Promise<string> {
  const header: Header = { version: packageVersion(), prefix: checkout.prefix, rules: sharedSettingsOf(config) };
  return remote.send(ref, { ...payload, content: { ...header, ...payload.content } }, findSecrets(project), signal);
}

/** Fetches what `sendWork` sent. The `repository` that it returns is the worker's, under the coordinator's settings. */
export async function fetchWork<Content>(
  { repository, remote }: { repository: Repository; remote: Remote },
  { ref, payload }: { ref: string; payload: string },
  signal: AbortSignal,
) {
  await remote.fetch(ref, signal);
  const content = await remote.read<Header & Content>(payload);
  const { version, prefix, rules } = content;
  if (version !== packageVersion()) throw new LemnosError(VERSION_MISMATCH, `The coordinator runs Lemnos ${version}.`);
  if (prefix !== repository.checkout.prefix)
    throw new LemnosError('other-project', `The job is for ./${prefix} of the repository. Start the worker there.`);
  const project = { ...repository.project, config: applySharedSettings(repository.project.config, rules) };
  return { content, repository: { ...repository, project }, secrets: findSecrets(project) };
}
