import { delimiter, dirname, join } from 'node:path';

/** All that a process under test may see: no keys, no proxies, and none of the developer's own settings. */
export function scrubbedEnvironment(home: string): Record<string, string> {
  return {
    HOME: home,
    PATH: [join(import.meta.dirname, 'no-agents'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    LANG: 'C.UTF-8',
    XDG_CONFIG_HOME: join(home, '.config'),
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
  };
}
