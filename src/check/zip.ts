import { inflateRawSync } from 'node:zlib';

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1');
const DEFLATED = 8;

/** The entries of a zip archive, as a saved plan is one, each unpacked on request. Empty for any other file. */
export function zipEntries(archive: Buffer, mostBytes: number): Map<string, () => Buffer> {
  const entries = new Map<string, () => Buffer>();
  const end = archive.lastIndexOf(END_OF_DIRECTORY);
  if (end < 0 || end + 22 > archive.length) return entries;
  let at = archive.readUInt32LE(end + 16);
  while (at + 46 <= end && archive.toString('latin1', at, at + 4) === 'PK\x01\x02') {
    const [method, size, header] = [
      archive.readUInt16LE(at + 10),
      archive.readUInt32LE(at + 20),
      archive.readUInt32LE(at + 42),
    ];
    const nameEnd = at + 46 + archive.readUInt16LE(at + 28);
    entries.set(archive.toString('utf8', at + 46, nameEnd), () => {
      const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
      const packed = archive.subarray(start, start + size);
      return method === DEFLATED ? inflateRawSync(packed, { maxOutputLength: mostBytes }) : packed;
    });
    at = nameEnd + archive.readUInt16LE(at + 30) + archive.readUInt16LE(at + 32);
  }
  return entries;
}
