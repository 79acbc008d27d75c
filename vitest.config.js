import { defineConfig } from 'vitest/config';
import { unitTests } from './test/support/unit-tests.ts';

export default defineConfig(({ mode }) => {
  const slow = mode === 'slow' || process.argv.some((arg) => /(^|\/)test\/slow\b/.test(arg));
  return {
    test: {
      include: mode === 'unit' ? unitTests() : [slow ? 'test/slow/**/*.test.ts' : 'test/**/*.test.ts'],
      exclude: slow ? [] : ['test/slow/**'],
      setupFiles: ['test/support/setup.ts'],
      reporters: ['default', './test/support/not-run-reporter.ts'],
      // Engine tests start real processes. The limit catches a hang; it measures nothing.
      testTimeout: slow ? 3_600_000 : 600_000,
      hookTimeout: slow ? 3_600_000 : 600_000,
      maxWorkers: 2,
      maxConcurrency: 2,
    },
  };
});
