import type * as z from 'zod';
import type { Config } from './config-schema.ts';

type Section<Name extends keyof Config, Keys extends keyof Config[Name]> = Record<Name, Pick<Config[Name], Keys>>;

/**
 * The config as the library exports it. The keys that the first release always filled in are there, and every later
 * key is optional, so that a program which writes out a section still compiles when the section grows.
 */
export type PublicConfig = z.input<typeof Config> &
  Pick<Config, 'engine' | 'engines' | 'tiers' | 'agents' | 'tools' | 'packs'> &
  Pick<Config, 'maxAttempts' | 'budgetUsd' | 'maxTokens' | 'web'> &
  Section<'review', 'threshold' | 'maxRefinements' | 'panels'> &
  Section<'outage', 'firstWaitSeconds' | 'maxWaits'> &
  Section<'timeouts', 'stallMinutes' | 'turnMinutes' | 'checkMinutes'> &
  Section<'digestTokens', 'task' | 'plan' | 'architecture'> &
  Section<'forge', 'remote'> &
  Section<'tickets', never> &
  Section<'fleet', 'enabled' | 'concurrency' | 'budgetUsd' | 'maxTokens' | 'maxJobs' | 'maxFailuresInARow'> &
  Section<'fleet', 'maxSendBacks' | 'permissionMinutes' | 'copy'> & {
    fleet: { temporal: Pick<Config['fleet']['temporal'], 'namespace' | 'queue' | 'heartbeatSeconds' | 'waitMinutes'> };
  };
