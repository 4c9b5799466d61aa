import { readAsset } from '../base/assets.ts';
import { splitFrontMatter } from '../base/front-matter.ts';
import type { Run } from '../runs/run.ts';
import { trustedReader } from '../runs/tampering.ts';
import { type Stage, skillOf } from '../tickets/stages.ts';

/** The text of a stage's skill, as the user last left it. It goes into the prompt, since not every engine loads skills. */
export function skillFor({ project: { root }, state }: Run, stage: Stage): string {
  const { text, path } = readAsset(root, 'skills', skillOf(stage), trustedReader(root, state));
  return splitFrontMatter(text, path).body.trim();
}
