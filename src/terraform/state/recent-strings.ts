const SLOTS = 512;
const LONGEST = 100;

/** Keys, types and providers repeat in every resource. Comparing bytes is far cheaper than decoding them again. */
export class RecentStrings {
  private readonly slots: (string | undefined)[] = new Array(SLOTS).fill(undefined);

  decode(bytes: Buffer, start: number, end: number): string {
    const length = end - start;
    if (length > LONGEST) return bytes.toString('utf8', start, end);
    const slot = (length * 67 + (bytes[start] ?? 0) * 11 + (bytes[end - 1] ?? 0)) % SLOTS;
    const recent = this.slots[slot];
    if (recent?.length === length) {
      let same = 0;
      while (same < length && recent.charCodeAt(same) === bytes[start + same]) same++;
      if (same === length) return recent;
    }
    const text = bytes.toString('utf8', start, end);
    // Only in ASCII is each character its byte.
    if (text.length === length) this.slots[slot] = text;
    return text;
  }
}
