import type { Output } from '../core/api.ts';

export type Run = Output<'ui_run'>;
