import { testKills } from './kills.ts';
import { SCENARIOS } from './scenarios.ts';

testKills('fleet', SCENARIOS.fleet, 0.5, 25);
