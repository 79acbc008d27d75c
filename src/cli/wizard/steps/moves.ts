import { counted, listed } from '../../../base/quote.js';
import type { Edge } from '../../../estate/graph/model.js';
import { componentNameProblem } from '../../../estate/rules/names.js';
import { componentsOn, formatChain } from '../../../placement/cycles.js';
import type { MovePreview } from '../../../placement/moves.js';
import type { Choice } from '../list-view.js';
import { type Session, someUnits } from '../session.js';
import type { WizardState } from '../state.js';
import { changeOf, componentChoices, edgeChoices, unitChoices } from '../views.js';

const NEW_COMPONENT = Symbol('new component');
/** With more components than this, a move is previewed only for the one under the cursor. */
const MOST_PREVIEWS = 12;
const MOST_NAMED = 8;

function outcomeOf({ before, after, cycle, broken }: MovePreview): string {
  if (broken.length > 0) return 'breaks a rule';
  return cycle
    ? `a cycle, unless ${counted(cycle.mustMove.length, 'more unit moves', 'more units move')}`
    : changeOf(before, after);
}

function targetChoices(session: Session, addresses: readonly string[]): Choice<string>[] {
  const { assignment } = session.draft;
  const targets = session.summary.components.filter((name) => addresses.some((unit) => assignment.get(unit) !== name));
  return targets.map((name) => {
    const outcome = (): string => outcomeOf(session.preview(addresses, name));
    return {
      value: name,
      label: name,
      ...(targets.length > MOST_PREVIEWS ? { detail: outcome } : { cells: [outcome()] }),
    };
  });
}

function askName({ terminal, session }: WizardState, message: string, replacing?: string): Promise<string | undefined> {
  const inUse = session.summary.components.filter((name) => name !== replacing);
  const spelt = [...inUse, ...session.draft.rules.components.map(({ name }) => name)].filter(
    (name) => name !== replacing,
  );
  return terminal.text({
    message,
    hint: 'It becomes the name of a directory.',
    problem: (name) => {
      if (inUse.includes(name)) return `There is already a component called ${name}.`;
      const fault = componentNameProblem(name, spelt);
      return fault && `${fault.cause} ${fault.remedy}`;
    },
  });
}

/** The further units that the user agreed to move, so that the move is allowed. `undefined` when it is off. */
async function furtherUnits(
  { terminal, session }: WizardState,
  addresses: readonly string[],
  target: string,
  action: string,
): Promise<readonly string[] | undefined> {
  const refusal = { indent: 0, marker: '✗ ', markerTone: 'red' } as const;
  const { cycle, broken, before } = session.preview(addresses, target);
  const further = cycle?.mustMove ?? [];
  const problems = cycle && broken.length === 0 ? session.preview([...addresses, ...further], target).broken : broken;
  if (cycle) {
    terminal.print((page) => {
      const circle = listed(componentsOn(cycle.chain));
      page.paragraph(`${action} would make a cycle: ${circle} would each have to be applied first.`, refusal);
      for (const step of formatChain(cycle.chain)) page.paragraph(step, { marker: '- ' });
      page.paragraph(`To avoid it, ${listed(further, MOST_NAMED)} must move too.`);
    });
  }
  if (problems.length > 0) {
    terminal.print((page) => {
      page.paragraph(`${cycle ? 'That' : action} would break your rules, so nothing was moved.`, refusal);
      for (const sentence of problems) page.paragraph(sentence, { marker: '- ' });
    });
    return undefined;
  }
  if (!cycle) return [];
  for (;;) {
    const answer = await terminal.choose({
      message: `Move ${further.length === 1 ? 'that unit' : `those ${counted(further.length, 'unit')}`} too?`,
      choices: [
        { value: 'no', label: 'No, leave everything where it is' },
        { value: 'yes', label: 'Yes', cells: [changeOf(before, cycle.after)] },
        ...(further.length > MOST_NAMED + 1 ? [{ value: 'list', label: 'List them all' }] : []),
      ],
    });
    if (answer !== 'list') return answer === 'yes' ? further : undefined;
    const rows = further.map((address) => [address, session.draft.assignment.get(address) ?? '']);
    terminal.print((page) => page.table([{}, { tone: 'dim' }], rows));
  }
}

