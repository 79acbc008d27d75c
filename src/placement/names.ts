import { getOrCreate } from '../base/collections.js';

/** Makes component names out of file names, tags and the like. No two are one directory on any system. */
export class Namer {
  private readonly taken: Set<string>;
  private readonly given = new Map<string, string>();
  private readonly usersOwn: ReadonlyMap<string, string>;

  /** A text that spells one of `reusable`, in any letter case, is given that name. None of `reserved` is given. */
  constructor(reusable: Iterable<string>, reserved: Iterable<string> = []) {
    this.usersOwn = new Map(Array.from(reusable, (name) => [name.toLowerCase(), name]));
    this.taken = new Set(Array.from(reserved, (name) => name.toLowerCase()));
  }

  /** The same text always gets the same name. */
  nameFor(text: string): string {
    return getOrCreate(this.given, text, () => this.fresh(text));
  }

  fresh(text: string): string {
    const plain = text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .replace(/[^\w-]+/g, '-');
    const tidy =
      plain
        .replace(/^[-_]+/, '')
        .slice(0, 56)
        .replace(/-+$/, '') || 'component';
    const stem = tidy.toLowerCase() === 'migration' ? `${tidy}-root` : tidy;
    let name = stem;
    for (let number = 2; this.taken.has(name.toLowerCase()); number++) name = `${stem}-${number}`;
    this.taken.add(name.toLowerCase());
    return this.usersOwn.get(name.toLowerCase()) ?? name;
  }
}
