import { FLEET_STEP, testCuts } from './resume.ts';

testCuts('fleet', { step: FLEET_STEP });
