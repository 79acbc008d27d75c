import { chooseEnvironments } from '../../estate/rules/environments.js';
import type { Migration } from './model.js';

/** The migration of each environment, or of the one that `--env` names. A split with no environments has one. */
export function migrationsOf(migration: Migration, wanted?: string): Migration[] {
  const chosen = chooseEnvironments(migration.environments ?? [], wanted, 'This split');
  if (chosen.length === 0) return [migration];
  return chosen.map(({ name, monolith, components }) => ({ ...migration, environment: name, monolith, components }));
}
