import { collecting, type Diagnostic } from '../../../base/diagnostic.js';
import { hclString } from '../../../base/quote.js';
import type { Monolith } from '../../../estate/monolith.js';
import { nameOf } from '../../../terraform/address/subject.js';
import { isSet } from '../../../terraform/config/merge.js';
import type { Configuration } from '../../../terraform/config/model.js';
import { perEnvironment, rootResolver } from '../../../terraform/config/values.js';
import { literalValue, type Resolver } from '../../../terraform/hcl/literal.js';
import { parseHcl } from '../../../terraform/hcl/parse.js';
import { textOf } from '../../../terraform/hcl/position.js';
import type { Code } from '../../../terraform/references/code.js';
import { ALL } from '../../../terraform/references/demand.js';
import { type Reference, referencesInValue } from '../../../terraform/references/references.js';

/** Holds the prefix, in the monolith and in every root that publishes or reads a parameter. */
export const PREFIX_LOCAL = 'local.statesplit_parameters';

/** The service allows 1,011 characters, of which the rest of the ARN takes up to 70. */
const LONGEST_NAME = 940;
const MOST_LEVELS = 15;
const NAME_PART = /^[\w.-]+$/;
const SET_PREFIX = 'Set parameterPrefix in the rules, such as `/shop/${var.environment}`.';

export interface Prefix {
  /** A string in HCL. */
  readonly code: string;
  readonly references: readonly Reference[];
  /** In each environment, where that can be worked out. */
  readonly values: readonly (string | undefined)[];
  readonly problems: readonly Diagnostic[];
}

export function asNamePart(text: string): string {
  return text.replace(/[^\w.-]+/g, '_');
}

/** Why the service would refuse a name. */
export function faultOfName(name: string): string | undefined {
  const [first, ...levels] = name.split('/');
  if (first !== '' || !levels.every((level) => NAME_PART.test(level)))
    return 'must start with a slash, and have only letters, digits, `_`, `.` and `-` between its slashes';
  if (/^(aws|ssm)/i.test(levels[0] ?? '')) return 'may not start with aws or ssm';
  if (levels.length > MOST_LEVELS) return `may have at most ${MOST_LEVELS} levels`;
  return name.length > LONGEST_NAME ? `may have at most ${LONGEST_NAME} characters` : undefined;
}

/** Values and workspace as each environment has them. */
export function resolversOf({ environments }: Monolith, config: Configuration): Resolver[] {
  return perEnvironment(config).map((own, at) => {
    const resolve = rootResolver(own);
    return (root, name) =>
      `${root}.${name}` === 'terraform.workspace' ? environments[at]?.workspace : resolve(root, name);
  });
}

function areDistinct(values: readonly unknown[]): boolean {
  return new Set(values).size === values.length;
}

/** A variable that tells the environments apart, at best by their very names. */
function variableOfEnvironment(
  { environments }: Monolith,
  { root }: Configuration,
  resolvers: readonly Resolver[],
): string | undefined {
  const candidates = [...root.variables.values()]
    .filter((variable) => !isSet(variable, 'sensitive'))
    .map(({ address }) => ({ address, values: resolvers.map((resolve) => resolve('var', nameOf(address))) }))
    .filter(
      ({ values }) =>
        areDistinct(values) && values.every((value) => typeof value === 'string' && NAME_PART.test(value)),
    );
  const byName = candidates.find(({ values }) => values.every((value, at) => value === environments[at]?.name));
  // Any other, such as an instance type, may change one day, and would rename every parameter.
  return (byName ?? candidates.find(({ address }) => /(^|[._])(env|environment|stage)(_name)?$/.test(address)))
    ?.address;
}

function codeOfPrefix(monolith: Monolith, config: Configuration, resolvers: readonly Resolver[]): string {
  const given = monolith.rules.parameterPrefix?.replace(/\/$/, '');
  const written = config.root.locals.get(PREFIX_LOCAL)?.parts.at(-1);
  if (given === undefined && written) return textOf(written.file, written.attribute.value);
  const variable = areDistinct(monolith.environments.map(({ workspace }) => workspace))
    ? undefined
    : variableOfEnvironment(monolith, config, resolvers);
  const start = given ?? `/statesplit/${asNamePart(monolith.name)}${variable ? `/\${${variable}}` : ''}`;
  return `"${start}${start.includes('terraform.workspace') ? '' : '/${terraform.workspace}'}"`;
}

/** The start of every parameter's name. It differs by workspace and by environment, which may share an account. */
export function prefixOf(monolith: Monolith, config: Configuration, code: Code): Prefix {
  const resolvers = resolversOf(monolith, config);
  const text = codeOfPrefix(monolith, config, resolvers);
  const problem = (cause: string, remedy: string = SET_PREFIX): Diagnostic[] => [
    { code: 'parameter-prefix', where: 'parameterPrefix', cause, remedy },
  ];
  const file = collecting([], () => parseHcl('parameterPrefix', `value = ${text}\n`));
  const [attribute, other] = file?.body.attributes ?? [];
  if (!file || !attribute || other) {
    const problems = problem(`${hclString(text.slice(1, -1))} cannot be read as a string template.`);
    return { code: '""', references: [], values: [], problems };
  }
  const references = referencesInValue(file, attribute.value, ALL, 'name');
  const foreign = references.find(({ address }) => {
    const isNamed = code.root.variables.has(address) || code.root.locals.has(address);
    return address !== 'terraform.workspace' && (!isNamed || code.shapes.of(address).marked);
  });
  if (foreign) {
    const problems = problem(
      `The prefix reads ${foreign.address}, which is not a variable or local of this root, or is sensitive.`,
    );
    return { code: text, references: [], values: [], problems };
  }
  const values = resolvers.map((resolve) => literalValue(attribute.value, resolve)?.toString());
  const shared = values.filter((value, at) => value !== undefined && values.indexOf(value) < at);
  const sharing = monolith.environments.filter((_, at) => values[at] === shared[0]).map(({ name }) => name);
  const problems = shared.length > 0 ? problem(`${sharing.join(' and ')} would all publish under ${shared[0]}.`) : [];
  return { code: text, references, values, problems };
}
