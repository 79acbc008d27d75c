const POLYNOMIAL = 0x04c11db7;
const CARRIAGE_RETURN = 13;

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? POLYNOMIAL : 0);
  return crc;
});

const next = (crc: number, byte: number): number => (crc << 8) ^ (TABLE[(crc >>> 24) ^ byte] ?? 0);

/**
 * What `tr -d '\r' | cksum` prints. It is the one checksum that POSIX gives the scripts, and is not zlib's CRC.
 * Carriage returns are left out because git adds them on some machines.
 */
export function cksum(bytes: Uint8Array): string {
  const counted = bytes.filter((byte) => byte !== CARRIAGE_RETURN);
  let crc = counted.reduce(next, 0);
  for (let rest = counted.length; rest > 0; rest >>>= 8) crc = next(crc, rest & 0xff);
  return `${~crc >>> 0} ${counted.length}`;
}
