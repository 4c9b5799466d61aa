import type { Operation } from '../operation.ts';
import { loops } from './loops.ts';
import { starting } from './starting.ts';
import { upkeep } from './upkeep.ts';
import { watching } from './watching.ts';

export const operations: Operation[] = [...starting, ...watching, ...upkeep, ...loops];
