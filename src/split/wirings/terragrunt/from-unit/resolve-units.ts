import { posix } from 'node:path';
import { required } from '../../../../base/collections.js';
import { StatesplitError } from '../../../../base/diagnostic.js';
import { isSecretName } from '../../../../base/secret-names.js';
import { secretShape } from '../../../../base/secret-shapes.js';
import { isSet } from '../../../../terraform/config/merge.js';
import type { Root } from '../../../roots/model.js';
import { withoutSiblings } from '../read-unit.js';
import { backendOf, derivedBackends, locationOf } from './backends.js';
import { withOwnLocation } from './locate.js';
import type { Context, ResolvedUnit, UnitEnvironment } from './model.js';
import { draftOf, newUnit, unitDirectory } from './new-unit.js';
import { changedInputs } from './review.js';

/** A secret is not written out, nor a path that holds only on this machine. */
function canPin({ code }: Context, { unit }: UnitEnvironment, name: string): boolean {
  const variable = code.config.root.variables.get(`var.${name}`);
  const text = JSON.stringify(unit.rendered.inputs[name]);
  const isSecret =
    (variable && isSet(variable, 'sensitive')) || secretShape(text) || [name, ...text.split(/\W+/)].some(isSecretName);
  return !isSecret && !text.includes(unit.directory);
}

/** Asks Terragrunt about each unit. One that comes out with other inputs or at the old location is corrected once. */
export async function resolveUnits(
  context: Context,
  environment: UnitEnvironment,
  roots: readonly Root[],
): Promise<ResolvedUnit[]> {
  const { unit, backend } = environment;
  const siblings = roots.map(({ name }) => posix.basename(unitDirectory(environment, name, context.out)));
  const render = async (units: readonly Omit<ResolvedUnit, 'rendered'>[]): Promise<ResolvedUnit[]> => {
    const answers = await unit.renderDrafts(units.map((one) => draftOf(one, withoutSiblings(one.text, siblings))));
    return units.map((one, at) => ({ ...one, rendered: required(answers[at], one.root.name) }));
  };
  const first = await render(roots.map((root) => ({ ...newUnit(context, environment, root, []), pinned: [] })));
  const corrected = first.flatMap((one) => {
    const { root, rendered } = one;
    if (rendered instanceof StatesplitError) return [];
    const pinned = changedInputs(unit.rendered, rendered, root.variables).filter((name) =>
      canPin(context, environment, name),
    );
    const next = newUnit(context, environment, root, pinned);
    const derived = derivedBackends(context, environment, environment.workspace).components.get(root.name);
    const stays = backendOf(context, one).location === locationOf(context, environment);
    const text = stays && derived ? withOwnLocation(next.text, backend.settings, derived.backend.settings) : next.text;
    return text === one.text ? [] : { ...next, text, pinned };
  });
  const second = await render(corrected);
  return first.map((one) => second.find(({ root }) => root === one.root) ?? one);
}
