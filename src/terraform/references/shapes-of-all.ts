import { either, hasMarks, type Shape } from './shape.js';
import type { Shapes } from './shapes.js';

/** What holds of the root's values whichever environment they are in. */
export type RootShapes = Pick<Shapes, 'of' | 'isComplete'>;

/** A shape lists the parts that are marked, so a part that only one environment lists may be absent from the other. */
function inEither(a: Shape, b: Shape): Shape {
  if (a === b) return a;
  const joined = either(a, b);
  const keys = new Map(joined.keys);
  let mayLack = joined.mayLack;
  for (const [key, inner] of joined.keys) {
    const [left, right] = [a.keys.get(key), b.keys.get(key)];
    if (left && right) keys.set(key, inEither(left, right));
    else mayLack ||= hasMarks(inner);
  }
  return { ...joined, keys, mayLack, each: a.each && b.each ? inEither(a.each, b.each) : joined.each };
}

export function shapesOfAll(environments: readonly RootShapes[]): RootShapes {
  const [only] = environments;
  if (only && environments.length === 1) return only;
  return {
    of(address: string, key?: string): Shape {
      // An environment with no such object could only guess, and a mark that is guessed wrong plans an update.
      const witnesses = environments.filter((shapes) => shapes.isComplete(address));
      return (witnesses.length > 0 ? witnesses : environments).map((one) => one.of(address, key)).reduce(inEither);
    },
    isComplete: (address: string): boolean => environments.some((shapes) => shapes.isComplete(address)),
  };
}
