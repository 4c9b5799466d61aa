import { testCuts } from './resume.ts';

for (const name of ['task', 'feature', 'decompose', 'plan', 'plan-panel', 'orch', 'orch-continued', 'review'])
  testCuts(name);
