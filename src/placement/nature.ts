import type { Catalog } from '../catalog/catalog.js';
import type { Classification } from '../catalog/model.js';
import { classifyWords } from '../catalog/words.js';
import type { Unit } from '../graph/model.js';
import { nameOf, typeOf } from './graph.js';

/** What kind of thing a unit is, and how that is known. */
export interface Nature {
  readonly role: 'anchor' | 'leaning' | 'foundation';
  readonly category?: string | undefined;
  readonly firm?: boolean | undefined;
  readonly from: 'type' | 'contents' | 'source' | 'name';
}

/** One database or service outweighs the routes and alarms that a module wraps it in. */
const SAY_OF_ANCHOR: ReadonlyMap<string, number> = new Map([
  ['database', 40],
  ['compute', 30],
  ['network', 10],
  ['monitoring', 2],
  ['security', 1],
]);
const USUAL_SAY = 5;
const SAY_OF_NAME = 4;

function asNature(found: Classification | undefined, from: Nature['from']): Nature | undefined {
  if (found?.role !== 'anchor' && found?.role !== 'leaning' && found?.role !== 'foundation') return undefined;
  return { role: found.role, category: found.category, firm: found.firm, from };
}

/** The words of a source that tell its purpose: `rds` in `terraform-aws-modules/rds/aws`. */
function sourceHint({ source = '' }: Unit): Classification | undefined {
  const path = source.replace(/\?.*$/, '').replace(/^(\w+::)?(\w+:\/\/|\w+@)[^/:]+/, '');
  return classifyWords(path.split('/').slice(-3).join(' '));
}

function natureOfContents(unit: Unit, catalog: Catalog): Nature | undefined {
  const held = Array.from(unit.types, ([type, count]) => ({ ...catalog(type), count }));
  const hinted = (classifyWords(nameOf(unit)) ?? sourceHint(unit))?.category;
  const leading = (role: 'anchor' | 'leaning'): Nature | undefined => {
    const votes = new Map<string, number>();
    for (const { category, count } of held.filter((entry) => entry.role === role)) {
      if (category === undefined) continue;
      // A second resource of a type says less than the first.
      const say = (SAY_OF_ANCHOR.get(category) ?? USUAL_SAY) * Math.min(2, 0.75 + count / 4);
      votes.set(category, (votes.get(category) ?? 0) + say * (category === hinted ? SAY_OF_NAME : 1));
    }
    const [winner] = [...votes].sort((a, b) => b[1] - a[1]);
    return winner && { role, category: winner[0], from: 'contents' };
  };
  const anchor = leading('anchor');
  const isFoundation = held.some(({ role }) => role === 'foundation');
  if (anchor && !(isFoundation && (anchor.category === 'security' || anchor.category === 'storage'))) return anchor;
  return isFoundation ? { role: 'foundation', from: 'contents' } : leading('leaning');
}

function natureOfModule(unit: Unit, catalog: Catalog): Nature | undefined {
  const unread = [...unit.types.keys()].every((type) => catalog(type).role === 'free');
  if (!unread) return natureOfContents(unit, catalog);
  if (unit.types.size > 0) return undefined;
  if (/project-(factory|services)|project_services|resource-?group/.test(unit.source ?? ''))
    return { role: 'foundation', from: 'source' };
  return asNature(sourceHint(unit), 'source') ?? asNature(classifyWords(nameOf(unit)), 'name');
}

/** What a unit's types make it. A module call is judged by what it holds, or by its source when that is unknown. */
export function natureOf(unit: Unit, catalog: Catalog): Nature | undefined {
  const type = typeOf(unit);
  if (type === undefined) return natureOfModule(unit, catalog);
  const found = catalog(type);
  if (
    type === 'helm_release' &&
    found.category === 'compute' &&
    classifyWords(nameOf(unit))?.category === 'monitoring'
  ) {
    return { role: 'anchor', category: 'monitoring', from: 'name' };
  }
  if (found.role !== 'attachment') return asNature(found, 'type');
  // An attachment whose parent is not in this root leans where that parent would be.
  const { category } = catalog(found.parents?.[0]?.replaceAll('*', '') ?? type);
  return category === undefined ? undefined : { role: 'leaning', category, from: 'type' };
}

/** What a unit's name suggests, for one whose types say nothing. */
export function natureOfName(unit: Unit): Nature | undefined {
  const nature = asNature(classifyWords(nameOf(unit)) ?? sourceHint(unit), 'name');
  // A password or a key serves what it is named after, and is never that thing itself.
  const serves = /^(random_password|tls_.*|time_.*)$/.test(typeOf(unit) ?? '');
  return nature && serves ? { ...nature, role: 'leaning' } : nature;
}
