import { z } from 'zod';
import { StatesplitError } from '../../base/diagnostic.js';
import { METHODS, WIRINGS } from '../../estate/rules/choices.js';
import { COMPONENT_NAME } from '../../estate/rules/names.js';
import type { Migration } from './model.js';

const FORMAT_VERSION = 2;

const strings = z.array(z.string());
const renames = z.array(z.object({ before: z.string(), after: z.string() }));
const invocation = z.object({
  workspace: z.string(),
  varFiles: strings,
  backendConfig: strings,
  unit: z.string().optional(),
});

const states = z.object({
  monolith: invocation.extend({
    directory: z.string().optional(),
    stateFile: z.string().optional(),
    backendType: z.string(),
    location: z.string(),
    encrypted: z.boolean(),
    lineage: z.string().optional(),
    stateBytes: z.number(),
  }),
  components: z.array(
    invocation.extend({
      name: z.string(),
      location: z.string(),
      keep: z.boolean(),
      dependsOn: strings,
      remoteStates: z.array(z.object({ name: z.string(), component: z.string() })),
      variables: strings,
      ownSettings: strings,
      units: renames,
      moves: strings,
      instances: renames,
      secretFiles: strings,
    }),
  ),
});

/** Only checks: the file is used as it was read, so a field that is not listed here is kept. */
const schema = z.object({
  formatVersion: z.literal([1, FORMAT_VERSION]),
  method: z.enum(METHODS),
  wiring: z.enum(WIRINGS),
  engine: z.object({ kind: z.enum(['terraform', 'tofu']), command: z.string() }),
  ...states.shape,
  environments: z
    .array(states.extend({ name: z.string().regex(COMPONENT_NAME) }))
    .min(1)
    .optional(),
});

function damaged(where: string, cause: string): StatesplitError {
  const remedy = 'Restore it from version control, or run `statesplit generate` again.';
  return new StatesplitError({ code: 'bad-migration', where, cause, remedy });
}

function parseJson(text: string, where: string): Partial<Migration> | null {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw damaged(where, 'The file is not valid JSON.');
  }
}

/** Reads `migration/migration.json`. */
export function parseMigration(text: string, where: string = 'migration/migration.json'): Migration {
  const parsed = parseJson(text, where);
  const version: unknown = parsed?.formatVersion;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new StatesplitError({
      code: 'migration-too-new',
      where,
      cause: `A newer statesplit wrote this split, in format ${version}. This one reads format ${FORMAT_VERSION}.`,
      remedy: 'Upgrade statesplit.',
    });
  }
  const field = schema.safeParse(parsed).error?.issues[0]?.path.join('.');
  if (field !== undefined)
    throw damaged(where, `The field ${field || 'formatVersion'} is missing or has a wrong value.`);
  const migration = parsed as Migration;
  // A name becomes a path under OUT.
  const unsafe = migration.components.find(({ name }) => /^\.{0,2}$|[/\\]/.test(name));
  if (unsafe) throw damaged(where, `The component ${JSON.stringify(unsafe.name)} is not the name of a directory.`);
  const names = new Set(migration.components.map(({ name }) => name));
  if (names.size === 0) throw damaged(where, 'It lists no component.');
  if (names.size < migration.components.length) throw damaged(where, 'It lists a component twice.');
  const order = ({ components }: Pick<Migration, 'components'>): string => components.map(({ name }) => name).join('/');
  const odd = migration.environments?.find((environment) => order(environment) !== order(migration));
  if (odd) throw damaged(where, `The environment ${odd.name} lists other components than the split does.`);
  return migration;
}
