import { Key } from './key.ts';
import type { Run } from './run.ts';

const OPTIONS = ['Approve', 'Decline'];
const YES = /^(?:approved?|y|yes|ok|okay|go|go on|go ahead)[.!]?$/i;
const NO = /^(?:declined?|n|no|stop|cancel|reject)[.!]?$/i;

/** Marks a refusal that the run has acted on. */
const HEEDED = new Key<true>('heeded');

/**
 * Asks a person whether to go on. An answer that is neither yes nor no approves nothing, and is asked for again. So is
 * a refusal, once the run is resumed.
 */
export async function askApproval(run: Run, text: string): Promise<boolean> {
  for (let time = 1, hint = ''; ; time++) {
    const question = { id: 'approval', text: hint + text, options: OPTIONS };
    const [answer = ''] = (await run.askQuestions(`approval-${time}`, [question])) ?? [];
    if (YES.test(answer)) return true;
    if (NO.test(answer) && !run.recall(HEEDED.at(time))) {
      run.record(HEEDED.at(time), true);
      return false;
    }
    hint = NO.test(answer) ? '' : `"${answer}" is neither yes nor no. `;
  }
}
