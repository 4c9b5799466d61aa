import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../lib/base/package.ts';
import { sandbox } from '../support/index.ts';

test('the compose file is valid, and only the dashboard starts without a profile', async () => {
  const { home, root } = sandbox();
  const env = { PATH: process.env.PATH, HOME: home, LEMNOS_PROJECT: root, LEMNOS_DASHBOARD_PASSWORD: 'long-enough-1' };
  const config = (...flags: string[]) =>
    execa('docker-compose', [...flags, 'config'], { cwd: packageRoot, env, extendEnv: false });

  expect(parse((await config()).stdout).services).toHaveProperty('dashboard');

  const { services } = parse((await config('--profile', 'temporal')).stdout);
  const profiles = Object.entries(services).map(([name, { profiles = [] }]) => [name, profiles]);
  expect(Object.fromEntries(profiles)).toEqual({ dashboard: [], temporal: ['temporal'], worker: ['temporal'] });
});
