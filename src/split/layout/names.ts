import { nameOf } from '../../terraform/address/subject.js';

/** Hands out names that clash neither with the user's nor with each other, even where case is ignored. */
export class Names {
  private readonly taken: Set<string>;

  constructor(taken: Iterable<string>) {
    this.taken = new Set(Array.from(taken, (name) => name.toLowerCase()));
  }

  claim(wanted: string): string {
    let name = wanted;
    for (let suffix = 2; this.taken.has(name.toLowerCase()); suffix++) name = `${wanted}_${suffix}`;
    this.taken.add(name.toLowerCase());
    return name;
  }
}

export function identifierFrom(text: string): string {
  return text.replace(/[^\p{ID_Continue}-]+/gu, '_').replace(/^(?![\p{ID_Start}_])/u, '_');
}

/** The names under one prefix, such as `output.`. */
export function namesUnder(prefix: string, addresses: Iterable<string>): string[] {
  return [...addresses].filter((address) => address.startsWith(prefix)).map(nameOf);
}
