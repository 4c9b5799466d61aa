import { UsageError } from '../base/errors.ts';
import type { Ticket } from './ticket.ts';

/** The stages in order: down the left leg of the V, which defines, and up the right, which verifies. */
export const STAGES = [
  'requirements',
  'system',
  'architecture',
  'design',
  'implementation',
  'test-implementation',
  'test-design',
  'test-architecture',
  'test-system',
  'test-requirements',
] as const;
export type Stage = (typeof STAGES)[number];

const LIGHT_ROUTE = STAGES.filter((stage) => !isVerification(stage) || stage === 'test-requirements');

export function isStage(name: string | null): name is Stage {
  return STAGES.includes(name as Stage);
}

export function stageOf({ id, stage }: Ticket): Stage {
  if (isStage(stage)) return stage;
  const cause = stage ? `has the unknown stage "${stage}"` : 'has no stage';
  throw new UsageError('no-stage', `${id} ${cause}. Give it one with \`lemnos ticket update ${id} --stage <stage>\`.`);
}

/** A stage's position on the V, from 1 to 10. */
export function stageNumber(stage: Stage): number {
  return STAGES.indexOf(stage) + 1;
}

export function isVerification(stage: Stage): boolean {
  return stage.startsWith('test-');
}

/** Whether the stage is one of the two that /auto_plan covers. */
export function isPlanning(stage: Stage): boolean {
  return stage === 'architecture' || stage === 'design';
}

export function roleOf(stage: Stage): string {
  if (isVerification(stage)) return 'tester';
  if (stage === 'requirements') return 'pm';
  return stage === 'system' || stage === 'architecture' ? 'architect' : 'developer';
}

export function skillOf(stage: Stage): string {
  return isVerification(stage) ? `test-software-${pairOf(stage)}` : `software-${stage}`;
}

/** The stage across the V. */
export function pairOf(stage: Stage): Stage {
  return STAGES[STAGES.length - stageNumber(stage)] as Stage;
}

/** The stage whose result this one works from. */
export function upstreamOf(stage: Stage): Stage | undefined {
  return isVerification(stage) ? pairOf(stage) : STAGES[stageNumber(stage) - 2];
}

export function stagesOnRoute({ route }: Pick<Ticket, 'route'>): readonly Stage[] {
  return route === 'light' ? LIGHT_ROUTE : STAGES;
}

export function nextStage(ticket: Ticket): Stage | undefined {
  const here = stageNumber(stageOf(ticket));
  return stagesOnRoute(ticket).find((stage) => stageNumber(stage) > here);
}

export function previousStage(ticket: Ticket): Stage | undefined {
  const here = stageNumber(stageOf(ticket));
  return stagesOnRoute(ticket).findLast((stage) => stageNumber(stage) < here);
}
