import { counted } from '../../../base/quote.js';
import { distribute } from '../../layout/contents.js';
import { wiresOf } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import type { SplitPlan } from '../../plan/model.js';
import { wirings } from '../../wirings/index.js';
import type { InOut, Method, Procedure } from '../method.js';
import { applyOrder, envFlag, oneAtATime, rootsIn, rootsWritten } from '../separate-roots.js';
import { withoutSpentImports } from './existing.js';
import { importProblems } from './notices.js';
import { importingRoots } from './rehearse.js';
import { retiredContents } from './retired-code.js';

function procedure(plan: SplitPlan, inOut: InOut): Procedure {
  return {
    writes: `${rootsWritten(plan)} with \`import\` blocks, and \`removed\` blocks for the monolith`,
    steps: [
      {
        command: `statesplit verify ${inOut()}`,
        effect:
          "Plans every import, which reads each object by its id, and the monolith's `removed` blocks. Writes no state.",
      },
      {
        command: inOut('migration/hand-over.sh') + envFlag(plan),
        effect: 'Stop applies to the monolith first. Copies what cannot be imported, if anything, to the new states.',
      },
      {
        effect: `Apply ${applyOrder(plan)} as ${inOut('migration/RUNBOOK.md')} says. Each plan must only import.${oneAtATime(plan)}`,
      },
      { effect: 'Apply the `removed` blocks to the monolith, which forgets the objects and destroys nothing.' },
    ],
    time: `${counted(plan.components.length + 1, 'apply', 'applies')}, one after the other. Until the last, two states own each object.`,
    rollback:
      'Until the monolith forgets, remove the objects from the new states without destroying them. After that, restore its code and state first.',
    afterwards: wirings[plan.wiring].dailyUse(plan),
  };
}

export const importing: Method = {
  description: 'import and removed blocks, for teams that may only merge code.',
  keepsOneState: false,
  problems: importProblems,
  divide(config, written, placement): DividedCode {
    const survey = withoutSpentImports(written);
    const distribution = distribute(survey, placement);
    // The monolith is left to forget its objects, and its providers may read from the new roots.
    const roots = [...distribution.roots, retiredContents(survey.code, distribution)];
    return { config, survey, distribution, wires: wiresOf(survey.code, { ...distribution, roots }) };
  },
  layOut: async (split, wiring, out) => (await import('./build.js')).buildImportingRoots(split, wiring, out),
  caption: () => 'by pull requests and applies',
  procedure,
  stateMoves: () => [],
  formerOutput: 'passes it on whenever it is applied',
  rootsIn,
  rootsToPlan: importingRoots,
  notCovered: ['drift in the objects that hand-over.sh copies', 'access to the new backend locations'],
  advice: 'If an import fails or changes something, add its resource to migration/hand-over.txt.',
};
