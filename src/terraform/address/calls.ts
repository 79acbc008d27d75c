import { formatModule } from './address.js';
import { parseAddress } from './parse.js';

/** The names of the module calls on the way to an address, outermost first. A call counts itself. */
export function callNamesOf(address: string): string[] {
  return parseAddress(address)?.module.map(({ name }) => name) ?? [];
}

/** The same calls by their addresses, with no keys. */
export function callsTo(address: string): string[] {
  const steps = callNamesOf(address).map((name) => ({ name }));
  return steps.map((_, at) => formatModule(steps.slice(0, at + 1)));
}
