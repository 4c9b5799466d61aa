import { defineConfig } from 'vitest/config';

// The mode picks the files: *.test.ts by default, and others such as *.slow.ts from their own npm scripts.
export default defineConfig(({ mode }) => ({
  test: {
    include: [`test/**/*.${mode}.ts`],
    globalSetup: 'test/support/build-once.ts',
    setupFiles: 'test/support/isolate.ts',
    // Tests start real processes; the limits only catch a hang.
    testTimeout: mode === 'test' || mode === 'corpus' ? 180_000 : 600_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
}));
