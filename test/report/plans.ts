import type { PlanCrossEdge, SplitPlan } from '../../src/split/plan/model.js';

interface Shape {
  readonly names?: readonly string[];
  readonly unitsEach?: number;
  /** Appended to every text that comes from a user. */
  readonly suffix?: string;
}

/**
 * A consistent plan of any size. Unit `i` of component `c` has `c + 1` instances, and each even unit reads its
 * namesake in an earlier component: the one just before for unit 0, and further back as `i` grows.
 */
export function planOf({
  names = ['network', 'database', 'compute'],
  unitsEach = 4,
  suffix = '',
}: Shape = {}): SplitPlan {
  const numbers = [...Array(unitsEach).keys()];
  const address = (home: number, index: number) => `demo_thing.c${home}_u${index}${suffix}`;
  const where = (home: number, index: number) => `part${home}${suffix}.tf:${index + 1}`;
  const name = (home: number) => names[home] as string;
  const links = names.flatMap((_, home) =>
    numbers
      .filter((index) => home > 0 && index % 2 === 0)
      .map((index) => ({ home, index, source: home - 1 - ((index / 2) % home) })),
  );
  const value = ({ source, index }: (typeof links)[number]) => `${address(source, index)}.id`;
  const crossEdges = links.map(
    (link, position): PlanCrossEdge => ({
      from: address(link.home, link.index),
      to: address(link.source, link.index),
      secret: position === 0,
      orderOnly: false,
      readings: [{ value: value(link), where: where(link.home, link.index) }],
    }),
  );
  const components = names.map((_, home) => ({
    name: name(home),
    units: numbers.map((index) => address(home, index)),
    instances: unitsEach * (home + 1),
    dependsOn: [...new Set(links.filter((link) => link.home === home).map(({ source }) => name(source)))],
    keep: false,
    backend: { type: 's3', location: `s3://states/prod/${name(home)}/terraform.tfstate${suffix}` },
    moves: numbers.map((index) => address(home, index)),
    files: ['backend.tf', `part${home}${suffix}.tf`],
  }));
  const instances = components.reduce((total, component) => total + component.instances, 0);
  return {
    formatVersion: 1,
    monolith: {
      name: `demo${suffix}`,
      engine: 'terraform',
      workspace: `default${suffix}`,
      backend: { type: 's3', location: `s3://states/prod/terraform.tfstate${suffix}` },
      hasCode: true,
      state: { lineage: 'c0ffee', serial: 7, bytes: 2000 * instances },
    },
    by: 'layer',
    method: 'state-mv',
    wiring: 'remote-state',
    workspaces: 'keep',
    opened: [`module.stack${suffix}`],
    renames: [{ from: `demo_thing.old${suffix}`, to: address(0, 0) }],
    components,
    units: names.flatMap((_, home) =>
      numbers.map((index) => ({
        address: address(home, index),
        component: name(home),
        instances: home + 1,
        reason: index === 0 ? `anchor of ${name(home)}${suffix}` : 'where the cut is least',
        where: where(home, index),
      })),
    ),
    crossEdges,
    wires: links.map((link, position) => ({
      output: `c${link.source}_u${link.index}_id`,
      producer: name(link.source),
      consumers: [name(link.home)],
      value: value(link),
      secret: position === 0,
    })),
    rewrites: links.map((link) => ({
      component: name(link.home),
      where: where(link.home, link.index),
      before: value(link),
      after: `data.terraform_remote_state.${name(link.source)}.outputs.c${link.source}_u${link.index}_id`,
    })),
    secrets: links.slice(0, 1).map(() => ({
      output: `c0_u0_id${suffix}`,
      producer: name(0),
      readers: [name(1)],
      receivers: names.slice(1, 3),
    })),
    notices: [
      {
        kind: 'anchor-moved',
        level: 'warning',
        where: address(0, 1),
        message: `${address(0, 1)} left its category to break a cycle.`,
        remedy: `Pin ${address(0, 1)} to choose otherwise.`,
      },
      { kind: 'file-copied', level: 'info', where: where(0, 0), message: `motd${suffix}.txt is copied.` },
    ],
    summary: {
      instances,
      units: names.length * unitsEach,
      edges: 3 * crossEdges.length,
      crossEdges: crossEdges.length,
      cost: crossEdges.length + 4,
      lowerBound: crossEdges.length + 4,
      optimal: true,
      byType: { crossEdges: crossEdges.length + 9, cycles: [names.slice(0, 2)] },
    },
  };
}

export const manyNames = (amount: number): string[] => [...Array(amount).keys()].map((index) => `team-${index}`);

/** What a name may hold that means something in some format. */
export const HOSTILE = [
  '<img src=x onerror=alert(1)><b>',
  '</script><!--</details></style>',
  '["a|b"]\\|`x` ``` **y** _z_ ~~w~~',
  '[link](x.invalid) ![i](y) www.x.invalid @team #1 :tada: &lt; $a$',
  '\u001b[31m\u001b]0;title\u0007\u009b2J\r\n# heading\n- item\u202e',
  '$(echo x); \'q\' "r" {{s}} ${t}',
  '"]; evil -> c1 [label="\\N\\',
  '%%{init: {}}%% end; click c1 href',
];
