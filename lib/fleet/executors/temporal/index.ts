import { hasCode, UsageError } from '../../../base/errors.ts';

const PACKAGES = ['activity', 'client', 'worker', 'workflow'].map((name) => `@temporalio/${name}`);

/** The coordinator and the worker are loaded on demand, since they import an SDK that most users do not have. */
export const loadCoordinator = () => import('./coordinator/coordinator.ts').catch(explain);
export const loadWorker = () => import('./worker/worker.ts').catch(explain);

function explain(error: Error): never {
  if (!hasCode(error, 'ERR_MODULE_NOT_FOUND', 'MODULE_NOT_FOUND') || !error.message.includes('@temporalio/'))
    throw error;
  throw new UsageError(
    'no-temporal-sdk',
    `--temporal needs Temporal's SDK. Install it beside Lemnos (with -g, if Lemnos is global): npm install ${PACKAGES.join(' ')}`,
  );
}
