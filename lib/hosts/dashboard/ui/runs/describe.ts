import { label } from '../core/i18n.ts';
import type { RunRow } from './types.ts';

/** The state that a run's badge shows. A fleet that found nothing to do did not pass anything. */
export function stateOf({ status, decision, isIdle }: RunRow): string {
  return decision ?? (isIdle ? 'nothing-ready' : status);
}

/** A fleet and a review have a fixed label for a subject. Any other run has a path, or a person's words. */
export function titleOf({ title, subject, workflow }: RunRow): string {
  return title ?? (['fleet', 'review'].includes(workflow) ? label(subject) : subject);
}
