import { StatesplitError } from '../../base/diagnostic.js';
import { METHODS, WIRINGS } from '../../estate/rules/model.js';
import type { Migration } from './model.js';

const FORMAT_VERSION = 1;

/** A type's name, with `?` when optional; a set of choices; a list of one shape; or an object, which may hold more. */
type Shape = string | ReadonlySet<unknown> | readonly [Shape] | { readonly [field: string]: Shape };

const INVOCATION = { workspace: 'string', varFiles: ['string'], backendConfig: ['string'] } as const;
const RENAME = { before: 'string', after: 'string' } as const;

const SHAPE: Shape = {
  method: new Set(METHODS),
  wiring: new Set(WIRINGS),
  engine: { kind: new Set(['terraform', 'tofu']), command: 'string' },
  monolith: {
    ...INVOCATION,
    directory: 'string?',
    stateFile: 'string?',
    backendType: 'string',
    location: 'string',
    encrypted: 'boolean',
    lineage: 'string?',
    stateBytes: 'number',
  },
  components: [
    {
      ...INVOCATION,
      name: 'string',
      location: 'string',
      keep: 'boolean',
      dependsOn: ['string'],
      remoteStates: [{ name: 'string', component: 'string' }],
      variables: ['string'],
      ownSettings: ['string'],
      units: [RENAME],
      moves: ['string'],
      instances: [RENAME],
      secretFiles: ['string'],
    },
  ],
};

/** The path of the first field that does not fit. */
function misfit(value: unknown, shape: Shape, path: string): string | undefined {
  if (typeof shape === 'string') {
    return typeof value === shape.replace('?', '') || (value === undefined && shape.endsWith('?')) ? undefined : path;
  }
  if (shape instanceof Set) return shape.has(value) ? undefined : path;
  if (typeof value !== 'object' || value === null || Array.isArray(value) !== Array.isArray(shape)) return path;
  const fields = Array.isArray(value) ? value.keys() : Object.keys(shape);
  for (const field of fields) {
    const inner = (shape as Record<string, Shape>)[Array.isArray(value) ? 0 : field] ?? '';
    const found = misfit((value as Record<string, unknown>)[field], inner, path ? `${path}.${field}` : `${field}`);
    if (found !== undefined) return found;
  }
  return undefined;
}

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
  const field = version === FORMAT_VERSION ? misfit(parsed, SHAPE, '') : 'formatVersion';
  if (field !== undefined) throw damaged(where, `The field ${field} is missing or has a wrong value.`);
  const migration = parsed as Migration;
  // A name becomes a path under OUT.
  const unsafe = migration.components.find(({ name }) => /^\.{0,2}$|[/\\]/.test(name));
  if (unsafe) throw damaged(where, `The component ${JSON.stringify(unsafe.name)} is not the name of a directory.`);
  const names = new Set(migration.components.map(({ name }) => name));
  if (names.size === 0) throw damaged(where, 'It lists no component.');
  if (names.size < migration.components.length) throw damaged(where, 'It lists a component twice.');
  return migration;
}
