export type { Config } from './base/config-schema.ts';
export { LemnosError, UsageError } from './base/errors.ts';
