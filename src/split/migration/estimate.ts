export interface MoveEstimate {
  /** Seconds for step 2 of `migrate.sh`, with one `state mv` per move. */
  readonly stateMv: number;
  /** Seconds for that step with `--fast`. */
  readonly fast: number;
  readonly recommended: 'state-mv' | 'fast';
}

const MEGABYTE = 2 ** 20;

/** The engine's own calls need no trust in statesplit, so they are preferred until they take this long. */
const PATIENCE_SECONDS = 120;

/** Every `state mv` reads and writes the whole state; `carve` does so once. docs/migration.md has the measurements. */
export function estimateMoves(moves: number, stateBytes: number): MoveEstimate {
  const megabytes = stateBytes / MEGABYTE;
  const stateMv = moves * (0.15 + 0.45 * megabytes);
  const fast = 0.5 + 0.05 * megabytes;
  return { stateMv, fast, recommended: stateMv > PATIENCE_SECONDS ? 'fast' : 'state-mv' };
}
