import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Config } from '../../lib/base/config-schema.ts';
import { CheckCache } from '../../lib/evidence/check-cache.ts';
import { gating, runChecks } from '../../lib/evidence/checks.ts';
import { gatherEvidence } from '../../lib/evidence/gather.ts';
import { openCheckout } from '../../lib/repo/git.ts';
import { snapshot } from '../../lib/repo/snapshot.ts';
import { scriptAgent } from '../../test/support/agent.ts';
import { withPlan } from '../../test/support/documents.ts';
import { codeReview } from '../../test/support/replies.ts';
import { projectOf, type RealChange } from './cases.ts';
import type { Files } from './releases.ts';

const VERIFY = ['npm test'];
const SCORE = 93;
const ALL_ACCEPTED = Array.from({ length: 20 }, (_, index) => ({
  id: `F${index + 1}`,
  accepted: true,
  reason: 'The release meant it.',
}));

export interface Replay {
  passed: boolean;
  level: string | undefined;
  findings: string[];
}

/** Runs /orch with a coder that leaves `files` and repairs nothing, before a reviewer that scores anything well. */
export async function replay({ before, modules }: RealChange, files: Files, acceptsFindings: boolean): Promise<Replay> {
  const box = projectOf({ ...before, ...withPlan }, modules);
  try {
    const review = { ...JSON.parse(codeReview(SCORE)), ...(acceptsFindings && { rulings: ALL_ACCEPTED }) };
    const deleted = Object.keys(before).filter((path) => !(path in files));
    box.configure({ verify: VERIFY });
    scriptAgent(box, {
      implement: { write: files, run: `rm -f ${deleted.map((path) => `'${path}'`).join(' ')}` },
      fix: 'It is right as it is.',
      'review-code': JSON.stringify(review),
    });
    const { outcome, message, evidence } = await box.json('orch', '10');
    if (outcome !== 'passed' && outcome !== 'below-threshold') throw new Error(`/orch ended as ${outcome}: ${message}`);
    return {
      passed: outcome === 'passed',
      level: evidence?.level,
      findings: evidence?.findings.map(({ kind }) => kind) ?? [],
    };
  } finally {
    box.remove();
  }
}

/** Times one run of the checks on `files`, and then the evidence. */
export async function timeEvidence({ before, modules }: RealChange, files: Files) {
  const box = projectOf(before, modules);
  try {
    const project = { root: box.root, config: Config.parse({ verify: VERIFY }) };
    const checkout = await openCheckout(box.root);
    const from = await snapshot(checkout);
    for (const path of Object.keys(before)) rmSync(box.path(path));
    box.write(files);
    const range = { from, to: await snapshot(checkout), ignoring: [] };
    const [checks, cache, { signal }] = [
      gating(VERIFY),
      new CheckCache(join(box.base, 'cache')),
      new AbortController(),
    ];
    const [result] = await runChecks(project, checks, signal, { cache, tree: range.to });

    let searchStart: number | undefined;
    const onProgress = (message: string) => {
      if (message.includes('untested')) searchStart = performance.now();
    };
    const evidence = await gatherEvidence({ project, checkout, range, checks, cache, signal, onProgress });
    const searchMs = searchStart === undefined ? 0 : performance.now() - searchStart;
    return { evidence, result, checksMs: result.durationMs, verdictMs: evidence.durationMs - searchMs };
  } finally {
    box.remove();
  }
}
