import { counted } from '../../../base/quote.js';
import { findingsOfAll, staticFindings } from '../../../check/static.js';
import { renderReport } from '../../../report/render.js';
import { planSplit } from '../../../workflows/plan.js';
import type { Choice } from '../list-view.js';
import type { Sitting } from '../sitting.js';
import { showBoard, stepTitle } from '../views.js';
import { chooseCut, placeTheRest } from './cut.js';
import { addComponent, browseCrossEdges, mergeComponents, moveUnits, renameComponent } from './moves.js';

type Action = ((sitting: Sitting) => Promise<unknown>) | 'accept' | 'quit';

interface Warning {
  readonly label: string;
  readonly where?: string | undefined;
  readonly message: string;
  readonly remedy?: string | undefined;
}

/** What is wrong with the monolith itself, however it is split. */
function warningsOf({ source: { monolith } }: Sitting): Warning[] {
  const { findings } = findingsOfAll(
    monolith.environments.map((one) => ({ name: one.name, ...staticFindings({ ...monolith, ...one }) })),
  );
  return [
    ...findings
      .filter(({ severity }) => severity !== 'info')
      .map((finding) => ({ ...finding, label: finding.severity })),
    ...monolith.estate.notices
      .filter(({ level }) => level === 'warning')
      .map((notice) => ({ ...notice, label: 'warning' })),
  ];
}

/** Keeps what was printed in view until the user has read it. */
async function pause({ terminal }: Sitting): Promise<void> {
  await terminal.choose({ message: 'Scroll up to read it all.', choices: [{ value: true, label: 'Back' }] });
}

async function showWarnings(sitting: Sitting, warnings: readonly Warning[]): Promise<void> {
  sitting.terminal.print((page) => {
    for (const { label, where, message, remedy } of warnings) {
      const marker = `${label.toUpperCase()} `.padEnd(9);
      page.paragraph(`${where && !message.startsWith(where) ? `${where}: ` : ''}${message}`, {
        indent: 0,
        marker,
        markerTone: 'yellow',
      });
      if (remedy) page.paragraph(remedy, { indent: marker.length, tone: 'dim' });
    }
    page.blank();
    page.paragraph('Not checked here: the lock and drift. Run `statesplit check --drift`.', { indent: 0 });
  });
  await pause(sitting);
}

export async function showReport(sitting: Sitting): Promise<void> {
  const { terminal } = sitting;
  const report = await sitting.attempt('Planning', async () => {
    const plan = await planSplit(await sitting.asSaved());
    return renderReport(plan, 'text', { color: terminal.color });
  });
  if (report === undefined) return;
  terminal.write(`\n${report}`);
  await pause(sitting);
}

async function undo(sitting: Sitting): Promise<void> {
  const [session, before] = [sitting.session, sitting.session.undo()];
  const said = `Undid "${session.lastDecision}"`;
  if (before.summary.crossEdges === session.summary.crossEdges) sitting.decide(before, said);
  else sitting.recut(before, said);
}

async function freeze(sitting: Sitting): Promise<void> {
  sitting.decide(
    sitting.session.freeze(),
    `Froze the placement of ${counted(sitting.session.estate.units.length, 'unit')}`,
  );
}

function menuOf({ session }: Sitting, warnings: readonly Warning[]): Choice<Action>[] {
  const entry = (value: Action, label: string, hint: string, offered: boolean = true): Choice<Action>[] =>
    offered ? [{ value, label, cells: [hint] }] : [];
  const { lastDecision, summary } = session;
  return [
    entry('accept', 'Accept this split', 'and go on to the migration'),
    entry(moveUnits, 'Move units', 'search them, see why each is where it is'),
    entry(undo, 'Undo', lastDecision ?? '', lastDecision !== undefined),
    entry(addComponent, 'Add a component', 'and pick its units'),
    entry(renameComponent, 'Rename a component', 'its name becomes a directory'),
    entry(mergeComponents, 'Merge components', 'make two into one', summary.components.length > 1),
    entry(browseCrossEdges, 'Cross-edges', 'each with its value and line', summary.crossEdges > 0),
    entry(
      (sitting) => showWarnings(sitting, warnings),
      'Warnings',
      'about the monolith, however it is split',
      warnings.length > 0,
    ),
    entry(showReport, 'Report', 'the dry run, as `statesplit plan` prints it'),
    entry(placeTheRest, 'Place the rest again', 'let the solver rearrange around your decisions'),
    entry(chooseCut, 'Cut another way', 'your own decisions stay'),
    entry(freeze, 'Freeze this placement', 'list every unit in the rules'),
    entry((sitting) => sitting.save(), 'Save', 'and carry on'),
    entry('quit', 'Quit', ''),
  ].flat();
}

/** The main menu, under a picture of the split that follows every decision. */
export async function review(sitting: Sitting): Promise<'accept' | 'quit'> {
  const { terminal } = sitting;
  const warnings = warningsOf(sitting);
  const urgent = warnings.filter(({ label }) => label !== 'low' && label !== 'medium').length;
  for (;;) {
    const action = await terminal.decide({
      above: terminal.page((page) => {
        stepTitle(page, 'Review the split');
        showBoard(page, sitting.session);
        if (urgent > 0) page.paragraph(`${counted(urgent, 'warning')} to read before you migrate.`, { tone: 'yellow' });
      }),
      message: 'What next?',
      choices: menuOf(sitting, warnings),
    });
    if (typeof action === 'string') return action;
    await action(sitting);
  }
}
