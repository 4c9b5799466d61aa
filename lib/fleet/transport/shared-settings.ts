import type { Config } from '../../base/config-schema.ts';
import { tightened } from '../../base/sandbox-settings.ts';

export type SharedSettings = ReturnType<typeof sharedSettingsOf>;

/** The settings that hold on every worker. */
export function sharedSettingsOf({ engine: _, engines: __, notify: ___, fleet, ...rest }: Config) {
  return { ...rest, fleet: { maxSendBacks: fleet.maxSendBacks, setup: fleet.setup, copy: fleet.copy } };
}

/** The coordinator decides what passes. The worker decides what runs on its machine. */
export function applySharedSettings(own: Config, { fleet, ...shared }: SharedSettings): Config {
  return {
    ...shared,
    engine: own.engine,
    engines: own.engines,
    notify: own.notify,
    sandbox: tightened(own.sandbox, shared.sandbox ?? own.sandbox),
    tiers: { ...shared.tiers, ...own.tiers },
    fleet: {
      ...own.fleet,
      maxSendBacks: fleet.maxSendBacks,
      setup: own.fleet.setup ?? fleet.setup,
      copy: [...new Set([...fleet.copy, ...own.fleet.copy])],
    },
  };
}
