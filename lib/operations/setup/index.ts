import type { Operation } from '../operation.ts';
import { doctor } from './doctor.ts';
import { init, uninstall } from './init.ts';

export const operations: Operation[] = [init, uninstall, doctor];
