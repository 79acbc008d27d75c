import { StatesplitError } from '../../src/base/diagnostic.js';
import type { Estate } from '../../src/estate/graph/model.js';
import { withFlags } from '../../src/estate/rules/flags.js';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { parseRules } from '../../src/estate/rules/parse.js';
import type { Placement } from '../../src/placement/model.js';

interface Sketch {
  /** Addresses. `!` before one marks a secret, and `argument=` names where it flows. */
  reads?: string[];
  instances?: number;
  file?: string;
  tags?: Record<string, string>;
  holds?: string[];
  source?: string;
}

/** An estate from a line per unit. Each unit's line number is its position, counted from 1. */
export function estateOf(sketches: Record<string, string[] | Sketch>, ties: string[][] = []): Estate {
  const entries = Object.entries(sketches).map(([address, given], index) => {
    const sketch = Array.isArray(given) ? { reads: given } : given;
    return { address, sketch, place: { file: sketch.file ?? 'main.tf', line: index + 1 } };
  });
  return {
    units: entries.map(({ address, sketch, place }) => {
      const isModule = address.startsWith('module.');
      const types = isModule ? (sketch.holds ?? []) : [address.split('.')[0]];
      return {
        address,
        kind: isModule ? 'module' : 'resource',
        types: new Map(types.map((type) => [type, types.filter((other) => other === type).length])),
        source: sketch.source,
        instances: sketch.instances ?? 1,
        place,
        tag: (key) => sketch.tags?.[key],
      };
    }),
    edges: entries.flatMap(({ address, sketch, place }) =>
      (sketch.reads ?? []).map((read) => {
        const [, secret, argument = '', to] = /^(!)?(?:(\w+)=)?(.*)$/.exec(read);
        return {
          from: address,
          to,
          secret: Boolean(secret),
          orderOnly: false,
          readings: [{ value: `${to}.id`, argument, place }],
        };
      }),
    ),
    ties: ties.map((units) => ({ units, because: 'one replaces the other', place: { file: 'main.tf', line: 99 } })),
    notices: [],
  };
}

export const rulesOf = (yaml = '', flags = {}) => withFlags(parseRules(Buffer.from(yaml), 'statesplit.yaml'), flags);
export const pins = (...pin: string[]) => withFlags(NO_RULES, { pin });

export function contents({ components, units }: Placement) {
  return Object.fromEntries(
    components.map((name) => [name, [...units.keys()].filter((address) => units.get(address).component === name)]),
  );
}

export const assignmentOf = ({ units }: Placement) =>
  new Map([...units].map(([address, { component }]) => [address, component]));

/** The message of the refusal that `run` must end in. */
export async function refusal(run: () => unknown) {
  try {
    await run();
  } catch (error) {
    if (error instanceof StatesplitError) return error.message;
    throw error;
  }
  throw new Error('Expected a refusal');
}

export const STACK = {
  'aws_vpc.main': [],
  'aws_subnet.private': ['aws_vpc.main'],
  'random_password.master': [],
  'aws_db_instance.main': ['aws_subnet.private', '!random_password.master'],
  'aws_iam_role.task': [],
  'aws_iam_role_policy.task': ['role=aws_iam_role.task', 'aws_db_instance.main'],
  'aws_instance.web': ['aws_subnet.private', 'aws_db_instance.main', 'aws_iam_role.task'],
  'aws_cloudwatch_metric_alarm.cpu': ['aws_instance.web'],
};
