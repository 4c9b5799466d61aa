import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build-once.ts',
    setupFiles: 'test/support/isolate.ts',
    // Tests start real processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
