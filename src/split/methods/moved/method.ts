import { basename } from 'node:path';
import { counted } from '../../../base/quote.js';
import { distribute } from '../../layout/contents.js';
import { wiresOf } from '../../layout/wires.js';
import type { Migration } from '../../migration/model.js';
import type { DividedCode } from '../../model.js';
import type { SplitPlan } from '../../plan/model.js';
import type { GeneratedRoot, InOut, Method, Procedure } from '../method.js';
import { PARENT } from './nesting.js';

function procedure(plan: SplitPlan, inOut: InOut): Procedure {
  return {
    writes: `one root on the same backend, with ${counted(plan.components.length, 'child module')} and moved.tf`,
    steps: [
      {
        command: `statesplit verify ${inOut()}`,
        effect: 'Plans the new code against a local copy of the state, and requires nothing but moves.',
      },
      {
        effect: `Run \`${plan.monolith.engine} apply\` with the new code. It only changes addresses within the one state. From then on, never apply the old code.`,
      },
    ],
    time: 'One plan and one apply.',
    rollback: `Before the apply nothing has changed. After it, apply the old code with ${inOut('migration/moved-back.tf')}, as the runbook says.`,
    afterwards:
      'A `moved` block cannot cross states. For separate states, split the new root with `statesplit plan --by module`.',
  };
}

/** The components are child modules of OUT, which is the one root. */
function rootsIn(out: string, { components }: Migration): GeneratedRoot[] {
  const variables = components.flatMap((component) => component.variables);
  const secretFiles = components.flatMap((component) => component.secretFiles);
  return components
    .slice(0, 1)
    .map((first) => ({ ...first, name: basename(out), directory: out, variables, secretFiles, dependsOn: [] }));
}

export const moved: Method = {
  description: 'A first step: child modules in one root, and still one state.',
  keepsOneState: true,
  divide(config, survey, placement): DividedCode {
    const distribution = distribute(survey, placement, PARENT);
    return { config, survey, distribution, wires: wiresOf(survey.code, distribution) };
  },
  layOut: async (split, wiring, out) => (await import('./build.js')).nestComponents(split, wiring, out),
  caption: () => 'new addresses within one state',
  procedure,
  stateMoves: () => [],
  formerOutput: 'keeps only its last value',
  rootsIn,
  rootsToPlan: ({ out, migration, state }) =>
    rootsIn(out, migration).map((root) => ({ ...root, resources: state.resources, leftOut: ['migration'] })),
  notCovered: ['drift, since nothing was refreshed'],
};
