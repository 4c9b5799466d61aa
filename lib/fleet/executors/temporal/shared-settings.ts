import type { Config } from '../../../base/config-schema.ts';
import { packageVersion } from '../../../base/package.ts';
import { tightened } from '../../../base/sandbox-settings.ts';
import type { Repository } from '../../repository.ts';
import type { Payload, SharedSettings } from './protocol.ts';

/** What a worker is told with every job and check. */
export function payloadFor({ checkout }: Repository, config: Config): Payload {
  return { version: packageVersion(), prefix: checkout.prefix, rules: sharedSettingsOf(config) };
}

export function sharedSettingsOf({
  engine: _,
  engines: __,
  notify: ___,
  fleet: { maxSendBacks, setup, copy },
  ...rest
}: Config): SharedSettings {
  return { ...rest, fleet: { maxSendBacks, setup, copy } };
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
