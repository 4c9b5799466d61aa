import { fieldOperations } from './fields.ts';
import { planningOperations } from './planning.ts';
import { upkeepOperations } from './upkeep.ts';
import { workOperations } from './work.ts';

export const operations = [...fieldOperations, ...workOperations, ...planningOperations, ...upkeepOperations];
