import { estimateMoves } from '../migration/estimate.js';
import type { SplitPlan } from '../plan/model.js';
import { sum } from '../util/collections.js';
import { counted } from '../util/quote.js';
import { totalMoves } from './moves.js';
import { duration, listed, NAMES_IN_A_SENTENCE } from './words.js';

export interface Step {
  readonly command?: string;
  readonly effect: string;
}

/** The answer to "what exactly will happen?". */
export interface Procedure {
  readonly steps: readonly Step[];
  readonly time: string;
  readonly rollback: string;
  readonly afterwards: string;
}

const GENERATE = 'statesplit generate --out OUT';
const VERIFY = 'statesplit verify OUT';

export function procedureOf(plan: SplitPlan): Procedure {
  switch (plan.method) {
    case 'state-mv':
      return plan.monolith.hasCode ? stateMoves(plan) : stateAlone(plan);
    case 'moved':
      return movedBlocks(plan);
    case 'import':
      return imports(plan);
  }
}

function stateMoves(plan: SplitPlan): Procedure {
  const kept = plan.components.find(({ keep }) => keep);
  const ending = kept ? `leaves only ${kept.name} in the old state` : 'empties the old state';
  return {
    steps: [
      generateRoots(plan, 'the migration scripts'),
      { command: VERIFY, effect: 'Plans every root against its share of the state, on local copies.' },
      {
        command: 'OUT/migration/migrate.sh --dry-run',
        effect: `Backs up the state and makes ${moveCount(plan)} on local copies.`,
      },
      {
        command: 'OUT/migration/migrate.sh',
        effect: `The first step that writes to a backend. Asks, fences the monolith against applies, pushes ${applyOrder(plan)}, requires a clean plan of each, and ${ending}.`,
      },
    ],
    time: movingTime(plan),
    rollback: 'OUT/migration/rollback.sh restores the monolith from any point, unless a new root has changed since.',
    afterwards: dailyUse(plan),
  };
}

function stateAlone(plan: SplitPlan): Procedure {
  return {
    steps: [
      {
        command: GENERATE,
        effect: `With the same inputs, writes a backend and a list of addresses for ${counted(plan.components.length, 'root')}, and the migration scripts.`,
      },
      { command: 'OUT/migration/migrate.sh --dry-run', effect: `Makes ${moveCount(plan)} on local copies.` },
      { effect: 'Move the code yourself and follow OUT/migration/RUNBOOK.md, or run statesplit where the code is.' },
    ],
    time: movingTime(plan),
    rollback: 'These steps change no backend, so there is nothing to undo: delete OUT.',
    afterwards: `Apply in the order ${applyOrder(plan)}.`,
  };
}

function movedBlocks(plan: SplitPlan): Procedure {
  const { engine } = plan.monolith;
  return {
    steps: [
      {
        command: GENERATE,
        effect: `With the same inputs, writes one root on the same backend, with ${counted(plan.components.length, 'child module')} and moved.tf.`,
      },
      { command: VERIFY, effect: 'Plans it against a local copy of the state, and requires nothing but moves.' },
      {
        effect: `Put that code in place of the monolith's and run \`${engine} apply\`, which only changes addresses within the one state.`,
      },
    ],
    time: 'One plan and one apply.',
    rollback: 'Before the apply, keep the old code. After it, restore the old code with each moved block reversed.',
    afterwards:
      'A `moved` block cannot cross states. For separate states, split the new root with `statesplit plan --by module`.',
  };
}

function imports(plan: SplitPlan): Procedure {
  return {
    steps: [
      generateRoots(plan, '`import` blocks in each, and `removed` blocks for the monolith'),
      { command: VERIFY, effect: 'Rehearses on local copies, and says what it could not cover.' },
      {
        effect: `Stop applies to the monolith, then apply ${applyOrder(plan)} as OUT/migration/RUNBOOK.md says. Each plan must only import.`,
      },
      { effect: 'Apply the `removed` blocks to the monolith, which forgets the objects and destroys nothing.' },
    ],
    time: `${counted(plan.components.length + 1, 'apply', 'applies')}, one after the other. Until the last, two states own each imported object.`,
    rollback:
      'Until the monolith forgets, remove the objects from the new states without destroying them. After that, import them back.',
    afterwards: dailyUse(plan),
  };
}

function generateRoots({ components, rewrites }: SplitPlan, extras: string): Step {
  const files = counted(
    sum(components, ({ files }) => files.length),
    'file',
  );
  return {
    command: GENERATE,
    effect: `With the same inputs, writes ${counted(components.length, 'root')} (${files}, ${counted(rewrites.length, 'rewritten reference')}) and ${extras}.`,
  };
}

function moveCount(plan: SplitPlan): string {
  return counted(totalMoves(plan), '`state mv` call');
}

function movingTime(plan: SplitPlan): string {
  const { monolith, components } = plan;
  if (!monolith.state) return 'Unknown without a state.';
  const { stateMv, fast, recommended } = estimateMoves(totalMoves(plan), monolith.state.bytes);
  const moving =
    recommended === 'fast'
      ? `Use \`migrate.sh --fast\`: the moves take about ${duration(fast)} with it, and ${duration(stateMv)} without.`
      : `The moves take about ${duration(stateMv)} (${duration(fast)} with --fast, which is not needed).`;
  const refreshes = ` Add one plan of the monolith, and a refresh and a plan of ${components.length === 1 ? 'the' : 'each'} new root.`;
  return monolith.hasCode ? moving + refreshes : moving;
}

function applyOrder({ components }: SplitPlan): string {
  return listed(
    components.map(({ name }) => name),
    NAMES_IN_A_SENTENCE,
  );
}

function dailyUse({ wiring, wires }: SplitPlan): string {
  if (wiring === 'terragrunt') {
    return 'Values cross through `dependency` blocks, and `terragrunt run --all plan` keeps the order.';
  }
  return wires.length > 0
    ? 'Values cross through terraform_remote_state: apply a root before those that read it.'
    : 'No value crosses between the roots.';
}
