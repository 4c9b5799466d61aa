import { FLEET_STEP, testCuts } from './resume.ts';

testCuts('auto', { step: FLEET_STEP });
testCuts('auto-backlog', { step: FLEET_STEP, only: /replan/ });
