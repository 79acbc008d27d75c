import { type Address, formatKeyless, type InstanceKey, type ModuleStep } from './address.js';

/** A name, with the key that follows it in brackets. */
export interface Segment {
  readonly name: string;
  readonly key?: InstanceKey;
}

const SEGMENT = /([^.[\]"\s]+)(?:\[(?:(\d+)|"((?:[^"\\]|\\.)*)")\])?(?:\.(?!$)|$)/sy;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

function unescapeKey(quoted: string): string {
  return quoted.replace(/\\u[0-9a-fA-F]{4}|\\U00[01][0-9a-fA-F]{5}|\\.|\$\$\{|%%\{/gs, (sequence) => {
    if (sequence[0] !== '\\') return sequence.slice(1);
    if (sequence.length > 2) return String.fromCodePoint(Math.min(Number.parseInt(sequence.slice(2), 16), 0x10ffff));
    return ESCAPES[sequence.slice(1)] ?? sequence.slice(1);
  });
}

export function addressFromSegments(segments: readonly Segment[]): Address | undefined {
  const module: ModuleStep[] = [];
  let rest = segments;
  for (let call = rest[1]; rest[0]?.name === 'module' && call; call = rest[1]) {
    module.push(call);
    rest = rest.slice(2);
  }
  if (rest.length === 0) return module.length > 0 ? { module } : undefined;
  const prefix = rest.length === 3 ? rest[0]?.name : undefined;
  const [type, last] = rest.slice(-2);
  if (!type || !last || type.key !== undefined || rest.length > 3) return undefined;
  if (prefix !== undefined && prefix !== 'data' && prefix !== 'ephemeral' && prefix !== 'resource') return undefined;
  const mode = prefix === 'data' || prefix === 'ephemeral' ? prefix : 'managed';
  return { module, resource: { mode, type: type.name, name: last.name, key: last.key } };
}

/** Reads an address as the engine prints it; `undefined` when it is not one. */
export function parseAddress(text: string): Address | undefined {
  const segments: Segment[] = [];
  SEGMENT.lastIndex = 0;
  while (SEGMENT.lastIndex < text.length) {
    const match = SEGMENT.exec(text);
    if (!match) return undefined;
    const [, name = '', index, quoted] = match;
    if (index !== undefined) segments.push({ name, key: Number(index) });
    else segments.push(quoted === undefined ? { name } : { name, key: unescapeKey(quoted) });
  }
  return addressFromSegments(segments);
}

/** As `depends_on` spells it. */
export function keyless(address: string): string {
  const parsed = parseAddress(address);
  return parsed?.resource ? formatKeyless({ module: parsed.module, ...parsed.resource }) : address;
}

/** Whether an address or a reference is `outer` itself, an instance or deposed object of it, or inside it. */
export function isWithin(address: string, outer: string): boolean {
  return address.startsWith(outer) && /^($|[.[ ])/.test(address.slice(outer.length));
}
