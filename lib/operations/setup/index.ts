import type { Operation } from '../operation.ts';
import { doctor } from './doctor.ts';
import { init, uninstall } from './init.ts';
import { notify } from './notify.ts';

export const operations: Operation[] = [init, uninstall, doctor, notify];
