import { hasCode, messageOf } from '../../../../base/errors.ts';
import { call, type Input, type Output } from './api.ts';
import { t } from './i18n.ts';
import { reloadEverything } from './live.ts';
import { Store } from './store.ts';

interface Toast {
  text: string;
  tone: 'good' | 'warn' | 'bad';
}

export const toasts = new Store<Toast[]>([]);

export function toast(text: string, tone: Toast['tone'] = 'good'): void {
  const added = { text, tone };
  toasts.set([...toasts.value.slice(-2), added]);
  setTimeout(() => toasts.set(toasts.value.filter((each) => each !== added)), tone === 'good' ? 3500 : 10_000);
}

/** Runs an operation that changes something. Whatever comes of it, the views are read again. */
export function change<Name extends string>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return call(name, input, (warning) => toast(warning, 'warn')).finally(reloadEverything);
}

let latest: Promise<unknown> = Promise.resolve();

/** Starts `work` when all that was passed here before has ended, so that quick changes arrive in their order. */
export function inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = latest.then(work);
  latest = result.catch(() => {});
  return result;
}

/** Runs work that has no form to show its failure in, and shows the failure as a toast. */
export async function orToast(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    toast(explain(error), 'bad');
  }
}

export function explain(error: unknown): string {
  if (hasCode(error, 'stale')) return t('Someone changed this in the meantime, so nothing was done. Look at it again.');
  if (hasCode(error, 'offline')) return t('The dashboard does not answer.');
  if (hasCode(error, 'unauthorized')) return t('Your session has ended.');
  return messageOf(error);
}
