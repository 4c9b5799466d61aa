// format-1.txt holds what the first release told the tour. Today's outputs may say more, and nothing else.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as library from '../../../lib/index.ts';
import { sandbox } from '../../support/index.ts';
import { outputFacts } from './tour.ts';

test('every field, fixed word, error code and exit code of the first release is still given', async () => {
  const box = sandbox();
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const recorded = readFileSync(new URL('format-1.txt', import.meta.url), 'utf8');

  const facts = await outputFacts(box, library);

  expect(recorded.split('\n').filter((fact) => fact && !facts.includes(fact))).toEqual([]);
});
