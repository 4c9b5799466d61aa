import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Library code that a test calls in its own process must not read the developer's config either.
const home = mkdtempSync(join(tmpdir(), 'lemnos-home-'));
Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: join(home, '.config') });
afterAll(() => rmSync(home, { recursive: true, force: true }));
