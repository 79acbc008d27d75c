import { z } from 'zod';
import { StatesplitError } from '../../base/diagnostic.js';
import type { MoveRecord } from './record.js';

const strings = z.array(z.string());
const fence = z.object({ name: z.string(), alias: z.string() });
const code = z.object({
  position: z.number(),
  remoteStates: z.array(z.object({ name: z.string(), component: z.string() })),
  variables: strings,
});

const state = z.object({
  ...{ workspace: z.string(), backendType: z.string(), location: z.string(), lineage: z.string() },
  ...{ varFiles: strings, formerVarFiles: strings, backendConfig: strings, ownSettings: strings },
  encrypted: z.boolean(),
  credentials: z.array(z.object({ setting: z.string(), variable: z.string() })),
  formerFences: z.array(fence.extend({ id: z.string() })),
});

const root = z.object({
  ...{ name: z.string(), directory: z.string(), isNew: z.boolean(), isRetired: z.boolean() },
  role: z.enum(['source', 'destination', 'reader']),
  units: z.array(z.object({ before: z.string(), after: z.string() })),
  secretFiles: strings,
  before: code,
  after: code,
  files: z.array(z.object({ path: z.string(), existed: z.boolean() })),
});

const schema: z.ZodType<MoveRecord> = z
  .object({
    formatVersion: z.literal(1),
    id: z.string(),
    fence,
    engine: z.object({ kind: z.enum(['terraform', 'tofu']), command: z.string() }),
    roots: z.array(root).min(2),
    environments: z.array(z.object({ name: z.string().optional(), states: z.array(state) })).min(1),
  })
  .refine(({ roots, environments }) => environments.every(({ states }) => states.length === roots.length), {
    path: ['environments'],
  });

export function parseMoveRecord(text: string, where: string): MoveRecord {
  const damaged = (cause: string): StatesplitError =>
    new StatesplitError({
      code: 'bad-migration',
      where,
      cause,
      remedy: 'Restore it from version control. If a newer statesplit wrote it, upgrade.',
    });
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw damaged('The file is not valid JSON.');
  }
  const { data, error } = schema.safeParse(json);
  if (data) return data;
  throw damaged(`The field ${error.issues[0]?.path.join('.') || 'formatVersion'} is missing or has a wrong value.`);
}