async function moveTo(wizard: WizardState, addresses: readonly string[], target: string): Promise<void> {
  const { session, terminal } = wizard;
  const further = await furtherUnits(wizard, addresses, target, `Moving ${someUnits(addresses)} to ${target}`);
  if (!further) return;
  const all = [...addresses, ...further];
  const { moved, along } = session.preview(all, target);
  const next = session.move(all, target);
  const more = moved.length - 1;
  const what = addresses.length === 1 && more > 0 ? `${addresses[0]} and ${more} more` : someUnits(moved);
  wizard.recut(next, `Moved ${what} to ${target}`);
  const emptied = session.summary.components.filter((name) => !next.summary.components.includes(name));
  const remarks = [
    ...along.slice(0, MOST_NAMED).map(({ unit, because }) => `${unit} went along: ${because}`),
    ...(along.length > MOST_NAMED ? [`${counted(along.length - MOST_NAMED, 'other')} went along`] : []),
    ...emptied.map((name) => `${name} is now empty, and will not be written`),
  ];
  for (const remark of remarks) terminal.print((page) => page.paragraph(remark, { tone: 'dim' }));
}

/** Whether a destination was chosen. */
async function sendSomewhere(wizard: WizardState, addresses: readonly string[]): Promise<boolean> {
  const answer = await wizard.terminal.choose<string | typeof NEW_COMPONENT>({
    message: `Move ${someUnits(addresses)} to`,
    choices: [...targetChoices(wizard.session, addresses), { value: NEW_COMPONENT, label: 'A new component…' }],
  });
  const target = answer === NEW_COMPONENT ? await askName(wizard, 'Name of the new component') : answer;
  if (target !== undefined) await moveTo(wizard, addresses, target);
  return target !== undefined;
}

export async function moveUnits(wizard: WizardState): Promise<void> {
  const choices = unitChoices(wizard.session);
  for (let picked: string[] = []; ; ) {
    picked = await wizard.terminal.pick({ message: 'Which units?', choices, ticked: picked.length > 1 ? picked : [] });
    if (picked.length === 0 || (await sendSomewhere(wizard, picked))) return;
  }
}

export async function browseCrossEdges(wizard: WizardState): Promise<void> {
  const choices = edgeChoices(wizard.session);
  for (let current: Edge | undefined; ; ) {
    current = await wizard.terminal.choose({ message: 'Cross-edges (choose one to move an end)', choices, current });
    if (!current) return;
    const ends = new Set([current.from, current.to]);
    const end = await wizard.terminal.choose({
      message: 'Move which end?',
      choices: unitChoices(wizard.session).filter(({ value }) => ends.has(value)),
    });
    if (end !== undefined && (await sendSomewhere(wizard, [end]))) return;
  }
}

export async function addComponent(wizard: WizardState): Promise<void> {
  const name = await askName(wizard, 'Name of the new component');
  if (name === undefined) return;
  const addresses = await wizard.terminal.pick({
    message: `Which units go to ${name}?`,
    choices: unitChoices(wizard.session),
  });
  if (addresses.length > 0) await moveTo(wizard, addresses, name);
}

export async function renameComponent(wizard: WizardState): Promise<void> {
  const { terminal, session } = wizard;
  const from = await terminal.choose({ message: 'Rename which component?', choices: componentChoices(session) });
  if (from === undefined) return;
  const to = await askName(wizard, `New name for ${from}`, from);
  if (to === undefined || to === from) return;
  const next = session.rename(from, to);
  // The rules may set a limit for the new name.
  const [broken] = next.summary.broken;
  if (broken) terminal.print((page) => page.paragraph(broken, { indent: 0, marker: '✗ ', markerTone: 'red' }));
  else wizard.decide(next, `Renamed ${from} to ${to}`);
}

export async function mergeComponents(wizard: WizardState): Promise<void> {
  const { terminal, session } = wizard;
  const from = await terminal.choose({ message: 'Merge which component?', choices: componentChoices(session) });
  if (from === undefined) return;
  const members = session.unitsOf(from);
  const into = await terminal.choose({ message: `Merge ${from} into`, choices: targetChoices(session, members) });
  if (into === undefined) return;
  const between = await furtherUnits(wizard, members, into, `Merging ${from} into ${into}`);
  if (between) wizard.recut(session.merge(from, into, between), `Merged ${from} into ${into}`);
}
