/** A position in a user's file. `file` is relative to the monolith and uses forward slashes. */
export interface Place {
  readonly file: string;
  readonly line: number;
}

/** A problem the user can act on. It never holds an attribute value. */
export interface Diagnostic {
  /** Stable and kebab-case, such as `pin-matches-nothing`. */
  readonly code: string;
  /** A `file:line`, an address or a flag. */
  readonly where?: string | undefined;
  readonly cause: string;
  readonly remedy: string;
}

/** Bad input or a refused operation. Any other error that reaches the user is a bug of ours. */
export class StatesplitError extends Error {
  override readonly name: string = 'StatesplitError';
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: Diagnostic | readonly Diagnostic[]) {
    const all = 'code' in diagnostics ? [diagnostics] : diagnostics;
    super(all.map(formatDiagnostic).join('\n\n'));
    this.diagnostics = all;
  }
}

export function formatPlace(place: Place): string {
  return `${place.file}:${place.line}`;
}

export function formatDiagnostic({ where, cause, remedy }: Diagnostic): string {
  return `${where ? `${where}: ` : ''}${cause}\n  ${remedy.replaceAll('\n', '\n  ')}`;
}

export function refuse(code: string, where: string, cause: string, remedy: string): never {
  throw new StatesplitError({ code, where, cause, remedy });
}

export function throwIfAny(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length > 0) throw new StatesplitError(diagnostics);
}

/** Runs a step and keeps its problems, so that one run can report all of them. */
export function collecting<T>(problems: Diagnostic[], step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof StatesplitError)) throw error;
    problems.push(...error.diagnostics);
    return undefined;
  }
}
