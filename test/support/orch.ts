import { scriptAgent } from './agent.ts';
import { withPlan } from './documents.ts';
import { sandbox } from './index.ts';

/** A project with a planned task, a scripted agent and its settings. */
export function orchProject(script = {}, settings = {}, files = {}) {
  const box = sandbox({ ...withPlan, ...files });
  const agent = scriptAgent(box, script);
  box.configure({ verify: ['true'], ...settings });
  return { box, agent };
}

/** A coder's reply that ends in its JSON block. */
export const closing = (block: object) =>
  `Some words first.\n\n\`\`\`json\n${JSON.stringify(block, null, 2)}\n\`\`\`\n`;

/** With this, the turn uses up a budget of $1, so that the run stops just after it. */
export const STOPS = { costUsd: 1 };
