import type { Operation } from '../operation.ts';
import { loops } from './loops.ts';
import { starting } from './starting.ts';
import { status } from './status.ts';
import { upkeep } from './upkeep.ts';
import { watching } from './watching.ts';

export const operations: Operation[] = [...starting, status, ...watching, ...upkeep, ...loops];
