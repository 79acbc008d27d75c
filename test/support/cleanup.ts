const pending: (() => unknown)[] = [];

/** Runs `step` once the test file has finished, latest first. */
export function afterFile(step: () => unknown): void {
  pending.push(step);
}

export async function cleanUp(): Promise<void> {
  const failures: unknown[] = [];
  for (const step of pending.splice(0).reverse()) {
    try {
      await step();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, 'Cleaning up failed');
}
