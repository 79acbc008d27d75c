/** Longer chains of locals and outputs than this are not followed, to stay inside the stack. */
const MAX_DEPTH = 150;

/** Follows values through locals and outputs. The modules of one configuration share one. */
export class Chain {
  private depth: number = 0;

  /** Computes a key's answer once. A value that reads itself, or lies too far down the chain, is `unknown`. */
  follow<T>(answers: Map<string, T>, key: string, unknown: T, compute: () => T): T {
    const known = answers.get(key);
    if (known !== undefined || this.depth > MAX_DEPTH) return known ?? unknown;
    answers.set(key, unknown);
    this.depth++;
    const answer = compute();
    this.depth--;
    answers.set(key, answer);
    return answer;
  }
}
