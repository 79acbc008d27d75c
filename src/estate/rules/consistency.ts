import {
  addressFault,
  componentNameProblem,
  environmentNameProblem,
  type Fault,
  isStrategy,
  moduleCallAddress,
  moduleCallFault,
  oneOf,
  TAKING,
} from './names.js';
import type { LineFault } from './syntax-faults.js';
import { childOf, type Tree } from './tree.js';

/** What a schema cannot say. It reads the tree, so that it also runs on a file with other mistakes. */
export function consistencyFaults(root: Tree): LineFault[] {
  const faults: LineFault[] = [];
  const add = (at: Tree, fault: Fault | undefined): void => {
    if (fault) faults.push({ code: 'rules-bad-value', line: at.line, ...fault });
  };

  const by = textOf(childOf(root, 'by')) ?? 'layer';
  for (const [key, taking] of Object.entries(TAKING)) {
    const value = childOf(root, key);
    if (!value || !isStrategy(by) || taking.includes(by)) continue;
    const needed = oneOf(taking);
    add(value, {
      cause: `${key} applies only to by: ${needed}, and this cut is by ${by}.`,
      remedy: `Remove ${key}, or write by: ${needed}.`,
    });
  }

  const environments = entriesOf(childOf(root, 'environments'));
  for (const [at, [name, environment]] of environments.entries())
    add(
      environment,
      environmentNameProblem(
        name,
        environments.slice(0, at).map(([other]) => other),
      ),
    );

  const names: string[] = [];
  const owners = new Map<string, string>();
  let kept: string | undefined;
  for (const [name, component] of entriesOf(childOf(root, 'components'))) {
    add(component, componentNameProblem(name, names));
    names.push(name);
    const keep = childOf(component, 'keep');
    if (keep?.kind === 'scalar' && keep.value === true) {
      if (kept !== undefined) add(keep, secondKeep(name, kept));
      kept ??= name;
    }
    for (const key of ['units', 'files', 'categories']) {
      for (const [text, item] of textsOf(childOf(component, key))) {
        const owner = owners.get(`${key} ${text}`) ?? name;
        owners.set(`${key} ${text}`, owner);
        if (owner === name) continue;
        add(item, { cause: `${text} is listed under both ${owner} and ${name}.`, remedy: 'Remove one of the two.' });
      }
    }
    for (const empty of nullsIn(childOf(component, 'backend'), false)) {
      add(empty, { cause: `A backend argument of ${name} is empty.`, remedy: 'Give it a value, or remove the line.' });
    }
  }

  for (const [text, item] of textsOf(childOf(root, 'open'))) {
    if (!moduleCallAddress(text)) add(item, moduleCallFault(text));
  }

  const renamed = new Map<string, string>();
  for (const [from, value] of entriesOf(childOf(root, 'renames'))) {
    add(value, addressFault(from));
    const to = textOf(value);
    if (!to) continue;
    add(value, addressFault(to));
    const other = renamed.get(to);
    if (other) add(value, { cause: `Both ${other} and ${from} become ${to}.`, remedy: 'Give each its own address.' });
    renamed.set(to, from);
  }

  for (const [, entry] of entriesOf(childOf(root, 'catalog'))) {
    const role = textOf(childOf(entry, 'role'));
    if ((role === 'anchor' || role === 'leaning') && !childOf(entry, 'category')) {
      add(entry, { cause: `The role ${role} needs a category.`, remedy: 'Add one, such as category: network.' });
    }
  }
  return faults;
}

function secondKeep(name: string, kept: string): Fault {
  return {
    cause: `Both ${kept} and ${name} are marked keep, and the monolith's location holds one state.`,
    remedy: 'Leave keep on one of them.',
  };
}

function textOf(tree: Tree | undefined): string | undefined {
  return tree?.kind === 'scalar' && tree.value !== null ? tree.text : undefined;
}

function entriesOf(tree: Tree | undefined): [string, Tree][] {
  return tree?.kind === 'mapping' ? [...tree.entries] : [];
}

function textsOf(tree: Tree | undefined): [string, Tree][] {
  return (tree?.kind === 'list' ? tree.items : []).flatMap((item): [string, Tree][] => {
    const text = textOf(item);
    return text ? [[text, item]] : [];
  });
}

function nullsIn(tree: Tree | undefined, itself: boolean = true): Tree[] {
  if (!tree) return [];
  if (tree.kind === 'scalar') return itself && tree.value === null ? [tree] : [];
  return (tree.kind === 'list' ? tree.items : [...tree.entries.values()]).flatMap((child) => nullsIn(child));
}
