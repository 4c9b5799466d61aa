import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';

export const SHORT = codeReview(60, [{ text: 'No test.' }], ['Write login']);

/** A project with a planned task, in which /orch takes one round. */
export function project(script, files = {}) {
  const box = sandbox({ ...withPlan, ...files });
  const agent = scriptAgent(box, script);
  box.configure({ verify: ['true'], review: { maxRefinements: 0, proof: 'off' } });
  const lemnos = createLemnos({ directory: box.root });
  const state = async () => (await lemnos.status()).tasks[0].state;
  return { box, agent, lemnos, state };
}
