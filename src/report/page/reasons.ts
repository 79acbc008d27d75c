/** A plan stores each reason as a short phrase. These say what the set phrases mean to someone who never met them. */
const MEANINGS: readonly (readonly [RegExp, string])[] = [
  [/^anchor of ([\w-]+)/, 'Things of its kind are what $1 is for. They leave it only to break a cycle.'],
  [/^leans to ([\w-]+)/, 'Things of its kind go with $1, unless moving them would save enough cross-edges.'],
  [/^attached to /, 'It is a part of that unit, and goes wherever that goes.'],
  [/^an identity of /, 'A role or account goes with what runs as it.'],
  [/^(?:read by|reads) /, 'It goes with its neighbours, so that fewer edges cross.'],
];

export function meaningOf(reason: string): string | undefined {
  for (const [phrase, meaning] of MEANINGS) {
    const found = phrase.exec(reason);
    if (found) return found[0].replace(phrase, meaning);
  }
  return undefined;
}
