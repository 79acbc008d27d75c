import { StatesplitError } from '../../base/diagnostic.js';
import { type JsonFault, MAX_NESTING, MAX_VALUE_BYTES } from './json-cursor.js';

/** The most that Node reads into one buffer. */
export const MAX_STATE_BYTES = 2 ** 31 - 1;

const PULL =
  'In the root module, run `terraform state pull > pulled.tfstate` (or `tofu`), and pass that file as --state.';
const RESTORE =
  'Pull the state again, or restore it from terraform.tfstate.backup or an earlier version in the backend.';

/** Every reason to refuse a file as a state. None may quote the file. */
const PROBLEMS = {
  'state-empty': ['This file is empty.', `A \`state pull\` that fails leaves an empty file behind. ${PULL}`],
  'state-too-large': ['This file is larger than 2 GiB, the limit for a state.', 'Check that it is the state.'],
  'state-is-plan': ['This is a saved plan (or another zip archive), not a state.', PULL],
  'state-is-plan-json': ['This is the JSON of a plan, not a state.', PULL],
  'state-compressed': ['This file is compressed with gzip.', `Unpack it with gunzip, or pull it. ${PULL}`],
  'state-encrypted': [
    'This file is encrypted by OpenTofu.',
    'Run `tofu state pull` in the root module that holds the encryption settings, and pipe it into --state -.',
  ],
  'state-encrypted-by-tool': [
    'This file is encrypted with SOPS, git-crypt, age or PGP.',
    'Pipe the decrypted state into --state -.',
  ],
  'state-is-backend-record': [
    "This is the engine's record of the backend settings (.terraform/terraform.tfstate), not a state: it holds no resources.",
    `Leave out --state to have the state pulled from that backend. Or: ${PULL}`,
  ],
  'state-is-lock': ['This describes a lock on a state, and is not the state.', PULL],
  'state-is-lfs-pointer': ['This is a Git LFS pointer, not the state that it stands for.', 'Run `git lfs pull`.'],
  'state-is-markup': ['This is XML or HTML, not a state. A download may have saved an error page.', PULL],
  'state-is-code': ['This is configuration, not a state.', `Name its directory as the argument instead. Or: ${PULL}`],
  'state-not-json': [
    'This is not a state: it does not start with a JSON object.',
    `Text from \`show\` or \`state list\` is not enough, and a wrapper's log lines must not precede the JSON. ${PULL}`,
  ],
  'state-encoding': [
    'This file is neither UTF-8 nor UTF-16 text. An editor may have saved it in a legacy encoding.',
    PULL,
  ],
  'state-unknown-json': ['This is JSON, but not a state: it has no state version and resources.', PULL],
  'state-too-old': [
    'This state is from Terraform 0.6 or earlier (state version 1 or 2).',
    'Upgrade it by running `terraform refresh` with Terraform 0.11 or later.',
  ],
  'state-too-new': ['This state has a format later than version 4.', 'Look for a newer release of statesplit.'],
  'state-not-carvable': [
    'This is a version 3 state or the output of `show -json`. That is enough for `plan`, but not to move resources.',
    PULL,
  ],
  'state-merge-conflict': ['This state holds the markers of a merge conflict.', RESTORE],
} as const;

export type StateProblem = keyof typeof PROBLEMS;

export function stateError(code: StateProblem, where: string): StatesplitError {
  const [cause, remedy] = PROBLEMS[code];
  return new StatesplitError({ code, where, cause, remedy });
}

/** What a file is, when its first bytes show that it is not a JSON object. */
export function problemOfOpening(bytes: Uint8Array): StateProblem {
  const opening = Buffer.from(bytes.subarray(0, 4096)).toString('latin1');
  if (opening.startsWith('PK\x03\x04')) return 'state-is-plan';
  if (opening.startsWith('\x1f\x8b')) return 'state-compressed';
  if (/^(.GITCRYPT|age-encryption\.org|-----BEGIN (PGP|AGE))/s.test(opening)) return 'state-encrypted-by-tool';
  if (opening.startsWith('version https://git-lfs')) return 'state-is-lfs-pointer';
  if (opening.startsWith('<<<<<<<')) return 'state-merge-conflict';
  if (opening.trimStart().startsWith('<')) return 'state-is-markup';
  if (/^(terraform \{|(resource|variable|provider|module) ")/m.test(opening) && !/^# \S+:$/m.test(opening)) {
    return 'state-is-code';
  }
  return 'state-not-json';
}

/** What a JSON object is, when its top-level keys show that it is not a state. */
export function problemOfKeys(keys: ReadonlySet<string>): StateProblem | undefined {
  if (keys.has('encrypted_data')) return 'state-encrypted';
  if (keys.has('sops')) return 'state-encrypted-by-tool';
  if (keys.has('planned_values') || keys.has('resource_changes')) return 'state-is-plan-json';
  if (keys.has('ID') && keys.has('Operation')) return 'state-is-lock';
  return undefined;
}

export function faultError({ kind, offset, message }: JsonFault, text: Buffer, name: string): StatesplitError {
  let line = 1;
  for (let at = text.indexOf(0x0a); at !== -1 && at < offset; at = text.indexOf(0x0a, at + 1)) line++;
  const where = `${name}:${line}`;
  if (text.toString('latin1', offset, offset + 7) === '<<<<<<<') return stateError('state-merge-conflict', where);
  const causes: Record<JsonFault['kind'], string> = {
    truncated: `This state is truncated: it ends after ${offset} bytes, in the middle of its JSON.`,
    syntax: `This state is not valid JSON: expected ${message} at byte ${offset}.`,
    shape: `This state is damaged: ${message}.`,
    'too-deep': `Values here nest more than ${MAX_NESTING} levels deep, the limit for a state.`,
    'too-long': `One value here is larger than ${MAX_VALUE_BYTES / 2 ** 20} MiB, the limit for a state.`,
  };
  const isLimit = kind === 'too-deep' || kind === 'too-long';
  const remedy = isLimit ? 'Check that this is the state, and move that resource by hand with `state mv`.' : RESTORE;
  return new StatesplitError({ code: `state-${kind}`, where, cause: causes[kind], remedy });
}
