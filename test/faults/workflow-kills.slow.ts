import { testKills } from './kills.ts';
import { SCENARIOS } from './scenarios.ts';

testKills('plan', SCENARIOS.plan, 0.2, 10);
testKills('orch', SCENARIOS.orch, 0.15, 10);
testKills('passing orch', SCENARIOS['passing orch'], 0.15, 10);
