import type { Reporter, TestModule, Vitest } from 'vitest/node';

/** Names every test that was skipped. In CI, a skipped test fails the run. */
export default class NotRunReporter implements Reporter {
  private filtered = false;

  onInit(vitest: Vitest): void {
    this.filtered = vitest.config.testNamePattern !== undefined;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) =>
      [...module.children.allTests('skipped')].map((test) => `  ${module.relativeModuleId} > ${test.fullName}`),
    );
    if (this.filtered || skipped.length === 0) return;
    console.error(`\nTESTS THAT DID NOT RUN (${skipped.length}):\n${skipped.join('\n')}\n`);
    if (process.env.CI === 'true') process.exitCode = 1;
  }
}
