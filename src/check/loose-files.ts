// Files that lie in a root and hold what its state holds: backups, saved plans and values.

import { posix } from 'node:path';
import { unzipSync } from 'fflate';
import { unique } from '../base/collections.js';
import { collecting, type Diagnostic } from '../base/diagnostic.js';
import type { Finding } from '../base/findings.js';
import { decodeText } from '../base/text.js';
import { hclFromBytes } from '../terraform/config/files.js';
import type { Configuration } from '../terraform/config/model.js';
import { SecretScanner } from '../terraform/secrets/scanner.js';
import { MAX_STATE_BYTES } from '../terraform/state/problems.js';
import { readState } from '../terraform/state/read.js';
import { type JsonObject, objectOrEmpty } from '../terraform/state/values.js';
import { abridged } from './finding-list.js';
import { addressOf, describeSpot } from './secrets/findings.js';
import { secretSettings } from './secrets/in-code.js';
import { secretsInState } from './secrets/in-state.js';

export interface LooseFile {
  /** Relative to the root, with forward slashes. */
  readonly path: string;
  /** `state` is in use; `copy` is a backup or a leftover; `values` are variables or backend settings. */
  readonly kind: 'state' | 'copy' | 'plan' | 'values';
  /** Where it holds secrets. Absent when it could not be read. */
  readonly secrets: readonly string[] | undefined;
  /** The local backend keeps its state at this path, and the check did not take that state. */
  readonly mayBeLive?: boolean;
}

export type GitStatus = 'tracked' | 'not-ignored';

const STATE_NAME = /\.tfstate(\.|$)/;
const VALUES_NAME = /\.(tfvars(\.json)?|tfbackend)$|^(backend[\w.-]*|[\w.-]*[._-]backend)\.(hcl|conf|config)$/;
const STATE_OR_PLAN = /"(terraform_version|lineage)"/;

/** Decides from a file's name and first bytes whether the rest is worth reading. */
export function mayMatter(name: string, opening: Buffer): boolean {
  if (STATE_NAME.test(name) || VALUES_NAME.test(name)) return true;
  const text = opening.toString('latin1');
  // Without its zero bytes, UTF-16 reads as ASCII.
  return text.startsWith('PK') ? /tfplan|tfstate|tfconfig/.test(text) : STATE_OR_PLAN.test(text.replaceAll('\0', ''));
}

function placesInState(bytes: Uint8Array, path: string, problems: Diagnostic[] = []): string[] | undefined {
  const state = collecting(problems, () => readState(bytes, path));
  if (!state) return undefined;
  const { instances, outputs } = secretsInState(state);
  return [
    ...instances.flatMap((holder) => holder.spots.map((spot) => `${addressOf(holder)}: ${describeSpot(spot)}`)),
    ...outputs.map(({ name }) => `output.${name}`),
  ];
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function savedPlan(bytes: Buffer, path: string): LooseFile | undefined {
  const entry = (wanted: string): Uint8Array | undefined =>
    attempt(
      () =>
        unzipSync(bytes, { filter: ({ name, originalSize }) => name === wanted && originalSize <= MAX_STATE_BYTES })[
          wanted
        ],
    );
  if (!entry('tfplan')) return undefined;
  const state = entry('tfstate');
  return { path, kind: 'plan', secrets: state && placesInState(state, path) };
}

function placesInPlan(plan: JsonObject, path: string): string[] {
  // Both parts have the form that `show -json` gives a state.
  const states = [objectOrEmpty(plan.prior_state).values, plan.planned_values].map((values = {}) =>
    Buffer.from(JSON.stringify({ format_version: plan.format_version, values })),
  );
  const variables = Object.entries(objectOrEmpty(plan.variables)).map(([name, held]) => [
    name,
    objectOrEmpty(held).value,
  ]);
  const inVariables = new SecretScanner().scan(Object.fromEntries(variables)).map(({ path }) => `var.${path[0]}`);
  const inStates = states.flatMap((state) => placesInState(state, path) ?? []);
  return unique([...inStates, ...inVariables]);
}

function jsonPlan(bytes: Buffer, path: string): LooseFile | undefined {
  const plan = objectOrEmpty(attempt(() => JSON.parse(decodeText(bytes, path))));
  if (!('format_version' in plan && 'planned_values' in plan)) return undefined;
  // It may nest too deep to walk, and then counts as not read.
  return { path, kind: 'plan', secrets: attempt(() => placesInPlan(plan, path)) };
}

/** `undefined` for a file that turns out to hold nothing of the kind. */
export function readLooseFile(path: string, bytes: Buffer, config: Configuration | undefined): LooseFile | undefined {
  const name = posix.basename(path);
  if (VALUES_NAME.test(name)) {
    const file = collecting([], () => hclFromBytes(path, bytes));
    const secrets = file && secretSettings(file, config);
    return secrets?.length === 0 ? undefined : { path, kind: 'values', secrets };
  }
  if (bytes.toString('latin1', 0, 2) === 'PK') return savedPlan(bytes, path);
  const problems: Diagnostic[] = [];
  const secrets = placesInState(bytes, path, problems);
  const problem = problems[0]?.code;
  if (problem === 'state-empty' || problem === 'state-is-backend-record') return undefined;
  if (secrets || problem === 'state-encrypted') return { path, kind: 'copy', secrets: secrets ?? [] };
  return jsonPlan(bytes, path) ?? (STATE_NAME.test(name) ? { path, kind: 'copy', secrets: undefined } : undefined);
}

export function secretsOnDisk({ path, kind, secrets = [], mayBeLive }: LooseFile): Finding[] {
  if (kind === 'plan') {
    return [
      {
        code: 'saved-plan',
        severity: secrets.length > 0 ? 'high' : 'medium',
        where: path,
        message: `A saved plan holds the state and every variable's value in clear${secrets.length > 0 ? ', secrets among them' : ''}.`,
        details: abridged(secrets, 10),
        remedy: 'Delete it once it has been applied or reviewed.',
      },
    ];
  }
  if (kind !== 'copy' || secrets.length === 0) return [];
  return [
    {
      code: 'secret-in-state-copy',
      severity: 'high',
      where: path,
      message: `${mayBeLive ? "The root's own state" : 'This copy of a state'} holds secrets in clear.`,
      details: abridged(secrets, 10),
      remedy: mayBeLive
        ? 'Keep it: it may be the only one. Move it to a backend that encrypts it, with `init -migrate-state`.'
        : 'Delete it, or move it to a store as well guarded as the state.',
    },
  ];
}

const NOUNS: Readonly<Record<LooseFile['kind'], string>> = {
  state: 'the state',
  copy: 'this copy of a state',
  plan: 'this saved plan',
  values: 'this file of values',
};

export function gitFinding({ path, kind, secrets = [] }: LooseFile, status: GitStatus): Finding {
  const secret = secrets.length > 0;
  const what = `${NOUNS[kind]}${secret ? ', which holds secrets' : ''}`;
  const details = kind === 'values' ? abridged(secrets) : [];
  if (status === 'not-ignored') {
    const message = `Git does not ignore ${what}. One \`git add\` would commit it.`;
    const severity = secret ? 'high' : 'medium';
    return { code: 'file-not-ignored', severity, where: path, message, details, remedy: 'Add it to .gitignore.' };
  }
  return {
    code: 'file-tracked-by-git',
    severity: secret ? 'critical' : 'high',
    where: path,
    message: `Git tracks ${what}.`,
    details,
    remedy: `Run \`git rm --cached\` on it and add it to .gitignore.${secret ? ' Rotate the secrets: they stay in the history.' : ''}`,
  };
}
