import type { Config } from '../../../base/config-schema.ts';
import type { Rules } from './protocol.ts';

export function rulesOf({ engine: _, engines: __, fleet: { maxSendBacks, setup, copy }, ...rest }: Config): Rules {
  return { ...rest, fleet: { maxSendBacks, setup, copy } };
}

/** The coordinator decides what passes. The worker decides what runs on its machine. */
export function underRules(own: Config, { fleet, ...rules }: Rules): Config {
  return {
    ...rules,
    engine: own.engine,
    engines: own.engines,
    tiers: { ...rules.tiers, ...own.tiers },
    fleet: {
      ...own.fleet,
      maxSendBacks: fleet.maxSendBacks,
      setup: own.fleet.setup ?? fleet.setup,
      copy: [...new Set([...fleet.copy, ...own.fleet.copy])],
    },
  };
}
