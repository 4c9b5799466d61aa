// Workflows that came with format 2, and those whose version it raised.
import { every, testCuts } from './resume.ts';

for (const name of ['quick', 'revise', 'own', 'plan', 'orch']) testCuts(name, { format: 2, step: every(20) });
testCuts('fleet', { format: 2, step: every(120) });
