import { at, filled } from '../../base/collections.js';

/** A seeded generator of numbers in [0, 1), in integer arithmetic so that every machine agrees. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function shuffled(length: number, random: () => number): number[] {
  const items = filled(length, (index) => index);
  for (let index = length - 1; index > 0; index--) {
    const other = Math.floor(random() * (index + 1));
    [items[index], items[other]] = [at(items, other), at(items, index)];
  }
  return items;
}
