import { groupBy, unique } from '../../../base/collections.js';
import { StatesplitError } from '../../../base/diagnostic.js';
import type { Monolith } from '../../../estate/monolith.js';
import { subjectOf } from '../../../terraform/address/subject.js';
import type { Code } from '../../../terraform/references/code.js';
import { NOTHING } from '../../../terraform/references/demand.js';
import type { Reference } from '../../../terraform/references/references.js';
import { alsoHolding } from '../../layout/also-holding.js';
import { narrowedTo, type Wire } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import { type Parameter, parametersOf, providerOf } from './parameters.js';
import { PREFIX_LOCAL, type Prefix, prefixOf } from './prefix.js';

/** A wire holds what any of its readers asks for. Where that includes a secret, each kind of reader gets its own. */
function apartBySecrets(code: Code, wire: Wire): Wire[] {
  if (!wire.secret) return [wire];
  const ofEach = Array.from(groupBy(wire.uses, ({ consumer }) => consumer).values(), (uses) =>
    narrowedTo(code, wire, uses),
  );
  const kinds = [...groupBy(ofEach, (one) => one.code).values()].map((same) => same.flatMap(({ uses }) => uses));
  return kinds.map((uses) => narrowedTo(code, wire, uses));
}

/** What a root must hold in order to read a parameter: the provider, and whatever the name is made of. */
export function neededToRead(code: Code, { declared, wire }: Parameter, prefix: Prefix): Reference[] {
  if (declared)
    return code.referencesOf(declared.address).filter(({ argument }) => argument === 'name' || argument === 'provider');
  const { address } = providerOf(code.root);
  const provider = wire.uses.slice(0, 1).map(
    ({ reference: { file, span } }): Reference => ({
      kind: 'provider',
      subject: subjectOf(address),
      address,
      file,
      span,
      argument: 'provider',
      demand: NOTHING,
    }),
  );
  return [...provider, ...prefix.references];
}

/** The parameter's name for people: as in the one environment, or as the code spells it. */
function shownName({ name, path }: Parameter, { code, values }: Prefix): string {
  const start = values.length === 1 && values[0] !== undefined ? values[0] : code.replace(/^"|"$/g, '');
  return name.startsWith('"') ? name.slice(1, -1).replace(`\${${PREFIX_LOCAL}}`, () => start) : start + path;
}

/** Turns the wires between roots into parameters. A wire to the retired monolith stays an output. */
export function withParameters(divided: DividedCode, monolith: Monolith): DividedCode {
  const { config, survey, distribution } = divided;
  const { code } = survey;
  const components = new Set(distribution.roots.map(({ name }) => name));
  const usedBy = (areRoots: boolean): Wire[] =>
    divided.wires
      .map((wire) => ({ ...wire, uses: wire.uses.filter(({ consumer }) => components.has(consumer) === areRoots) }))
      .filter(({ uses }) => uses.length > 0);
  // The monolith publishes each parameter first, with all keys, so one that holds a root's keys would plan an update.
  const keyed = usedBy(true).find(({ subject }) => distribution.parted.has(subject));
  if (keyed) {
    throw new StatesplitError({
      code: 'keys-cross-by-parameter',
      where: '--wiring ssm',
      cause: `${keyed.subject} is parted by key, and ${keyed.uses[0]?.consumer} reads the keys in ${keyed.producer}. A parameter cannot carry only some keys of a block.`,
      remedy: 'Use another wiring, or keep each reader with the keys that it reads.',
    });
  }
  const prefix = prefixOf(monolith, config, code);
  const parameters = parametersOf(
    code.root,
    usedBy(true).flatMap((wire) => apartBySecrets(code, wire)),
  );
  const roots = distribution.roots.map((contents) => {
    const read = parameters.filter(({ wire }) => wire.uses.some(({ consumer }) => consumer === contents.name));
    return alsoHolding(code, contents, unique(read.flatMap((parameter) => neededToRead(code, parameter, prefix))));
  });
  const wires = parameters.map(
    (parameter): Wire => ({
      ...parameter.wire,
      existing: true,
      wrapper: undefined,
      parameter: shownName(parameter, prefix),
    }),
  );
  return { ...divided, distribution: { ...distribution, roots }, wires: [...wires, ...usedBy(false)] };
}
