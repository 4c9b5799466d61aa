import type { Output } from '../core/api.ts';

export type Run = Output<'ui_run'>;
export type RunRow = Output<'ui_runs'>['runs'][number];
