import { posix } from 'node:path';
import { sum } from '../base/collections.js';
import { counted, listed, shellWord } from '../base/quote.js';
import { estimateMoves, type MoveEstimate } from '../split/migration/estimate.js';
import type { SplitPlan } from '../split/plan/model.js';
import { totalMoves } from './moves.js';
import { duration, NAMES_IN_A_SENTENCE } from './words.js';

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

/** Once `generate` has written to `out`, its step is behind us and the commands can be copied as they are. */
export function procedureOf(plan: SplitPlan, out?: string): Procedure {
  const inOut = (path: string = ''): string => shellWord(posix.join(out ?? 'OUT', path));
  const methods = { 'state-mv': plan.monolith.hasCode ? stateMoves : stateAlone, moved: movedBlocks, import: imports };
  const { writes, ...procedure } = methods[plan.method](plan, inOut);
  const generate = { command: 'statesplit generate --out OUT', effect: `Given the same inputs, writes ${writes}.` };
  return out === undefined ? { ...procedure, steps: [generate, ...procedure.steps] } : procedure;
}

type InOut = (path?: string) => string;
/** What a method has `generate` write, and what follows. */
type MethodProcedure = Procedure & { readonly writes: string };

function stateMoves(plan: SplitPlan, inOut: InOut): MethodProcedure {
  const kept = plan.components.find(({ keep }) => keep);
  const ending = kept ? `leaves only ${kept.name} in the old state` : 'empties the old state';
  const migrate = migrateCommand(plan, inOut);
  return {
    writes: rootsWritten(plan),
    steps: [
      {
        command: `statesplit verify ${inOut()}`,
        effect: 'Plans every root against its share of the state, on local copies.',
      },
      { command: `${migrate} --dry-run`, effect: `Backs up the state and makes ${moveCount(plan)} on local copies.` },
      {
        command: migrate,
        effect: `The first write to a backend. Asks, fences the monolith against applies, pushes the new states in order, requires clean plans, and ${ending}.`,
      },
    ],
    time: movingTime(plan),
    rollback: `${inOut('migration/rollback.sh')} restores the monolith from any point, unless a new root has since gained or lost instances.`,
    afterwards: dailyUse(plan),
  };
}

function stateAlone(plan: SplitPlan, inOut: InOut): MethodProcedure {
  return {
    writes: `a backend and a list of addresses for ${counted(plan.components.length, 'root')}`,
    steps: [
      {
        command: migrateCommand(plan, inOut),
        effect: `Makes ${moveCount(plan)} on local copies, and writes a state file for each root.`,
      },
      {
        effect: `Move the code yourself as ${inOut('migration/RUNBOOK.md')} says, or run statesplit where the code is.`,
      },
    ],
    time: movingTime(plan),
    rollback: 'The script touches no backend, so there is nothing to undo.',
    afterwards: `Apply in the order ${applyOrder(plan)}.`,
  };
}

function movedBlocks(plan: SplitPlan, inOut: InOut): MethodProcedure {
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

function imports(plan: SplitPlan, inOut: InOut): MethodProcedure {
  return {
    writes: `${rootsWritten(plan)} with \`import\` blocks, and \`removed\` blocks for the monolith`,
    steps: [
      {
        command: `statesplit verify ${inOut()}`,
        effect:
          "Plans every import, which reads each object by its id, and the monolith's `removed` blocks. Writes no state.",
      },
      {
        command: inOut('migration/hand-over.sh'),
        effect: 'Stop applies to the monolith first. Copies what cannot be imported, if anything, to the new states.',
      },
      {
        effect: `Apply ${applyOrder(plan)} as ${inOut('migration/RUNBOOK.md')} says. Each plan must only import.`,
      },
      { effect: 'Apply the `removed` blocks to the monolith, which forgets the objects and destroys nothing.' },
    ],
    time: `${counted(plan.components.length + 1, 'apply', 'applies')}, one after the other. Until the last, two states own each object.`,
    rollback:
      'Until the monolith forgets, remove the objects from the new states without destroying them. After that, restore its code and state first.',
    afterwards: dailyUse(plan),
  };
}

function rootsWritten({ components, rewrites }: SplitPlan): string {
  const files = sum(components, (component) => component.files.length);
  return `${counted(components.length, 'root')} (${counted(files, 'file')}, ${counted(rewrites.length, 'rewrite')})`;
}

function estimateOf(plan: SplitPlan): MoveEstimate | undefined {
  return plan.monolith.state && estimateMoves(totalMoves(plan), plan.monolith.state.bytes);
}

function migrateCommand(plan: SplitPlan, inOut: InOut): string {
  return inOut('migration/migrate.sh') + (estimateOf(plan)?.recommended === 'fast' ? ' --fast' : '');
}

function moveCount(plan: SplitPlan): string {
  const moves = totalMoves(plan);
  return estimateOf(plan)?.recommended === 'fast'
    ? `${counted(moves, 'move')} in one pass`
    : counted(moves, '`state mv` call');
}

function movingTime(plan: SplitPlan): string {
  const estimate = estimateOf(plan);
  if (!estimate) return 'Unknown without a state.';
  const { stateMv, fast, recommended } = estimate;
  const plans = plan.monolith.hasCode ? ', plus one plan of the monolith and a refresh and a plan of each root' : '';
  return recommended === 'fast'
    ? `About ${duration(fast)} for the moves (${duration(stateMv)} without --fast)${plans}.`
    : `About ${duration(stateMv)} for the moves (${duration(fast)} with --fast, not needed here)${plans}.`;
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
    ? 'Apply a root before those that read its remote state.'
    : 'No value crosses between the roots.';
}
